import gzip

import numpy as np
import pytest

from featsift.datasets import Copy, DatasetConfig, DatasetError, File, load, locate
from featsift.experiments.catalog import Catalog

CATALOG = Catalog()


@pytest.mark.parametrize("name", CATALOG.options["dataset"])
def test_every_dataset_is_what_its_config_says(name, shared, monkeypatch):
    config = CATALOG.load("dataset", name, DatasetConfig)
    if config.copies[0].files:
        monkeypatch.setenv("FEATSIFT_MIRROR", str(shared("data")))
    assert config.name == name and config.credit
    assert locate(config)
    dataset = load(config)
    assert dataset.X.shape == (sum(config.keep or config.shape[:1]), config.shape[1])
    assert bool(dataset.note) == (name in ("usps", "mnist_6k"))


def test_idx_parts_are_stacked_and_each_can_be_cut_short(tmp_path, monkeypatch):
    images, labels = np.arange(20, dtype=np.uint8).reshape(5, 2, 2), np.array([0, 1, 2, 2, 1], np.uint8)
    parts = {"a.gz": images[:3], "b.gz": labels[:3], "c.gz": images[3:], "d.gz": labels[3:]}
    for name, part in parts.items():
        header = bytes([0, 0, 8, part.ndim]) + np.array(part.shape, ">u4").tobytes()
        (tmp_path / name).write_bytes(gzip.compress(header + part.tobytes()))
    monkeypatch.setenv("FEATSIFT_MIRROR", str(tmp_path))
    copy = Copy("idx", [File(name) for name in parts])

    dataset = load(
        DatasetConfig("toy", "Toy", "classification", [5, 4], [copy], provided_train=3, keep=[2, 1])
    )

    np.testing.assert_array_equal(dataset.X, images.reshape(5, 4)[[0, 1, 3]])
    assert (dataset.y.tolist(), dataset.provided_train) == ([0, 1, 2], 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,y\n1,u\n,v\n", "missing or infinite value in data row 2"),
        ("a,y\n1,\n2,v\n", "missing or infinite value in data row 1"),
        ("a,y\n1,u\noops,v\n", "oops"),
        ("a,y\n1,u\n2,u\n", "has 1 classes, where 2 were expected"),
    ],
)
def test_bad_content_is_named(tmp_path, monkeypatch, text, cause):
    (tmp_path / "toy.csv").write_text(text)
    monkeypatch.setenv("FEATSIFT_MIRROR", str(tmp_path))
    with pytest.raises(DatasetError, match=cause):
        load(
            DatasetConfig("toy", "Toy", "classification", [2, 1], [Copy("csv", [File("toy.csv")])], classes=2)
        )
