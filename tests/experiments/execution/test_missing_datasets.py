"""A dataset that cannot be had fails its own runs, and no others."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from featsift.experiments.cli import main
from featsift.experiments.execution import workers
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.output import summary, write
from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.render.style import Style
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.store.loading import load_results
from featsift.experiments.store.record import Record, shipped_results
from featsift.experiments.store.results import Results

CAUSE = "the data could not be downloaded: 127.0.0.1"
OFFLINE = [f"far{number}" for number in range(14)]


@pytest.fixture(autouse=True)
def folder(user_folder, tmp_path, monkeypatch):
    """Fourteen datasets at a loopback port that refuses connections, and one whose file is damaged."""
    monkeypatch.setattr(workers, "_start_worker", lambda stack: stack.enter_context(ThreadPoolExecutor(1)))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("FEATSIFT_MIRROR", str(tmp_path))
    (tmp_path / "damaged.csv").write_text("1,2\n")
    (user_folder / "dataset").mkdir()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in [*OFFLINE, "damaged"]:
            file = f"{{path: {name}.csv, url: 'http://127.0.0.1:{closed.getsockname()[1]}/x', sha256: abc}}"
            (user_folder / f"dataset/{name}.yaml").write_text(
                f"label: {name}\ntask: classification\nshape: [200, 60]\n"
                f"copies: [{{format: csv, files: [{file}]}}]"
            )
        yield f"--config-dir={user_folder}"


def reproduce(folder, *datasets):
    options = ["--budget=quick", "--jobs=1", "--no-tracking", "--seeds=1", "--methods", "fisher"]
    return main(["reproduce", "gradenfs/table2", folder, *options, "--datasets", ",".join(datasets)])


def test_reproduce_fills_the_other_cells_and_gives_the_reason(folder, home, capsys):
    assert reproduce(folder, "far0", "digits", "damaged") == 1
    out, err = capsys.readouterr()
    cells = pd.read_csv(home / "output/gradenfs/table2.csv", index_col="dataset")
    assert cells["runs"].to_dict() == {"far0": 0, "digits": 1, "damaged": 0}
    assert cells["note"]["far0"].startswith(f"Missing: {CAUSE}")
    assert cells["note"]["damaged"] == "Missing: damaged.csv is damaged, or is another file."
    assert CAUSE in out and CAUSE in (home / "output/gradenfs/table2.md").read_text()
    assert "Save http://127.0.0.1" in err and "Replace it" in err
    assert f"2 failed:\n- dataset far0: {CAUSE}" in err


def test_offline_fourteen_datasets_fail_without_waiting(folder, capsys):
    start = time.monotonic()
    assert reproduce(folder, *OFFLINE) == 1
    assert time.monotonic() - start < 50
    out, err = capsys.readouterr()
    assert "14 failed:" in err and "Trying again" not in err
    assert out.count(CAUSE) == 1


@pytest.mark.parametrize(
    "tuning", [[], ["tune=2", "protocol.validation_fraction=0.1"]], ids=["plain", "tuned"]
)
def test_run_computes_the_others(run, tuning, capsys):
    assert run("method=fisher", "dataset=far0,breast_cancer", "k=2", *tuning) == 1
    out, err = capsys.readouterr()
    assert "breast_cancer" in out and set(load_results()["dataset"]) == {"breast_cancer"}
    assert f"1 failed:\n- dataset far0: {CAUSE}" in err and err.count("is not on this machine") == 1


def test_a_dry_run_lists_the_others(run, capsys):
    assert run("method=fisher", "dataset=damaged,digits", "k=2", "--dry-run") == 1
    out, err = capsys.readouterr()
    assert "selection fisher digits" in out and "- dataset damaged: damaged.csv is damaged" in err


def test_data_verifies_the_others(folder, capsys):
    assert main(["data", folder, "far0", "digits"]) == 1
    failed, verified = capsys.readouterr().out.splitlines()
    assert failed.startswith(f"far0            failed    {CAUSE}") and "verified" in verified


def test_a_figure_is_drawn_without_a_dataset_and_says_why(tmp_path):
    grid, record = Grid(Catalog(), "gradenfs/fig2"), Record(shipped_results())
    lost = grid.datasets[0]
    exhibit = Exhibit(
        grid,
        Results(entry for entry in record.entries.values() if entry["dataset"] != lost.name),
        unavailable={lost.name: "it is gone."},
    )
    assert f"{lost.label}. Missing: it is gone." in summary(exhibit)
    assert all(path.exists() for path in write(exhibit, tmp_path, Style(formats=["pdf"])))
