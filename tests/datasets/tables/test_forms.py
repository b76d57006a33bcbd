"""A table reads the same in whichever form it was saved, or the message says what is ambiguous."""

import bz2
import gzip
import re
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from featsift.datasets.tables import TableError
from featsift.experiments.data.roles import Roles


def csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def assert_is(problem, frame):
    assert problem.names == list(frame.columns[:-1])
    expected = frame.assign(city=pd.factorize(frame["city"], sort=True)[0]).iloc[:, :-1].astype(float)
    np.testing.assert_array_equal(problem.values, expected)
    assert [problem.classes[int(code)] for code in problem.y] == list(frame["outcome"])


def german(frame):
    income = frame["income"].map(lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,")))
    return csv(frame.assign(income=income), sep=";", decimal=",")


FORMS = {
    "clean": csv,
    "tabs": lambda f: csv(f, sep="\t"),
    "semicolons and decimal commas": german,
    "quoted decimal commas": lambda f: csv(f, decimal=","),
    "thousands": lambda f: csv(f.assign(income=f["income"].map("{:,}".format))),
    "currency": lambda f: csv(f.assign(income=f["income"].map("${:,}".format))),
    "units": lambda f: csv(f.assign(balance=f["balance"].map("{} kg".format))),
    "minus sign": lambda f: csv(f).replace("-", "\N{MINUS SIGN}"),
    "brackets": lambda f: re.sub(r"-([\d.]+)", r"(\1)", csv(f)),
    "byte-order mark": lambda f: csv(f).encode("utf-8-sig"),
    "Windows": lambda f: csv(f, lineterminator="\r\n").encode("cp1252"),
    "old Mac line ends": lambda f: csv(f, lineterminator="\r"),
    "UTF-16": lambda f: csv(f, sep="\t").encode("utf-16"),
    "UTF-16 without a mark": lambda f: csv(f).encode("utf-16-be"),
    "titles": lambda f: "Study of outcome, 2024\nTarget;outcome\n;;;;;\n" + german(f),
    "blank rows": lambda f: csv(f).replace("\n", "\n\n,,,,,\n", 5),
    "saved index": lambda f: csv(f.set_axis(range(2 * len(f), 0, -2)), index=True),
    "R's row names": lambda f: csv(f, index=True, index_label=False, na_rep="NA", quoting=2),
    "trailing separators": lambda f: csv(f).replace("\n", ",\n"),
    "spaces": lambda f: csv(f).replace(",", " , "),
    "columns in another order": lambda f: csv(f.iloc[:, ::-1]),
    "a total and a remark": lambda f: csv(f) + "Total,12.5,,130,9000,\nSource: the registry\n",
    "a repeated header": lambda f: csv(f[:30]) + csv(f[30:]),
    "R's write.table": lambda f: csv(f, sep=" ", index=True, index_label=False, na_rep="NA", quoting=2),
    "aligned by spaces": lambda f: csv(f, sep="|", na_rep="NA", quoting=2).replace("|", "   "),
    "a far cell": lambda f: csv(f).replace("\n", "," * 99 + "\n").replace(",\n", ",x\n", 1),
    "everything": lambda f: ("sep=;\n\nA title\n" + german(f)).replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_as_people_save_it(form, frame, read):
    assert_is(read(FORMS[form](frame)), frame)


@pytest.mark.parametrize("form", FORMS)
def test_a_file_of_many_blocks_reads_as_a_short_one(form, frame, read, small_blocks):
    frame = pd.concat([frame] * 3, ignore_index=True)
    frame.loc[150, "age"] = None
    assert_is(read(FORMS[form](frame)), frame)


def workbook(frame, path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"about": ["notes"], "by": ["us"]}).to_excel(book, sheet_name="Read me")
        frame.to_excel(book, sheet_name="Data", startrow=3, startcol=2)


def arff(frame):
    kinds = {"city": "{Paris,Málaga,'New York'}", "outcome": "{well,sick}"}
    header = "".join(f"@attribute {name} {kinds.get(name, 'numeric')}\n" for name in frame)
    rows = csv(frame, header=False, na_rep="?").replace("New York", "'New York'")
    return f"% A remark\n@relation toy\n{header}@data\n{rows}"


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("TABLE.CSV.GZ", lambda f, path: path.write_bytes(gzip.compress(german(f).encode()))),
        ("table.tsv.bz2", lambda f, path: path.write_bytes(bz2.compress(csv(f, sep="\t").encode()))),
        ("table [1].zip", lambda f, path: f.to_csv(path)),
        ("table.xlsx", workbook),
        ("table.parquet", lambda f, path: f.astype({"city": "category"}).to_parquet(path)),
        ("table.arff", lambda f, path: path.write_bytes(arff(f).encode())),
    ],
)
def test_other_formats(name, write, frame, read):
    assert_is(read(lambda path: write(frame, path), name), frame)


def mat73(path, X, y):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in {"X": X.T, "Y": y[None] * 1.0}.items():
            file.create_dataset(name, data=value).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("table.mat", lambda path, X, y: savemat(path, {"X": X, "Y": y[:, None]})),
        ("sparse.mat", lambda path, X, y: savemat(path, {"fea": sparse.csc_array(X), "gnd": y})),
        ("new.mat", mat73),
        ("table.npz", lambda path, X, y: np.savez(path, X=X, y=y, weights=np.arange(30.0) ** 2)),
        ("table.svm", lambda path, X, y: dump_svmlight_file(X, y, str(path))),
    ],
)
def test_matrices(name, write, read):
    X, y = np.random.default_rng(0).normal(size=(30, 4)).round(3), np.tile([-1, 1], 15)
    problem = read(lambda path: write(path, X, y), name, target=None)
    assert problem.names == ["x0", "x1", "x2", "x3"] and problem.classes == ["-1", "1"]
    np.testing.assert_array_equal(problem.values, X)


def test_a_pickle_is_never_loaded(read):
    with pytest.raises(TableError, match="pickle"):
        read(lambda path: np.savez(path, X=np.eye(20), y=np.array([{}] * 20)), "table.npz", target=None)


@pytest.mark.parametrize("corner", ["gene", ""])
def test_genes_in_rows_get_their_labels_by_sample_id(corner, frame, read, tmp_path):
    samples = [f"S{number:02}" for number in range(80)]
    genes = frame[["balance", "income"]].set_axis(samples).T.rename_axis(corner)
    labels = pd.DataFrame({"site": list("abcd") * 20, "sample": samples, "outcome": frame["outcome"]})
    labels[:0:-1].to_csv(tmp_path / "labels.csv", index=False, sep=";")
    roles = Roles(labels=str(tmp_path / "labels.csv"), group="site")
    problem = read("A title\n" + csv(genes, index=True, sep="\t"), roles=roles, transpose=True)
    assert problem.names == ["balance", "income"] and "'S00'" in problem.notes[0]
    np.testing.assert_array_equal(problem.y, [np.nan, *(frame["outcome"][1:] == "well")])
    with pytest.raises(TableError, match="--transpose"):
        read(csv(genes, index=True), roles=roles)


def with_cell(frame, name, value):
    frame = frame.astype({name: object})
    frame.loc[5, name] = value
    return frame


@pytest.mark.parametrize(
    ("damage", "message", "settled"),
    [
        (lambda f: csv(with_cell(f, "income", "ask")), "row 7, column 'income': 'ask'", {"missing": ["ask"]}),
        (lambda f: csv(with_cell(f, "income", "1_000")), "row 7, column 'income'", {"skip_rows": [7]}),
        (
            lambda f: csv(with_cell(f, "income", "inf")),
            "row 7, column 'income'.*infinite",
            {"missing": ["inf"]},
        ),
        (lambda f: csv(with_cell(f, "age", "80+")), "'age': '80\\+'.*--text", {"roles": Roles(text=["age"])}),
        (lambda f: csv(with_cell(f, "age", "old")), "'age': 'old'", {"roles": Roles(drop=["age,city"])}),
        (lambda f: csv(with_cell(f, "city", "PARIS")), "row 7.*--case", {"roles": Roles(case="ignore")}),
        (lambda f: csv(with_cell(f, "outcome", "wel")), "row 7.*'wel' has no other", {"missing": ["wel"]}),
        (lambda f: csv(f[["größe", "outcome"]], sep=";", float_format="%.3f"), "--decimal", {"decimal": "."}),
        (lambda f: csv(f) + "1,2,3\n", "row 82 has 3 cells", {"skip_rows": [82]}),
        (lambda f: csv(f).replace("well", '"well', 1), "quotation mark", None),
        (lambda f: csv(f).replace("outcome", "outcomes"), "nearest are 'outcomes'", None),
        (lambda f: csv(f).replace("income", "outcome"), "2 columns called", None),
        (lambda f: csv(f.assign(outcome=None)), "0 labelled rows", None),
        (lambda f: csv(f.assign(outcome="well")), "same value", None),
        (lambda f: csv(f[:0]), "no rows", None),
        (lambda f: "", "empty", None),
    ],
)
def test_a_fault_is_named_with_the_option_that_settles_it(damage, message, settled, frame, read):
    with pytest.raises(TableError, match=message):
        read(damage(frame))
    if settled:
        assert "größe" in read(damage(frame), **settled).names


def test_two_sheets_with_the_target_need_a_choice(frame, read):
    def write(path):
        with pd.ExcelWriter(path) as book:
            frame[:40].to_excel(book, sheet_name="Old")
            frame.to_excel(book, sheet_name="New")

    with pytest.raises(TableError, match=r"'Old', 'New'\. Choose with --sheet"):
        read(write, "table.xlsx")
    assert_is(read(write, "table.xlsx", sheet="new"), frame)


def test_identifiers_are_left_out_and_lookalikes_are_not(frame, read):
    others = {"patientID": np.arange(80) // 2, "n": range(80), "name": [f"a{n}" for n in range(80)]}
    others |= {"valid": [0, 1] * 40, "lipid_id": frame["income"], "same": 1, "Record no.": np.arange(80) ** 3}
    problem = read(csv(frame.assign(**others)))
    assert (
        set(problem.left_out) == {"patientID", "n", "name", "same", "Record no."}
        and problem.rule.column == "patientID"
    )
    assert "n" in read(csv(frame.assign(**others)), roles=Roles(keep=["n"])).names


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("table.csv", lambda f, path: f.to_csv(path), "GB of text"),
        ("table.csv.gz", lambda f, path: f.to_csv(path), "GB of text"),
        ("table.parquet", lambda f, path: f.to_parquet(path), "80 rows and 6 columns"),
        ("table.npz", lambda f, path: np.savez(path, X=np.eye(30)), "30 rows and 30 columns"),
    ],
)
def test_a_table_that_cannot_fit_is_refused_with_the_sizes(name, write, message, frame, read, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=30_000))
    with pytest.raises(TableError, match=f"{message}.*This machine has"):
        read(lambda path: write(frame, path), name)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late_in_a_long_file(encoding, sheet_of):
    sheet = sheet_of(("city,y\n" + "Paris,1\n" * 200_000 + "Málaga,0\n").encode(encoding))
    assert len(sheet.places) == 200_001 and sheet.columns[0].word(200_000) == "Málaga"
