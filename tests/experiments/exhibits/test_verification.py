"""Recorded runs against today's code: ``make verify``, and the last words of ``reproduce``."""

import json
import os
import re
import runpy
from copy import deepcopy
from pathlib import Path

import pytest

from featsift.experiments.cli import _reproduce, main
from featsift.experiments.execution.environment import NO_FMA, environment
from featsift.experiments.exhibits.differences import compare
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.pages.front import pages
from featsift.experiments.exhibits.recording import complete
from featsift.experiments.exhibits.results import Exhibit, count_due
from featsift.experiments.exhibits.verification import default_runs, forget_other_libraries, sample, verify
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.store.entries import describe, is_complete
from featsift.experiments.store.record import Record
from featsift.experiments.store.results import Results

ROOT = Path(__file__).parents[3]
CATALOG = Catalog()
DEFAULTS = {run.method.name: run for run in default_runs(CATALOG)}


def made_up(run, order=(0, 1), test=90.0, **made_on):
    evaluations = [{"evaluator": "svm", "k": each.k, "test": test, "seconds": 1} for each in run.feasible]
    results = {"data": "one", "seconds": 1, "order": list(order), "evaluations": evaluations}
    return describe(run) | results | {"environment": environment() | made_on}


def other_version(library):
    return {"versions": environment()["versions"] | {library: "0.1"}}


def test_the_record_has_every_method_at_its_defaults_with_its_environment():
    record = Record(ROOT / "results")
    assert DEFAULTS.keys() == set(CATALOG.options["method"])
    for run in DEFAULTS.values():
        entry = record.find(run)
        assert is_complete(entry, run), f"{run.label} is due: run make results"
        assert entry["environment"]["processor"] and entry["environment"]["versions"]["numpy"]
    assert DEFAULTS["gradenfs_batch"].method.build(1, "auto", 0).epochs == 100


def test_the_runs_at_the_defaults_were_recorded_with_the_pinned_libraries():
    """Otherwise ``make verify`` would put any difference down to the libraries."""
    pins = dict(re.findall(r"^([\w-]+)==([\w.]+)", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
    record = Record(ROOT / "results")
    for run in DEFAULTS.values():
        for name, version in record.find(run)["environment"]["versions"].items():
            assert name == "featsift" or version.partition("+")[0] == pins[name], "run make results"


def test_runs_from_other_libraries_become_due(tmp_path):
    record, runs = Record(tmp_path), [DEFAULTS[name] for name in ("fisher", "cmim", "mim", "jmi")]
    record.add(made_up(runs[0]), "first")
    record.add(made_up(runs[1], **other_version("featsift"), processor="another"), "first")
    record.add(made_up(runs[2], **other_version("numpy")), "first")
    forget_other_libraries(runs, record)
    assert [bool(record.find(run)) for run in runs] == [True, True, False, False]


@pytest.mark.parametrize(
    ("method", "made_on", "status"),
    [
        ("gradenfs_batch", {}, "different"),
        ("gradenfs_batch", {"processor": "Linux x86_64 another"}, "different"),
        ("gradenfs_batch", {"processor": f"Linux x86_64 core2{NO_FMA}"}, "not compared"),
        ("gradenfs_batch", other_version("torch"), "different"),
        ("gradenfs_batch", other_version("numpy"), "not compared"),
        ("gradenfs_released", {"processor": "Linux x86_64 another"}, "not compared"),
        ("gradenfs_batch", {"blas": "Other"}, "different"),
        ("stg", {}, "different"),
        ("stg", {"blas": "Other"}, "not compared"),
        ("stg", other_version("featsift"), "different"),
        ("stg", other_version("torch"), "not compared"),
        ("stg", {"processor": "Linux x86_64 another"}, "not compared"),
    ],
)
def test_only_what_a_method_depends_on_excuses_another_ranking(method, made_on, status):
    run = DEFAULTS[method]
    assert compare(run, made_up(run), made_up(run, order=(1, 0), **made_on)).status == status
    assert compare(run, made_up(run), made_up(run, **made_on)).status == "equal"


def test_another_score_of_the_same_ranking_differs():
    run = DEFAULTS["stg"]
    found = compare(run, made_up(run), made_up(run, test=90.1, processor="Linux x86_64 another"))
    assert found.status == "different" and "90.0, and 90.1 in the record" in found.reason


def test_verify_computes_runs_again_and_finds_each_fault(sweep, tmp_path):
    runs, record = sweep("method=fisher,cmim,jmi,icap,mim", "k=5"), Record(tmp_path)
    assert complete(record, runs[:4], tmp_path / "first", 1, "abc") == []
    fisher, cmim, jmi, _ = map(record.find, runs[:4])
    assert fisher["environment"] == environment()
    fisher["order"][-2:] = fisher["order"][:-3:-1]
    cmim["evaluations"][0]["test"] += 0.1
    jmi["data"] = "another copy"
    found = {each.run.method.name: each.status for each in verify(runs, record, tmp_path / "second", 1)}
    expected = {"fisher": "different", "cmim": "different", "jmi": "not compared", "icap": "equal"}
    assert found == expected | {"mim": "different"}  # it was never recorded


def test_the_script_fails_on_a_record_that_is_out_of_date(tmp_path, monkeypatch, capsys):
    run = DEFAULTS["fisher"]
    entry = deepcopy(Record(ROOT / "results").find(run)) | {"environment": environment()}
    (path := tmp_path / "record/breast_cancer.jsonl").parent.mkdir()
    script = runpy.run_path(os.fspath(ROOT / "scripts/verify.py"))["main"]
    monkeypatch.setitem(script.__globals__, "shipped_results", lambda: tmp_path)
    monkeypatch.setattr(
        "sys.argv", ["verify", "--methods", "fisher", "--exhibits", "gradenfs/fig9", "--jobs=1"]
    )
    path.write_text(json.dumps(entry))
    assert script() == 0 and "1 equal, 0 different" in capsys.readouterr().out
    path.write_text(json.dumps(entry | {"order": entry["order"][::-1]}))
    assert script() == 1 and "DIFFERENT fisher breast_cancer seed=0: rank 1" in capsys.readouterr().out


def test_a_sample_has_each_method_and_prefers_cheap_runs(sweep, tmp_path):
    runs, record = sweep("method=fisher,cmim", "seed=0,1,2,3"), Record(tmp_path)
    for run in runs:
        record.add(made_up(run) | {"seconds": 100 - run.seed if run.seed else 1}, "abc")
    chosen = [(run.method.name, run.seed) for run in sample(runs, record, 2)]
    assert sorted(chosen) == [("cmim", 0), ("cmim", 3), ("fisher", 0), ("fisher", 3)]


def test_a_run_on_another_copy_of_the_data_is_recorded_again(sweep, tmp_path):
    runs, record = sweep("method=fisher", "k=5"), Record(tmp_path)
    record.add(made_up(runs[0]), "old")
    assert complete(record, runs, tmp_path / "home", 1, "new") == []
    assert record.find(runs[0])["commit"] == "new"


def test_reproduce_ends_by_comparing_its_cells_with_the_record(tmp_path, home, monkeypatch, capsys):
    methods = ["fisher", "cmim", "icap", "rfs"]
    record = Record(tmp_path)
    grid = Grid(CATALOG, "gradenfs/table2", methods=methods, datasets=["digits"], seeds=1)
    complete(record, grid.runs(), home, 1, "abc")
    _, cmim, icap, rfs = map(record.find, grid.runs())
    for entry in (cmim, icap, rfs):
        entry["evaluations"][0]["test"] -= 1
    icap["data"] = "another"
    rfs["order"].reverse()
    rfs["environment"] = environment() | {"processor": "Linux x86_64 another"}
    monkeypatch.setattr(_reproduce, "Record", lambda folder: record)
    options = ["--datasets=digits", "--seeds=1", "--no-tracking", f"--methods={','.join(methods)},jmi"]
    assert main(["reproduce", "gradenfs/table2", *options]) == 0
    count, *reasons = capsys.readouterr().err.splitlines()[-5:]
    assert count == "Computed cells that equal the committed ones: 1 of 5."
    expected = ["code has changed", "another copy", "recorded on Linux x86_64 another", "has no runs"]
    assert all(words in reason for words, reason in zip(expected, reasons, strict=True))


def test_an_exhibit_that_is_due_is_kept_and_named():
    record = Record(ROOT / "results")
    results = Results(entry for entry in record.entries.values() if entry["method"] != "qs")
    exhibits = {name: Exhibit(Grid(CATALOG, name), results) for name in CATALOG.options["exhibit"]}
    assert count_due(exhibits["gradenfs/table2"]) >= 9  # the row of QS
    front, page = map(pages(exhibits, ROOT / "results").get, ("README.md", "gradenfs/README.md"))
    assert "[gradenfs/table2]" in front.split("**Due to be recorded:**")[1].splitlines()[0]
    assert (ROOT / "results/gradenfs/table2.md").read_text(encoding="utf-8") in page
    assert "![Figure](fig2.png)" in page
