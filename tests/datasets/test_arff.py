"""One ARFF reader serves both a dataset's copy and a user's table."""

import numpy as np
import pytest

from featsift.datasets import Copy, DatasetConfig, DatasetError, File, load
from featsift.datasets.tables import Reading, TableError, read_sheet
from featsift.experiments.specs.catalog import Catalog

PLAIN = """@relation toy
@attribute a numeric
@attribute b numeric
@attribute y {no,yes}
@data
0,1.5,no
2,0,yes
"""
FORMS = {
    "plain": {},
    "single quotes": {"attribute y": "attribute 'y'", "attribute a": "attribute 'a b'"},
    "double quotes": {"attribute y": 'attribute "y"', "attribute a": 'attribute "a, b"'},
    "escaped quote": {"attribute a": r"attribute 'a\'s'"},
    "string": {"{no,yes}": "string", ",yes": ",'yes, very'"},
    "date": {"{no,yes}": 'date "yyyy"', ",no": ",1999", ",yes": ",2000"},
    "sparse": {"0,1.5,no": "{1 1.5}", "2,0,yes": "{0 2, 2 yes}"},
    "spaced braces": {"{no,yes}": "{ no, yes }"},
    "spaced and quoted": {"y {no,yes}": "'y' { 'no' , 'yes' }"},
    "no space": {"y {": "y{"},
    "tabs and capitals": {"@attribute ": "\t@ATTRIBUTE\t", " numeric": "\tREAL", "@relation ": "@RELATION\t"},
    "fraction in an integer": {"b numeric": "b integer [0,2]"},
    "nominal numbers": {"a numeric": "a {2,0}"},
    "comments": {
        "@relation toy": "% by José\n@relation a toy",
        "b numeric": "b numeric % cm",
        "2,0": "%\n2,0",
    },
    "windows": {"\n": "\r\n"},
}


@pytest.fixture
def written(tmp_path, monkeypatch):
    monkeypatch.setenv("FEATSIFT_MIRROR", str(tmp_path))

    def write(changes, encoding="latin-1"):
        text = PLAIN
        for old, new in changes.items():
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "toy.arff").write_bytes(text.encode(encoding))
        copy = Copy("arff", [File("toy.arff")], {"target": "y"})
        return DatasetConfig("toy", "Toy", "classification", [2, 2], [copy]), str(tmp_path / "toy.arff")

    return write


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(written, form):
    config, path = written(FORMS[form])
    dataset = load(config)
    assert (dataset.X.tolist(), dataset.y.tolist()) == ([[0, 1.5], [2, 0]], [0, 1])
    sheet = read_sheet(path, Reading())
    np.testing.assert_array_equal(sheet.find("b", "--target").cells, [1.5, 0])
    assert sheet.find("y", "--target").nominal == (form not in ("string", "date"))


def test_a_byte_order_mark_is_passed_over(written):
    assert load(written({}, "utf-8-sig")[0]).X.shape == (2, 2)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"2,0,yes": "2,0,50%"}, "50% not found in nominal declaration, at line 7"),
        ({"2,0,yes": "2,0"}, "line 7"),
        ({"2,0,yes": "two,0,yes"}, "Invalid numerical value, at line 7"),
        ({"b numeric": "areal"}, "line 3 lacks a name or a type"),
        ({"b numeric": "b relational"}, "type, at line 3"),
        ({"b numeric": "a numeric"}, "'a' is declared again at line 3"),
        ({"yes}": "yes"}, "lack a closing brace"),
        ({"@data": ""}, "Invalid layout"),
    ],
)
def test_a_fault_is_named_with_its_line(written, changes, cause):
    config, path = written(changes)
    with pytest.raises(DatasetError, match=cause):
        load(config)
    with pytest.raises(TableError, match=cause):
        read_sheet(path, Reading())


@pytest.mark.parametrize("row", ["?,0,yes", "2,0,?"])
def test_a_question_mark_is_a_missing_value(written, row):
    with pytest.raises(DatasetError, match="missing or infinite value in data row 2"):
        load(written({"2,0,yes": row})[0])


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("cpu_act", "64a869994415a13cf1a73d4f"),
        ("micro_mass", "4646ad10fd24f76f340c5d83"),
        ("optdigits", "bdf00c91351e460ac5771c14"),
        ("pixel", "66f72e4e08fedd35fbe3e435"),
        ("tecator", "f4eaf7002acd8c52f05d02f2"),
    ],
)
def test_the_recorded_datasets_keep_their_digests(name, digest, shared, monkeypatch):
    monkeypatch.setenv("FEATSIFT_MIRROR", str(shared("data")))
    assert load(Catalog().load("dataset", name, DatasetConfig)).digest == digest
