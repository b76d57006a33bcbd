import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests
from mlflow import MlflowClient

from featsift import load_results
from featsift.experiments.cli import main
from featsift.experiments.store.files import Store


def mirrored(uri):
    client = MlflowClient(uri)
    studies = [each for each in client.search_experiments() if not each.name.endswith(" (summary)")]
    runs = client.search_runs([each.experiment_id for each in studies])
    points = {
        run.info.run_name: sorted(
            each.step for each in client.get_metric_history(run.info.run_id, "svm_test_accuracy")
        )
        for run in runs
    }
    assert len(points) == len(runs)
    return {run.info.run_name: (run.info.status, points[run.info.run_name]) for run in runs}


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The address of a real MLflow server on loopback, and a function that starts it."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    address, processes = f"http://127.0.0.1:{port}", []

    def start():
        command = [
            sys.executable,
            "-m",
            "mlflow",
            "server",
            "--host=127.0.0.1",
            f"--port={port}",
            "--workers=1",
        ]
        command += [f"--backend-store-uri=sqlite:///{tmp_path}/server.db"]
        settings = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
        processes.append(
            subprocess.Popen(command, cwd=tmp_path, env=os.environ | settings, start_new_session=True)
        )
        for _ in range(1200):
            assert processes[0].poll() is None
            try:
                return requests.get(f"{address}/health", timeout=60).raise_for_status()
            except requests.ConnectionError:
                time.sleep(0.1)

    yield address, start
    for process in processes:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_a_server_that_was_down_is_filled_once_from_two_machines(
    server, run, user_folder, tmp_path, monkeypatch, capsys
):
    address, start = server
    with monkeypatch.context() as patch:
        patch.setenv("FEATSIFT_HOME", str(tmp_path / "laptop"))
        assert run("method=cmim", "seed=0,1", "k=[2,6]") == 0
        assert run("method=mine", "method.act=raise", "k=2") == 1
    with monkeypatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", address)
        assert main(["run", "method=cmim", "k=[2,3]"]) == 1
    out, err = capsys.readouterr()
    assert "K=3" in out and "The results are stored" in err and "featsift sync" in err
    assert main(["sync", "--to", address]) == 1

    start()
    shutil.rmtree(user_folder)  # the code of a run is not needed
    for printed in (
        "logged 3 runs, and 0 were there",
        "copied 0 files.\nMLflow: logged 0 runs, and 3 were there",
    ):
        assert main(["sync", str(tmp_path / "laptop"), "--to", address]) == 0
        assert printed in capsys.readouterr().out
        assert mirrored(address) == {
            "cmim s0 digits": ("FINISHED", [2, 3, 6]),
            "cmim s1 digits": ("FINISHED", [2, 6]),
            "mine s0 digits act=raise": ("FAILED", []),
        }
    client = MlflowClient(address)
    (summary,) = client.search_runs([client.get_experiment_by_name("featsift (summary)").experiment_id])
    assert summary.data.tags["splits"] == "2" and summary.data.tags["K 3 svm accuracy"].endswith("(n=1)")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
    assert main(["ui"]) == 0 and f"summary {address}/#/experiments/" in capsys.readouterr().out
    assert len(list((tmp_path / "mlartifacts").rglob("result.json"))) == 2
    assert [len(each) for each in load_results().query("seed == 0")["selected"]] == [2, 3, 6]


def test_a_merge_takes_no_damaged_file_and_no_score_of_other_columns(
    run, home, tmp_path, monkeypatch, capsys
):
    with monkeypatch.context() as patch:
        patch.setenv("FEATSIFT_HOME", str(tmp_path / "other"))
        assert run("method=fisher", "k=[2,3,4]") == 0
    theirs = Store(tmp_path / "other")
    (key,) = theirs.keys("selection")
    arrays = theirs.arrays("selection", key)
    arrays["order"][[2, 3]] = arrays["order"][[3, 2]]  # as another processor's rounding might
    theirs.write("selection", key, theirs.meta("selection", key), arrays)
    (cut,) = (each for each in theirs.keys("evaluation") if theirs.meta("evaluation", each)["k"] == 2)
    os.truncate(theirs.path("evaluation", cut), 100)
    before = {path: path.read_bytes() for path in theirs.folder.rglob("*.*")}

    assert run("method=fisher", "k=5") == 0
    assert main(["sync", str(theirs.folder), "--no-tracking"]) == 1
    err = capsys.readouterr().err
    assert "1 evaluations were left" in err and "1 files there are damaged" in err
    assert load_results()["k"].tolist() == [4, 5]
    assert {path: path.read_bytes() for path in theirs.folder.rglob("*.*")} == before


def test_the_first_releases_store_is_loaded_reported_and_mirrored(home, capsys):
    assert main(["sync", str(Path(__file__).with_name("format1"))]) == 0
    (row,) = load_results().itertuples()
    assert (row.method, row.dataset, len(row.selected)) == ("gradenfs_epoch", "breast_cancer", row.k)
    assert list(mirrored(f"sqlite:///{home}/mlflow.db").values()) == [("FINISHED", [row.k])]
    assert main(["report"]) == 0
    assert f"{row.test:.1f}" in capsys.readouterr().out
    assert 50 < load_results(metric="macro_f1")["test"].item() <= 100
    assert main(["report", "--metric=auroc"]) == 0
    assert "1 of 1 scores" in capsys.readouterr().err
