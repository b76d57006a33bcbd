"""A stored result is reused only if nothing that it depended on has changed."""

import shutil
import sys

import h5py
import pytest

from featsift import load_results
from featsift.experiments.cli import main
from featsift.experiments.store.files import Store

METHOD = """
import importlib, importlib.util, json, runpy, subprocess, sys
from functools import cache
from pathlib import Path

import numpy as np
from featsift import Ranking, Selector

HERE = Path(__file__).parent
{top}


class Mine(Selector):
    def __init__(self, k=1, *, path="", task="auto"):
        super().__init__(k, task=task)
        self.path = path

    def _rank(self, X, y):
        return Ranking.by_score(np.arange(X.shape[1]) == {best})
"""
# How a method comes by the number of its best feature: code at import, code in the fit, and the file to edit.
WAYS = {
    "package": ("import pkg.sub", "pkg.BEST", "pkg/__init__.py"),
    "import_module": ("", "importlib.import_module('hel' + 'per').BEST", "helper.py"),
    "by path": ("", "runpy.run_path(str(HERE / ('hel' + 'per.py')))['BEST']", "helper.py"),
    "on the path": ("import outsider", "outsider.BEST", "../outside/outsider.py"),
    "own path": ("sys.path.append(str(HERE / 'pkg'))\nimport sub", "sub.BEST", "pkg/sub.py"),
    "file": ("", "json.loads((HERE / ('be' + 'st.json')).read_text())", "best.json"),
    "file at import": ("BEST = json.loads((HERE / ('be' + 'st.json')).read_text())", "BEST", "best.json"),
    "parameter": ("", "np.loadtxt(self.path)", "../outside/best.txt"),
    "program": ("", "int(subprocess.check_output(['cat', HERE / ('be' + 'st.json')]))", "best.json"),
}
RUN = ("method=mine", "dataset=breast_cancer", "k=1", "evaluator=knn")


@pytest.fixture
def lab(user_folder, monkeypatch):
    for name in {name for *_, name in WAYS.values()}:
        (path := user_folder / name).parent.mkdir(exist_ok=True)
        path.write_text("BEST = 3" if name.endswith(".py") else "3")
    monkeypatch.syspath_prepend(str(user_folder.with_name("outside")))

    def write(top, best):
        (user_folder / "mine.py").write_text(METHOD.format(top=top, best=best))

    return write


@pytest.fixture
def command(run, capsys, restart):
    """What a fresh command computes."""

    def do(*arguments):
        restart()
        assert run(*RUN, *arguments) == 0
        return capsys.readouterr().err.split("To compute: ")[1].splitlines()[0]

    return do


def selected():
    return sorted(load_results()["selected"])


@pytest.mark.parametrize("way", WAYS)
def test_an_edit_is_noticed_however_the_method_reaches_the_file(way, lab, command, user_folder, edit):
    top, best, name = WAYS[way]
    lab(top, best)
    given = [f"method.path='{user_folder / name}'"] if way == "parameter" else []
    assert command(*given) == "1 selection, 1 evaluation."
    assert command(*given) == "nothing."
    edit(name, "3", "5")
    assert command(*given) == "1 selection, 1 evaluation."
    assert selected() == [(3,), (5,)] and load_results()["code"].nunique() == 2
    edit(name, "5", "3")
    assert command(*given) == "nothing."


def test_a_fresh_worker_notes_the_users_files_and_no_others(lab, user_folder, home):
    lab(*WAYS["import_module"][:2])
    assert main(["run", "--no-tracking", "--jobs=1", f"--config-dir={user_folder}", *RUN]) == 0
    note = (store := Store(home)).meta("dependencies", *store.keys("dependencies"))
    assert note["dependencies"].keys() == {"module:mine", "module:helper"}


def test_a_file_that_a_compiled_library_opens(lab, command, user_folder):
    lab("import h5py", "h5py.File(HERE / 'best.h5')['best'][()]")
    for best in (3, 5):
        with h5py.File(user_folder / "best.h5", "w") as file:
            file["best"] = best
        assert command() != "nothing."
    assert selected() == [(3,), (5,)]


def test_a_file_that_appears_in_a_listed_folder(lab, command, user_folder):
    lab("", "len(list((HERE / 'pkg').glob('*.py')))")
    command()
    (user_folder / "pkg/more.py").touch()
    command()
    assert selected() == [(2,), (3,)]


def test_a_comment_and_the_methods_own_output_change_nothing(lab, command, edit):
    lab("(HERE / 'log.txt').open('a').write('imported')", "importlib.import_module('helper').BEST")
    command()
    edit("helper.py", "BEST = 3", "BEST = 3  # the best")
    assert command() == "nothing."


def test_a_helper_that_another_method_loaded_first_counts_for_both(lab, command, user_folder, edit):
    (user_folder / "shared.py").write_text(METHOD.format(top=WAYS["file at import"][0], best="BEST"))
    lab("", "importlib.import_module('shared').BEST")
    (user_folder / "method/other.yaml").write_text("_target_: shared.Mine")
    command("method=other,mine,fisher")
    edit("best.json", "3", "5")
    assert command("method=other,mine,fisher") == "2 selections, 2 evaluations."


def test_a_copy_of_the_folder_reads_its_own_files(lab, command, user_folder, restart):
    lab(*WAYS["file"][:2])
    command()
    copy = shutil.copytree(user_folder, user_folder.with_name("copy"))
    (copy / "best.json").write_text("5")
    sys.path[:] = [each for each in sys.path if not each.startswith(str(user_folder))]
    restart(forget_folders=True)
    assert main(["run", "--no-tracking", "--jobs=1", f"--config-dir={copy}", *RUN]) == 0
    assert selected() == [(3,), (5,)]


def test_seeds_from_before_and_after_an_edit_are_not_averaged(lab, command, edit, capsys):
    lab(*WAYS["file"][:2])
    command("seed=0,1,2")
    edit("best.json", "3", "5")
    command("seed=0")
    assert main(["report"]) == 0
    out, err = capsys.readouterr()
    assert "over 1 split" in out and "3 evaluations from an earlier version of the method mine" in err


def test_a_file_that_is_edited_between_two_jobs_fails_the_second(lab, run, edit, monkeypatch, capsys):
    lab(*WAYS["file"][:2])
    write = Store.write

    def write_then_edit(store, kind, *item):
        write(store, kind, *item)
        if kind == "selection":
            edit("best.json", "3", "5")  # which also starts a fresh worker

    monkeypatch.setattr(Store, "write", write_then_edit)
    assert run(*RUN, "seed=0,1") == 1
    assert "best.json has been edited since the work began" in capsys.readouterr().err
    assert selected() == [(3,)]


def test_stores_whose_methods_read_other_files_are_not_mixed(lab, command, edit, tmp_path, monkeypatch):
    lab(*WAYS["file"][:2])
    with monkeypatch.context() as patch:
        patch.setenv("FEATSIFT_HOME", str(tmp_path / "other"))
        command("seed=1")
    edit("best.json", "3", "5")
    command("seed=0")
    assert main(["sync", str(tmp_path / "other"), "--no-tracking"]) == 0
    assert selected() == [(5,)] and command("seed=0") == "nothing."


def test_an_evaluators_file(command, user_folder, edit):
    (user_folder / "evaluator").mkdir()
    (user_folder / "evaluator/constant.yaml").write_text("classification: constant.Constant")
    (user_folder / "answer").write_text("0")
    (user_folder / "constant.py").write_text(
        "import numpy as np\nfrom sklearn.dummy import DummyClassifier\n"
        "class Constant(DummyClassifier):\n    def predict(self, X):\n"
        "        return np.full(len(X), int(open(__file__.replace('constant.py', 'answer')).read()))\n"
    )
    command("evaluator=constant")
    first = load_results()["test"].item()
    edit("answer", "0", "1")
    assert command("evaluator=constant") == "1 evaluation."
    assert load_results()["test"].item() == pytest.approx(100 - first)


def test_rerun_replaces_what_later_commands_use(lab, command, monkeypatch, capsys):
    lab("import os", "int(os.environ['BEST'])")
    monkeypatch.setenv("BEST", "3")
    command("method=mine,fisher")
    monkeypatch.setenv("BEST", "5")
    assert command() == "nothing."
    assert command("--rerun") == "1 selection, 1 evaluation."
    assert command("method=mine,fisher") == "nothing."
    assert main(["report", "--methods=mine"]) == 0
    (latest,) = (row.test for row in load_results().itertuples() if row.selected == (5,))
    assert f"{latest:.1f}" in capsys.readouterr().out
    assert command("method=fisher", "--rerun") == "1 selection, 1 evaluation."
