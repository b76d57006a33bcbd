"""Where compiled code is kept. A file in a cache folder's place makes it unwritable, for root too."""

import os
import subprocess
import sys

import pytest

MODULE = """
from featsift.compiled import compiled

@compiled
def double(value):
    return 2 * value

print(double(21), sum(double.stats.cache_hits.values()))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache folder is set the Linux way")
@pytest.mark.parametrize(("blocked", "hits"), [(["__pycache__"], 1), (["__pycache__", "user"], 0)])
def test_a_read_only_installation_caches_elsewhere_or_not_at_all(tmp_path, blocked, hits):
    (tmp_path / "kernel.py").write_text(MODULE)
    for name in blocked:
        (tmp_path / name).touch()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA")}
    environment["XDG_CACHE_HOME"] = str(tmp_path / "user")
    printed = [
        subprocess.check_output([sys.executable, tmp_path / "kernel.py"], env=environment, text=True).split()
        for _ in range(2)
    ]
    assert printed == [["42", "0"], ["42", str(hits)]]
