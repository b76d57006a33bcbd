import hashlib
import io

import numpy as np
import pytest
from scipy.io import savemat

from featsift.datasets import Copy, DatasetConfig, DatasetError, File, _download, cache_folder, load
from featsift.datasets.tables import Reading, read_sheet

X, Y = np.arange(12, dtype=np.uint8).reshape(4, 3), np.array([[-1], [1], [1], [-1]])
ARFF = b"""@relation toy
@attribute a numeric
@attribute b {1,4,7,10}
@attribute class {no,yes}
@attribute c numeric
@data
0,1,no,2
3,4,yes,5
6,7,yes,8
9,10,no,11
"""


def mat(table=X):
    buffer = io.BytesIO()
    savemat(buffer, {"X": table, "Y": Y})
    return buffer.getvalue()


def toy(*copies):
    return DatasetConfig("toy", "Toy", "classification", [4, 3], list(copies), classes=2)


def served(server, body, checked=True):
    server.files["/toy.mat"] = body
    checksum = hashlib.sha256(body).hexdigest() if checked else None
    return Copy("mat", [File("set/toy.mat", f"{server.url}/toy.mat", sha256=checksum)])


def cached():
    return sorted(path.name for path in cache_folder().rglob("*toy*"))


def assert_is_toy(dataset):
    np.testing.assert_array_equal(dataset.X, X)
    assert dataset.X.dtype.kind == "f"
    assert dataset.y.tolist() == [0, 1, 1, 0]


def test_downloads_once_with_progress(server, capsys):
    config = toy(served(server, mat()))
    assert_is_toy(load(config))
    assert_is_toy(load(config))
    assert server.asked == ["/toy.mat"]
    assert "set/toy.mat: 100%" in capsys.readouterr().err


def test_the_mirror_is_tried_before_any_download(server, tmp_path, monkeypatch):
    (tmp_path / "other.mat").write_bytes(mat())
    monkeypatch.setenv("FEATSIFT_MIRROR", str(tmp_path))
    dataset = load(toy(served(server, mat()), Copy("mat", [File("other.mat")], note="It differs.")))
    assert (dataset.note, server.asked) == ("It differs.", [])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("cut", "cut off"), ("silent", "silent for 0.5 s"), ("wrong", "checksum is"), ("gone", "answered 404")],
)
def test_a_failed_download_names_the_cause_and_leaves_nothing(server, monkeypatch, fault, cause):
    body = mat()
    config = toy(served(server, body))
    server.faults["/toy.mat"] = fault
    if fault == "silent":
        monkeypatch.setattr(_download, "TIMEOUT_SECONDS", 0.5)
    elif fault == "wrong":
        server.files["/toy.mat"] = mat(X + 1)
    elif fault == "gone":
        server.files.clear()
    with pytest.raises(DatasetError, match=cause):
        load(config)
    assert cached() == []

    server.faults, server.files = {}, {"/toy.mat": body}
    assert_is_toy(load(config))


def test_offline_says_what_to_save_and_where(server):
    body = mat()
    config = toy(served(server, body))
    server.shutdown()
    server.server_close()
    destination = cache_folder() / "set/toy.mat"
    with pytest.raises(DatasetError, match="out of reach") as caught:
        load(config)
    assert f"Save {server.url}/toy.mat as {destination}" in str(caught.value)
    destination.write_bytes(body)
    assert_is_toy(load(config))


@pytest.mark.parametrize("checked", [True, False], ids=["checksum-known", "checksum-noted-at-first-fetch"])
def test_a_cached_file_that_changes_is_refused_and_kept(server, checked):
    config = toy(served(server, mat(), checked))
    load(config)
    (cache_folder() / "set/toy.mat").write_bytes(mat(X + 1))
    with pytest.raises(DatasetError, match="is damaged"):
        load(config)
    assert "toy.mat" in cached()


@pytest.mark.parametrize(
    ("body", "cause"),
    [(mat(X[:, :2]), "has the shape"), (b"<html>", "cannot be read")],
    ids=["shape", "html"],
)
def test_without_a_checksum_the_content_is_checked(server, body, cause):
    with pytest.raises(DatasetError, match=cause):
        load(toy(served(server, body, checked=False)))
    assert cached() == []


def test_the_next_copy_stands_in_and_has_the_same_digest(server):
    server.files["/toy.data"] = b"0,1,2,a\n3,4,5,b\n6,7,8,b\n9,10,11,a\n"
    gone = Copy("mat", [File("gone.mat", f"{server.url}/gone.mat")])
    uci = Copy("csv", [File("toy.data", f"{server.url}/toy.data")], {"header": None})
    assert load(toy(gone, uci)).digest == load(toy(served(server, mat()))).digest


@pytest.fixture
def from_openml(server, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("OPENML_CACHE_DIR", str(tmp_path))
    import openml

    monkeypatch.setattr(openml.config, "server", f"{server.url}/api/v1/xml")
    openml.config.set_root_cache_directory(tmp_path / "openml")
    fields = {
        "id": 7,
        "name": "toy",
        "version": 1,
        "description": "A toy.",
        "format": "ARFF",
        "upload_date": "2020-01-01T00:00:00",
        "url": f"{server.url}/toy.arff",
        "status": "active",
        "md5_checksum": hashlib.md5(ARFF).hexdigest(),
    }
    body = "".join(f"<oml:{name}>{value}</oml:{name}>" for name, value in fields.items())
    description = (
        f'<oml:data_set_description xmlns:oml="http://openml.org/openml">{body}</oml:data_set_description>'
    )
    server.files |= {"/api/v1/xml/data/7": description.encode(), "/toy.arff": ARFF}
    return toy(Copy("arff", [File("openml/toy.arff", openml_id=7)], {"target": "class"}))


def test_openml_by_id(server, from_openml):
    assert_is_toy(load(from_openml))
    assert_is_toy(load(from_openml))
    assert server.asked == ["/api/v1/xml/data/7", "/toy.arff"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("silent", "OpenML is out of reach"), ("wrong", "MD5 checksum"), ("gone", "OpenML answered")],
)
def test_openml_failures(server, from_openml, monkeypatch, fault, cause):
    if fault == "silent":
        monkeypatch.setattr(_download, "TIMEOUT_SECONDS", 0.5)
        server.faults["/api/v1/xml/data/7"] = fault
    elif fault == "wrong":
        server.files["/toy.arff"] = ARFF.replace(b"11", b"12")
    else:
        server.files.clear()
    with pytest.raises(DatasetError, match=cause) as caught:
        load(from_openml)
    assert "https://www.openml.org/d/7" in str(caught.value)
    assert cached() == []


def test_a_users_table_comes_from_openml_once(server, from_openml):
    for _ in range(2):
        assert read_sheet("openml:7", Reading()).find("class", "--target").nominal
    assert server.asked == ["/api/v1/xml/data/7", "/toy.arff"]
