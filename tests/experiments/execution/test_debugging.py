"""``--debug``, and the logs and curves that jobs leave in the store."""

import io
import os
import pdb
import sys
import threading

import pytest
import torch
from threadpoolctl import threadpool_limits

from featsift import compare
from featsift.experiments.cli import main
from featsift.experiments.store.files import Store
from featsift.experiments.store.logs import KEPT_BYTES, log_path, read_curves

TALKER = """
import logging
import os
import pdb
import sys
import threading
import warnings
from pathlib import Path

from threadpoolctl import threadpool_info

from featsift import Ranking, Selector, log_metric


class Talker(Selector):
    def __init__(self, k=1, *, act="talk", task="auto"):
        super().__init__(k, task=task)
        self.act = act

    def _rank(self, X, y):
        print(f"printed by {self.act}")
        os.write(2, b"written by a library\\n")
        warnings.warn("a warning")
        logging.getLogger("talker").info("some information")
        logging.getLogger("talker").debug("a detail")
        log_metric("loss", 2.5)
        log_metric("loss", float("nan"))
        if self.act == "look":
            threads = {each["num_threads"] for each in threadpool_info()}
            print(os.getpid(), threading.get_ident(), id(sys.stdin), id(sys.stdout), threads)
        if self.act == "flood":
            os.write(1, b"x" * 10**6 + b"the end\\n")
        if self.act == "stop":
            breakpoint()
            Path(__file__).with_name("weights.txt").read_text()
        if self.act == "trace":
            pdb.set_trace()
        if self.act == "raise":
            clue = 42
            raise RuntimeError("planted fault")
        if self.act == "die":
            os._exit(9)
        return Ranking.by_score(X.var(axis=0))
"""

pytestmark = pytest.mark.usefixtures("recwarn")  # the method warns on purpose


@pytest.fixture
def talk(user_folder):
    (user_folder / "talker.py").write_text(TALKER)
    (user_folder / "weights.txt").write_text("1")
    (user_folder / "method/talker.yaml").write_text("name: talker\n_target_: talker.Talker\n")
    start = ["run", "-m", "--jobs=1", "--no-tracking", f"--config-dir={user_folder}", "method=talker", "k=2"]
    return lambda *arguments: main([*start, "dataset=breast_cancer", *arguments])


@pytest.fixture
def type_in(monkeypatch):
    """Give the debugger some lines to read."""

    def give(*lines):
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join([*lines, ""])))
        # pytest replaces set_trace, and Pdb would take over Ctrl-C.
        debugger = pdb.Pdb(nosigint=True, mode="inline")
        monkeypatch.setattr(sys, "breakpointhook", lambda: debugger.set_trace(sys._getframe(1)))

    return give


def printed_logs(capture, *options):
    capture.readouterr()
    assert main(["logs", *options]) == 0
    return capture.readouterr().out


def test_a_worker_keeps_each_jobs_log_even_if_it_crashes(talk, home, capfd):
    assert talk("method.act=talk,flood,stop,trace,raise,die") == 1
    out, err = capfd.readouterr()
    assert "printed by talk" in err and "printed" not in out and "Its log is" in err
    stop, trace = err.partition("4 failed:")[2].strip().splitlines()[:2]
    assert (
        "breakpoint() in" in stop and "talker.py, line" in stop and "--debug" in stop and "--debug" in trace
    )

    everything, failed = printed_logs(capfd), printed_logs(capfd, "--failed", "--methods=talker")
    for line in ("written by a library", "UserWarning: a warning", "[talker][INFO] - some information"):
        assert everything.count(line) == 6 and failed.count(line) == 4
    assert "a detail" not in everything and "loss: from 2.5 at step 0 to nan at step 1" in failed
    assert "printed by die" in failed and "Its worker crashed" in failed and "planted fault" in failed
    assert "printed by flood" in everything and "xthe end" in everything and "is left out" in everything
    sizes = [path.stat().st_size for path in home.glob("store/log/*/*")]
    assert len(sizes) == 6 and max(sizes) < 2 * KEPT_BYTES + 100  # the evaluations said nothing


def test_debug_runs_here_on_one_library_thread(talk, capsys, monkeypatch):
    monkeypatch.setenv("FEATSIFT_LOG_LEVEL", "debug")
    before = torch.get_num_threads()
    with threadpool_limits(2):
        assert talk("--debug", "--launcher=slurm", "method.act=look") == 0
    expected = f"{os.getpid()} {threading.get_ident()} {id(sys.stdin)} {id(sys.stdout)} {{1}}"
    assert expected in capsys.readouterr().out and torch.get_num_threads() == before
    log = printed_logs(capsys)
    assert "[talker][DEBUG] - a detail" in log and "UserWarning: a warning" in log

    monkeypatch.setenv("FEATSIFT_LOG_LEVEL", "loud")
    assert talk("--debug") == 2 and "FEATSIFT_LOG_LEVEL" in capsys.readouterr().err


def test_debug_gives_the_results_of_a_worker(tmp_path, monkeypatch, stages):
    for debug in (True, False):
        monkeypatch.setenv("FEATSIFT_HOME", str(tmp_path / str(debug)))
        compare(["rfs"], ["diabetes", "breast_cancer"], k=2, seeds=1, jobs=1, tracking=False, debug=debug)
    assert stages(tmp_path / "True") == stages(tmp_path / "False") != {}


def test_what_the_debugger_reads_is_no_dependency(talk, type_in, home, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".pdbrc").write_text("alias twice p 2 * %1\n")
    (tmp_path / "notes.txt").write_text("from my notes")
    type_in("quit")
    assert talk("--debug", "method.act=stop") == 130 and not Store(home).keys("selection")
    type_in("list", "twice 21", "p Path('notes.txt').read_text(), os.listdir()", "continue")
    assert talk("--debug", "method.act=stop") == 0
    out = capsys.readouterr().out
    assert "42" in out and "from my notes" in out
    (key,) = Store(home).keys("dependencies")
    names = {os.path.basename(name) for name in Store(home).meta("dependencies", key)["dependencies"]}  # noqa: PTH119
    assert names == {"module:talker", "location:talker", "weights.txt"}


@pytest.mark.parametrize("on_terminal", [True, False])
def test_debug_stops_at_the_first_exception(talk, type_in, on_terminal, home, monkeypatch, capsys):
    type_in("p clue * 1000", "quit")
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: on_terminal)
    assert talk("--debug", "method.act=raise,talk") == 1
    out, err = capsys.readouterr()
    assert ("42000" in out) == on_terminal and "Traceback" in err and "RuntimeError: planted fault" in err
    assert not Store(home).keys("selection")


def test_logs_and_curves_travel_with_their_results(talk, run, home, tmp_path, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setenv("FEATSIFT_HOME", str(tmp_path / "cluster"))
        assert talk("method.act=talk,raise") == 1
    assert main(["sync", str(tmp_path / "cluster"), "--no-tracking"]) == 0
    (key,) = (store := Store(home)).keys("selection")
    assert read_curves(store, key)["loss"][0].tolist() == [0, 2.5]
    assert "planted fault" in printed_logs(capsys, "--failed")
    log = log_path(store, key).read_text()
    assert "some information" in log and talk("k=3") == 0 and log_path(store, key).read_text() == log
    assert main(["logs", "--methods=talk"]) == 2 and "Did you mean talker?" in capsys.readouterr().err
