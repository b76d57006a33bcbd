"""The command line, with real worker processes and a real MLflow database."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from mlflow import MlflowClient

from featsift.experiments.cli import main
from featsift.experiments.execution.tracking import Tracker, tracking_uri

FEATSIFT = str(Path(sys.executable).with_name("featsift"))


def tracked(home, study="featsift"):
    client = MlflowClient(tracking_uri(home))
    runs = client.search_runs([client.get_experiment_by_name(study).experiment_id])
    names = {run.info.run_name: run for run in runs}
    assert len(names) == len(runs)
    return client, names


def stored(home):
    return {path: path.stat().st_mtime_ns for path in (home / "store").rglob("*.npz")}


def test_a_finished_command_opens_mlflow_only_if_its_database_has_changed(home, monkeypatch):
    command = ["run", "method=fisher", "k=2"]
    assert main(command) == main([*command, "evaluator=knn"]) == 0
    with monkeypatch.context() as patch:
        patch.delattr("mlflow.MlflowClient")
        assert main(command) == main([*command, "evaluator=knn"]) == 0
    client, runs = tracked(home)
    client.delete_run(runs["fisher s0 digits"].info.run_id)
    assert main(command) == 0
    assert list(tracked(home)[1]) == ["fisher s0 digits"]


def test_a_sweep_is_tracked_once_and_grows_by_k(home, capsys):
    command = [
        "run",
        "-m",
        "method=cmim",
        "method.bins=3,5",
        "seed=0,1",
        'study="it\'s mine"',
    ]
    assert main([*command, "k=[2,4]"]) == 0
    assert "cmim bins=3" in capsys.readouterr().out
    before = stored(home)
    assert main([*command, "k=[2,4]"]) == 0
    assert stored(home) == before
    assert main([*command, "k=[4,6]"]) == 0

    client, runs = tracked(home, "it's mine")
    assert runs.keys() == {f"cmim s{seed} digits{bins}" for seed in (0, 1) for bins in ("", " bins=3")}
    run = runs["cmim s1 digits bins=3"]
    assert run.info.status == "FINISHED"
    assert {"method": "cmim", "seed": "1", "method.bins": "3"}.items() <= run.data.params.items()
    history = sorted(
        (each.step, each.value) for each in client.get_metric_history(run.info.run_id, "svm_test_accuracy")
    )
    assert [step for step, _ in history] == [2, 4, 6]
    assert 20 < history[0][1] < history[2][1] < 100
    assert list((home / "artifacts").rglob("result.json"))
    assert list(Tracker(home).pages()) == ["it's mine"]


def test_results_do_not_depend_on_the_number_of_jobs(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/theirs.db")
    printed = []
    for jobs in "12":
        monkeypatch.setenv("FEATSIFT_HOME", str(tmp_path / jobs))
        sweep = [
            "method=gradenfs_batch,stg",
            "method.hidden=[50]",
            "method.epochs=2",
            "evaluator=extra_trees",
        ]
        assert main(["run", "-m", "--jobs", jobs, *sweep, "k=4"]) == 0
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1] != ""
    assert len(tracked(tmp_path)[1]) == 2
    assert not list(tmp_path.rglob("mlflow.db"))


def test_failed_jobs_are_reported_and_the_others_go_on(home, user_folder, capsys):
    sweep = ["method=mine", "method.act=raise,die,rank", "k=3"]
    assert main(["run", "-m", "--jobs", "1", "--config-dir", str(user_folder), *sweep]) == 1
    out, err = capsys.readouterr()
    assert "mine.py" in err and "RuntimeError: planted fault" in err and "2 failed" in err
    assert "K=3" in out
    statuses = {
        name.removeprefix("mine s0 digits"): run.info.status for name, run in tracked(home)[1].items()
    }
    assert statuses == {" act=raise": "FAILED", " act=die": "FAILED", "": "FINISHED"}


def test_a_tracking_fault_loses_nothing(home, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", "nonsense://")
        assert main(["run", "method=fisher"]) == 1
    assert "FAILED to log to MLflow" in capsys.readouterr().err
    assert main(["run", "method=fisher"]) == 0
    assert "To compute: nothing" in capsys.readouterr().err
    assert list(tracked(home)[1]) == ["fisher s0 digits"]


def test_ctrl_c_stops_the_workers_and_a_rerun_resumes(home, user_folder):
    command = [
        FEATSIFT,
        "run",
        "-m",
        "--jobs=1",
        f"--config-dir={user_folder}",
        "method=mine",
        "method.act=rank,wait",
    ]
    process = subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    )
    started = user_folder / "started"
    for _ in range(2400):
        if process.poll() is not None or (started.exists() and started.read_text()):
            break
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    err = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert "Finished work is kept" in err and "Traceback" not in err
    with pytest.raises(ProcessLookupError):
        os.kill(int(started.read_text()), 0)

    before = stored(home)
    (user_folder / "go").touch()
    rerun = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "To compute: 1 selection, 3 evaluations" in rerun.stderr
    assert before.items() < stored(home).items()
    assert [run.info.status for run in tracked(home)[1].values()] == ["FINISHED"] * 2


def test_editing_a_users_method_gives_it_new_results(user_folder):
    command = [FEATSIFT, "run", "-m", f"--config-dir={user_folder}", "method=mine,fisher", "k=3"]
    subprocess.run(command, check=True)
    source = user_folder / "mine.py"
    source.write_text(source.read_text().replace("X.var", "X.mean"))
    listed = subprocess.check_output([*command, "--dry-run"], text=True)
    assert "selection mine" in listed and "fisher" not in listed


def test_dry_run_lists_the_work_and_neither_writes_nor_downloads(home, capsys):
    assert main(["run", "-m", "method=qs", "--dry-run", "dataset=digits,madelon", "k=3"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[:3] == [f"{stage} qs digits seed=0" for stage in ("training", "selection")] + [
        "evaluation qs digits seed=0 svm k=3"
    ]
    assert "Dataset madelon would be downloaded." in lines
    assert not home.exists() and not Path(os.environ["FEATSIFT_CACHE"]).exists()


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("list", "gradenfs/table2"),
        ("list methods", "bins=5"),
        ("list dataset", "2600 x 500, 2 classes. Isabelle Guyon"),
        ("data --no-download madelon digits", "madelon         absent\ndigits          verified"),
        ("run --cfg job method.epochs=7", "epochs: 7"),
    ],
)
def test_commands_that_only_print(command, expected, capsys):
    assert main(command.split()) == 0
    assert expected in capsys.readouterr().out


def test_telemetry_is_off_by_default(home):
    script = (
        "from featsift.experiments.execution.tracking import Tracker\n"
        "from featsift.experiments.home import home\n"
        "import sys; assert 'mlflow' not in sys.modules\n"
        "Tracker(home()).pages()\n"
        "import os; print(os.environ['MLFLOW_DISABLE_TELEMETRY'])"
    )
    environment = {name: value for name, value in os.environ.items() if name != "MLFLOW_DISABLE_TELEMETRY"}
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip() == "true"
    )
