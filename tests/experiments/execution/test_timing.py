import time

from featsift.experiments.execution.timing import Stopwatch


def test_imports_and_compilation_are_left_out(tmp_path, monkeypatch):
    """The clock is a counter that the code itself advances."""
    import numba

    now = [0]
    monkeypatch.setattr(time, "process_time", lambda: now[0])
    monkeypatch.setattr(time, "advance", lambda seconds: now.append(now.pop() + seconds), raising=False)
    (tmp_path / "slow_outer.py").write_text("import time, slow_inner\ntime.advance(100)")
    (tmp_path / "slow_inner.py").write_text("import time\ntime.advance(100)")
    monkeypatch.syspath_prepend(tmp_path)

    def marker():
        pass

    @numba.extending.overload(marker)
    def while_compiling():
        time.advance(1000)
        return lambda: None

    with (stopwatch := Stopwatch()).running():
        time.advance(1)
        __import__("slow_outer")
        numba.njit(lambda: marker())()
        time.advance(2)
    assert now[0] > 1200 and stopwatch.seconds == 3
