"""Launchers other than the default, on this machine: submitit's local mode and a Ray cluster on loopback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from featsift.experiments.cli import main
from featsift.experiments.execution.launchers import deal
from featsift.experiments.execution.planner import make_plan
from featsift.experiments.store.files import Store

FEATSIFT = str(Path(sys.executable).with_name("featsift"))
# Two read-outs of one training, and a user's own method, of which one form kills its worker.
EXHIBIT = """
title: Tiny
kind: table
protocol: holdout
evaluator: extra_trees
seeds: 2
k: 4
datasets: [breast_cancer]
methods: [gradenfs_epoch, qs, mine, dying]
method_params:
  gradenfs_epoch: {hidden: [20], epochs: 2}
  qs: {hidden: [20], epochs: 2}
"""


def test_every_launcher_gives_a_serial_runs_results(user_folder, tmp_path, stages, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))  # where Ray keeps a token
    (user_folder / "method/dying.yaml").write_text("_target_: mine.Mine\nact: die")
    (user_folder / "tiny.yaml").write_text(EXHIBIT)
    found = {}
    for launcher in ("basic", "joblib", "submitit_local", "ray"):
        command = [
            FEATSIFT,
            "reproduce",
            "tiny.yaml",
            "--config-dir=.",
            "--launcher",
            launcher,
            "--no-tracking",
        ]
        home, jobs = tmp_path / launcher, ["--jobs=2"] * (launcher != "basic")
        ended = subprocess.run(
            command + jobs,
            cwd=user_folder,
            env=os.environ | {"FEATSIFT_HOME": str(home)},
            capture_output=True,
            text=True,
        )
        assert ended.returncode == 1 and "2 failed" in ended.stderr, ended.stderr
        assert not list(home.rglob("*.db"))
        found[launcher] = ended.stdout, stages(home)
    assert len(found["basic"][1]) == 2 + 6 + 6
    assert all(each == found["basic"] for each in found.values())


def test_a_task_that_is_killed_keeps_what_it_finished(user_folder, edit, home, capsys):
    edit("mine.py", "os._exit(9)", "os.kill(os.getppid(), signal.SIGKILL), time.sleep(60)")
    command = ["run", "-m", f"--config-dir={user_folder}", "--no-tracking", "method=mine", "k=2"]
    assert main([*command, "method.act=rank,die", "hydra/launcher=submitit_local", "--jobs=1"]) == 1
    out, err = capsys.readouterr()
    assert "K=2" in out and "1 failed" in err and "Its task on the cluster ended early" in err


def test_a_task_that_is_warned_of_its_time_limit_is_requeued(user_folder, edit, capsys):
    once = "(mark := Path(__file__).with_suffix('.warned')).exists() or"
    edit(
        "mine.py",
        "os._exit(9)",
        f"{once} (mark.touch(), os.kill(os.getppid(), signal.SIGUSR2), time.sleep(60))",
    )
    command = ["run", "-m", f"--config-dir={user_folder}", "--no-tracking", "method=mine", "k=2"]
    assert main([*command, "method.act=rank,die", "hydra/launcher=submitit_local", "--jobs=1"]) == 0
    assert (user_folder / "mine.warned").exists() and "act=die" in capsys.readouterr().out


def test_options_reach_slurm_and_its_refusal_is_told(tmp_path, monkeypatch, capsys):
    for name in ("sbatch", "srun"):
        (tmp_path / name).write_text(
            f'#!/bin/sh\ncp "$1" "{tmp_path}/script"\necho "no such partition" >&2\nexit 1\n'
        )
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    options = ["hydra/launcher=submitit_slurm", "hydra.launcher.partition=long", "--launcher-option=mem_gb=3"]
    options += ["hydra.launcher.max_num_timeout=5", f"hydra.launcher.submitit_folder={tmp_path}/logs"]
    on_a_gpu = ["method=stg", "device=cuda:99"]  # which this machine, the login node, need not have
    assert main(["run", "-m", *on_a_gpu, "seed=range(7)", "--jobs=3", *options]) == 2
    assert "no such partition" in capsys.readouterr().err
    script = (tmp_path / "script").read_text()
    assert f"{tmp_path}/logs" in script
    assert all(
        f"#SBATCH --{each}" in script for each in ("array=0-2", "partition=long", "mem=3GB", "time=240")
    )


@pytest.mark.parametrize("count", [1, 4, 50])
def test_a_job_is_dealt_with_the_one_it_needs(count, sweep, home):
    jobs = make_plan(sweep("method=qs,fisher", "seed=range(4)"), Store(home)).jobs
    hands = deal(jobs, count)
    assert len(hands) == min(count, 8) and sorted(key for hand in hands for key in hand) == sorted(jobs)
    assert all(job.source in (None, *hand) for hand in hands for job in hand.values())
    if count == 4:
        assert {len(hand) for hand in hands} == {len(jobs) // 4}
