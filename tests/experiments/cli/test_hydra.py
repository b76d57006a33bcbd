"""``featsift run`` as a Hydra application."""

import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from omegaconf import OmegaConf

from featsift import load_results
from featsift.experiments.cli import _run, main
from featsift.experiments.errors import UsageError
from featsift.experiments.execution import command_folder
from featsift.experiments.execution.launchers import Launcher
from featsift.experiments.execution.runner import Outcome
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.composer import LAUNCHERS
from featsift.experiments.specs.sweep import Sweep, sweep_runs

PAGE = (Path(__file__).parents[3] / "docs/hydra.md").read_text(encoding="utf-8")
BINS = """
defaults: [override /method: mim, override /dataset: breast_cancer]
k: 2
study: ${hydra:runtime.choices.experiment}
evaluator: {C: 3}
hydra: {mode: MULTIRUN, sweeper: {params: {method.bins: "3,4"}}}
"""


@pytest.fixture
def write(user_folder):
    def write_config(name, text, header="# @package _global_\n"):
        (user_folder / name).parent.mkdir(parents=True, exist_ok=True)
        (user_folder / f"{name}.yaml").write_text(header + text)

    write_config("experiment/bins", BINS)
    return write_config


@pytest.fixture
def runs(write, user_folder):
    return lambda *overrides, multirun=False: sweep_runs(Catalog(user_folder), overrides, multirun)


@pytest.fixture
def command(write, user_folder, monkeypatch):
    """``featsift run``, which computes nothing and gives the launcher that it would have used."""

    def call(*arguments):
        used = []
        monkeypatch.setattr(
            _run, "perform", lambda _, __, launcher, **___: used.append(launcher) or Outcome()
        )
        assert main(["run", "-cd", str(user_folder), *arguments]) == 0
        return used[0] if used else None

    return call


def test_an_experiment_file_runs_and_its_values_are_settings(write, run, home, capsys):
    assert run("+experiment=bins") == 0
    scores = load_results()
    assert sorted(scores["setting"]) == ["method.bins=3", "method.bins=4"]
    assert set(zip(scores["study"], scores["evaluator"], strict=True)) == {("bins", "svm C=3")}
    (folder,) = home.glob("sweeps/*")
    log = (folder / "featsift.log").read_text(encoding="utf-8")
    assert "#1 : method.bins=4 +experiment=bins" in log and "Runs: 2." in log
    assert capsys.readouterr().out in log
    assert OmegaConf.load(folder / "1/.hydra/config.yaml").method.bins == 4
    assert OmegaConf.load(folder / "1/.hydra/overrides.yaml") == ["method.bins=4", "+experiment=bins"]
    assert OmegaConf.load(folder / "1/.hydra/hydra.yaml").hydra.runtime.output_dir == str(folder / "1")
    assert OmegaConf.load(folder / "multirun.yaml").hydra.sweeper.params == {"method.bins": "3,4"}


def test_the_command_line_beats_the_file(runs):
    (run,) = runs("+experiment=bins", "method=cmim", "method.bins=9", "evaluator.C=5", "k=3")
    assert (run.method.name, run.method.params) == ("cmim", {"bins": 9})
    assert [(each.evaluator.variant, each.k) for each in run.evaluations] == [("svm C=5", 3)]
    assert [run.method.params for run in runs("+experiment=bins", "hydra.mode=RUN")] == [{}]


def test_each_swept_experiment_has_its_own_sweep(runs):
    found = runs("+experiment=bins,gradenfs_beta", "seed=0", multirun=True)
    assert [run.study for run in found] == ["bins"] * 2 + ["gradenfs_beta"] * 4


def test_a_files_values_beat_the_budget_are_not_tuned_and_show_in_names(write, runs):
    write(
        "experiment/short",
        "defaults: [override /budget: quick, override /dataset: madelon]\n"
        "method: {epochs: 7, beta: 0.7}\ndataset: {sample: {rows: 99}}\nevaluator: {mirrored: true}",
    )
    (run,) = runs("+experiment=short")
    assert run.method.params == {"update": "epoch", "epochs": 7, "beta": 0.7, "epsilon": 1}
    assert run.method.configured == {"_target_": "featsift.GradEnFS", "update": "epoch"}
    assert run.method.from_budget == {"epochs": 10, "epsilon": 1}
    assert set(run.method.search) == {"epsilon", "learning_rate"}
    assert (run.dataset.name, run.evaluations[0].evaluator.name) == (
        "madelon sample.rows=99",
        "svm mirrored=True",
    )


def test_a_subgroups_values_are_settings_too(write, runs):
    write("method/detail/fine", "bins: 9", header="# @package method\n")
    (run,) = runs("method=mim", "+method/detail=fine")
    assert (run.method.params, run.method.search) == ({"bins": 9}, {})
    assert "bins" not in run.method.configured


def test_an_experiment_can_be_narrowed_to_a_method_that_lacks_its_parameter(write, runs):
    assert [run.method.params for run in runs("+experiment=bins", "method=fisher")] == [{}]
    with pytest.raises(UsageError, match="Unknown fisher parameter 'bins'"):
        runs("+experiment=bins", "method=fisher", "method.bins=3")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("defaults: [override /method: lasonet]", "Did you mean lassonet"),
        ("defaults: [override /dataset: '???']", "Choose one dataset"),
        ("seeds: 3", "experiment/faulty.*Did you mean seed"),
        ("protocol: {fold: 3}", "Did you mean folds"),
        ("dataset: {sampel: 3}", "Did you mean sample"),
        ("method: {epohcs: 3}", "Did you mean epochs"),
        ("method: {name: fisher}", "name of another method"),
        ("method.epochs: 3", "nested keys"),
        ("study: ${nothing}", "'nothing' not found"),
        ("k: [", "while parsing"),
    ],
)
def test_a_faulty_experiment_is_refused(text, message, write, runs):
    write("experiment/faulty", text)
    with pytest.raises(UsageError, match=message):
        runs("+experiment=faulty")


def test_a_file_that_is_not_laid_out_for_hydra_is_told_how(write, runs, user_folder):
    write("experiment/bare", "k: 3", header="")
    with pytest.raises(UsageError, match="@package _global_"):
        runs("+experiment=bare")
    write("alone", "k: 3", header="")
    with pytest.raises(UsageError, match=r"defaults: \[run, _self_\]"):
        Sweep(Catalog(user_folder), [], False, "alone")


def test_a_folder_named_like_a_value_is_no_group(user_folder):
    for name in ("metric", "study"):
        (user_folder / name).mkdir()
    sweep = Sweep(Catalog(user_folder), ["metric=auroc", "study=a,b"], True)
    assert sweep.metric == "auroc" and [run.study for run in sweep.runs()] == ["a", "b"]


def test_a_primary_config_of_ones_own(write, user_folder, capsys):
    write("mine", "defaults: [run, override method: mim, _self_]\nmethod: {bins: 3}\nk: 2", header="")
    assert main(["run", "-cp", str(user_folder), "-cn", "mine", "--dry-run"]) == 0
    assert "selection mim digits" in capsys.readouterr().out
    (run,) = Sweep(Catalog(user_folder), [], False, "mine").runs()
    assert run.method.params == {"bins": 3} and "bins" not in run.method.configured


def test_a_file_chooses_the_launcher_and_flags_beat_it(write, command):
    write("experiment/far", "defaults: [override /hydra/launcher: slurm]\nhydra: {launcher: {partition: a}}")
    far = command("+experiment=far", "hydra.launcher.mem_gb=3", "--launcher-option=partition=b")
    assert far == Launcher("slurm", options={"partition": "b", "mem_gb": 3})
    assert command("+experiment=far", "--launcher=joblib") == Launcher()
    assert command("hydra.launcher.n_jobs=3").jobs == 3 and command("hydra/launcher=basic").jobs == 1
    assert all(map(Launcher, LAUNCHERS))


def test_now_has_one_value_and_hydras_follow_each_job(runs):
    found = runs("method=mim", "seed=4,5", "study=${now:%f}/${hydra:job.num}", multirun=True)
    (first, zero), (second, one) = (run.study.split("/") for run in found)
    assert first == second and (zero, one) == ("0", "1")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("-c job", "study: ${hydra:runtime.choices.experiment}\n"),
        ("-c job --resolve", "study: bins\n"),
        ("-c job -p method.bins", "3\n---\n4\n"),
        ("--cfg all --package evaluator", "# @package evaluator\nname: svm\n"),
        ("--cfg hydra", "  mode: MULTIRUN\n"),
        ("--cfg hydra --resolve -p hydra.sweep", "/home/sweeps/"),
        ("--info defaults-tree", "experiment: bins"),
        ("--hydra-help", "hydra/launcher: basic, joblib"),
        ("--dry-run", "Runs: 2."),
    ],
)
def test_flags_that_print_write_nothing(flags, expected, command, home, capsys):
    handlers = list(logging.getLogger().handlers)
    assert command("+experiment=bins", *flags.split()) is None
    assert expected in capsys.readouterr().out
    assert not home.exists() and logging.getLogger().handlers == handlers


def test_a_commands_folder_is_in_the_home_unless_it_is_named(command, home, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    command("method=mim")
    assert {each.name for each in tmp_path.iterdir()} == {"home", "my configs"}
    (folder,) = home.glob("commands/*")
    command("method=mim", "-c", "job")
    assert (folder / ".hydra/config.yaml").read_text() == capsys.readouterr().out
    command("method=mim", "hydra.run.dir=out/${method.name}", "hydra.job.name=mine", "hydra.verbose=featsift")
    assert {each.name for each in Path("out/mim").iterdir()} == {".hydra", "mine.log"}
    assert "[DEBUG] - #0 : method=mim" in capsys.readouterr().err and Path.cwd() == tmp_path
    assert logging.getLogger("featsift").level == logging.NOTSET


def test_verbose_reaches_the_workers(monkeypatch):
    levels = []
    monkeypatch.setattr(
        _run, "perform", lambda *_, **__: levels.append(os.getenv("FEATSIFT_LOG_LEVEL")) or Outcome()
    )
    assert main(["run", "hydra.verbose=true"]) == 0
    assert levels == ["DEBUG"] and "FEATSIFT_LOG_LEVEL" not in os.environ


def test_a_large_sweep_has_job_folders_only_if_it_names_them(command, tmp_path, monkeypatch):
    monkeypatch.setattr(command_folder, "MOST_JOB_FOLDERS", 1)
    monkeypatch.chdir(tmp_path)
    command("-m", "seed=0,1", "hydra.sweep.dir=a")
    command("-m", "seed=0,1", "hydra.sweep.dir=b", "hydra.sweep.subdir=${hydra.job.override_dirname}")
    assert {each.name for each in Path("a").iterdir()} == {"featsift.log", "multirun.yaml"}
    assert {each.name for each in Path("b").iterdir() if each.is_dir()} == {"seed=0", "seed=1"}


@pytest.mark.filterwarnings("ignore::FutureWarning:optuna")
def test_a_file_sets_up_a_sweeper_without_hydras_parser(write, run, home, monkeypatch, capsys):
    monkeypatch.setattr(sys.modules["hydra.main"], "get_args_parser", None)  # it raises on Python 3.14
    write(
        "experiment/search",
        "defaults: [bins, override /hydra/sweeper: optuna, override /hydra/launcher: joblib, _self_]\n"
        "hydra: {sweeper: {n_trials: 9, params: {method: 'choice(mim,fisher)'}}}",
    )
    assert run("+experiment=search", "hydra.sweeper.n_trials=3", "method.bins=range(5,9)") == 0
    (path,) = home.glob("sweeps/*/optimization_results.yaml")
    assert set(yaml.safe_load(path.read_text())["best_params"]) == {"method", "method.bins"}
    scores = load_results()
    assert set(scores["method"]) == {"mim", "fisher"} and set(scores["study"]) == {"search"}
    assert not {"method.bins=3", "method.bins=4"} & set(scores["setting"])
    assert "Best parameters" in capsys.readouterr().err


def test_the_shipped_experiments_are_listed_and_valid(capsys):
    assert main(["list", "experiments"]) == 0
    assert re.search(r"compare_filters +Four filters.*\n +gradenfs_beta +How", capsys.readouterr().out)
    assert len(sweep_runs(Catalog(), ["+experiment=compare_filters"], False)) == 30


def test_the_pages_experiment(tmp_path, monkeypatch, user_folder, capsys):
    monkeypatch.chdir(tmp_path)
    Path("lab/experiment").mkdir(parents=True)
    Path("lab/experiment/bins.yaml").write_text(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1])
    first = re.search(r"^featsift (run -cd [^#\n]*)", PAGE, re.MULTILINE)[1]
    assert main([*shlex.split(first), "--dry-run"]) == 0
    assert "Runs: 15." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ru", ["run "]),
        ("run --config-n", ["--config-name "]),
        ("run --cfg h", ["hydra "]),
        ("run -c h", ["hydra "]),
        ("run method", ["method.", "method="]),
        ("run -cd FOLDER +experiment=b", ["+experiment=bins"]),
        ("run -cd FOLDER -m method=fisher,mi", ["method=fisher,mim", "method=fisher,mine"]),
        ("run -cd FOLDER method=mine method.a", ["method.act="]),
        ("run -cd FOLDER +experiment=bins method.b", ["method.bins="]),
        ("run evaluator=knn 'evaluator.n_n", ["evaluator.n_neighbors="]),
        ("run protocol.fo", ["protocol.folds="]),
        ("run hydra.run.", ["hydra.run.dir="]),
        ("run hydra/launcher=sl", ["hydra/launcher=slurm"]),
        ("run method=nothing method.", []),
    ],
)
def test_completion(line, expected, write, user_folder, monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COMP_LINE", f"featsift {line}".replace("FOLDER", shlex.quote(str(user_folder))))
    assert main(["run", "-sc", "query=zsh"]) == 0
    assert capsys.readouterr().out.splitlines() == expected


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_through_the_installed_function(user_folder, capsys):
    assert main(["-sc", "install=bash"]) == 0
    script = (
        capsys.readouterr().out
        + """
    function=$(complete -p featsift | awk '{print $(NF-1)}')
    COMP_LINE="$1 seed=3" COMP_POINT=${#1}
    $function featsift mi =
    printf '%s\\n' "${COMPREPLY[@]}"
    """
    )
    line = f"featsift run -cd {shlex.quote(str(user_folder))} method=mi"
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    printed = subprocess.check_output(["bash", "-c", script, "bash", line], env=os.environ | {"PATH": path})
    assert printed.split() == [b"mim", b"mine"]
