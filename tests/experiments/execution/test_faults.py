"""Whatever befalls real processes, finished work is kept and the message names the cause."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mlflow import MlflowClient

from featsift import load_results
from featsift.experiments.cli import main
from featsift.experiments.execution.tracking import tracking_uri

FEATSIFT = str(Path(sys.executable).with_name("featsift"))


def mirrored(home):
    """Each MLflow run's name, status and K, of which none may be there twice."""
    client = MlflowClient(tracking_uri(home))
    return sorted(
        (
            run.info.run_name,
            run.info.status,
            sorted(each.step for each in client.get_metric_history(run.info.run_id, "svm_test_accuracy")),
        )
        for run in client.search_runs([client.get_experiment_by_name("featsift").experiment_id])
    )


def test_twenty_kills_lose_and_repeat_nothing(run, home, tmp_path, stages, monkeypatch):
    sweep = ["method=fisher,random", "dataset=breast_cancer", "seed=range(40)", "k=[2,3]"]
    command = ["run", "-m", "--jobs=1", *sweep]
    killer = Path(__file__).with_name("killer.py")
    report = json.loads(subprocess.check_output([sys.executable, killer, *command]))
    assert report["killed"] == 20 and 15 <= len(report["seen"]) < 240
    subprocess.run([FEATSIFT, *command], check=True)

    assert {path: Path(path).stat().st_mtime_ns for path in report["seen"]} == report["seen"]
    names = sorted(f"{method} s{seed} breast_cancer" for method in ("fisher", "random") for seed in range(40))
    assert mirrored(home) == [(name, "FINISHED", [2, 3]) for name in names]
    monkeypatch.setenv("FEATSIFT_HOME", str(tmp_path / "undisturbed"))
    assert run(*sweep) == 0
    assert stages(home) == stages(tmp_path / "undisturbed")


def test_two_sweeps_share_a_new_home(home):
    command = [FEATSIFT, "run", "-m", "--jobs=1", "method=fisher", "dataset=breast_cancer", "seed=range(8)"]
    processes = [subprocess.Popen([*command, sizes]) for sizes in ("k=[2,3]", "k=[3,4]")]
    assert [process.wait() for process in processes] == [0, 0]
    assert mirrored(home) == [(f"fisher s{seed} breast_cancer", "FINISHED", [2, 3, 4]) for seed in range(8)]
    assert load_results()["k"].tolist() == [2, 3, 4] * 8


def test_a_worker_may_crash_swell_or_hang(user_folder, capsys):
    sweep = ["method=mine", "method.act=segfault,killed,swell,wait,rank", "k=2", "timeout=3"]
    assert main(["run", "-m", "--jobs=2", "--no-tracking", f"--config-dir={user_folder}", *sweep]) == 1
    summary = capsys.readouterr().err.partition("4 failed:")[2]
    for cause in ("crashed: SIGSEGV", "killed (SIGKILL)", "It ran out of memory", "the timeout of 3 s"):
        assert cause in summary
    with pytest.raises(ProcessLookupError):
        os.kill(int((user_folder / "started").read_text()), 0)
    assert load_results()["setting"].tolist() == ["method.act=rank"]


def test_a_worker_that_cannot_write_stops_the_sweep(user_folder, home, capsys):
    sweep = ["method=mine", "method.act=rank,overflow", "seed=0,1", "k=2"]
    assert main(["run", "-m", "--jobs=1", "--no-tracking", f"--config-dir={user_folder}", *sweep]) == 1
    err = capsys.readouterr().err
    assert "no room" in err and "Finished work is kept" in err and "Traceback" not in err
    assert len(load_results()) == 1 and not list(home.rglob("*.partial"))


def test_a_full_disk(home, tmp_path, run, stages):
    """The disk is a small one that only the command's own process can see."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = 'mount -t tmpfs -o size=200k none "$0"'
    (disk := tmp_path / "disk").mkdir()
    if not shutil.which("unshare") or subprocess.run([*private, mount, disk]).returncode:
        pytest.skip("this system does not let a process mount a disk of its own")
    sweep = ["method=fisher", "dataset=breast_cancer", "seed=range(20)", "k=2", "hydra.output_subdir=null"]
    script = f'{mount}; FEATSIFT_HOME="$0" "$@"; code=$?; cp -r "$0" "$FEATSIFT_HOME"; exit $code'
    ended = subprocess.run(
        [*private, script, disk, FEATSIFT, "run", "-m", *sweep], capture_output=True, text=True
    )
    assert ended.returncode == 1
    assert "no room" in ended.stderr and "Finished work is kept" in ended.stderr
    kept = stages(home)
    assert 0 < len(kept) < 40 and run(*sweep) == main(["sync"]) == 0
    assert all(stages(home)[key] == each for key, each in kept.items()) and len(mirrored(home)) == 20


def test_files_that_were_cut_short_are_made_again(
    run, home, tmp_path, user_folder, stages, monkeypatch, capsys
):
    monkeypatch.setenv("FEATSIFT_MIRROR", str(tmp_path))
    (tmp_path / "t.csv").write_text("".join(f"{row % 7},{row % 3},{row % 2}\n" for row in range(40)))
    copy = "{format: csv, options: {header: null}, files: [{path: t.csv}]}"
    (user_folder / "dataset").mkdir()
    (user_folder / "dataset/t.yaml").write_text(
        f"label: T\ntask: classification\nshape: [40, 2]\ncopies: [{copy}]"
    )
    sweep = ("method=fisher", "dataset=t", "seed=0,1", "k=1")
    assert run(*sweep) == 0
    whole = stages(home)
    for pattern in ("store/evaluation/*/*", "store/run/*/*", "store/version/*/*", "digests/*"):
        os.truncate(next(home.glob(pattern)), 10)
    capsys.readouterr()
    assert run(*sweep) == 0
    err = capsys.readouterr().err
    assert "Damaged or cut short" in err and "To compute: 1 evaluation." in err
    assert stages(home) == whole and len(load_results()) == 2

    path = next(home.glob("store/selection/*/*"))  # whole in length, so it is found out only when it is read
    path.write_bytes(path.read_bytes()[:60] + bytes(20) + path.read_bytes()[80:])
    assert run(*sweep) == 0 and stages(home) == whole

    os.truncate(tmp_path / "t.csv", 60)
    assert run(*sweep) == 1 and "where [40, 2] was expected" in capsys.readouterr().err
    os.truncate(home / "store/format.json", 3)
    assert run(*sweep) == 2 and "format.json is damaged" in capsys.readouterr().err


def test_a_database_that_was_cut_short_is_built_again(run, home, tmp_path):
    assert run("method=fisher", "k=2") == main(["sync"]) == 0
    shutil.copytree(home, copy := tmp_path / "copy")  # which this process has not opened
    os.truncate(copy / "mlflow.db", 5000)
    ended = subprocess.run(
        [FEATSIFT, "sync"], env=os.environ | {"FEATSIFT_HOME": str(copy)}, capture_output=True, text=True
    )
    assert ended.returncode == 1 and "Delete the damaged database" in ended.stderr
    (copy / "mlflow.db").unlink()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FEATSIFT_HOME", str(copy))
        assert main(["sync"]) == 0
    assert mirrored(copy) == [("fisher s0 digits", "FINISHED", [2])]
