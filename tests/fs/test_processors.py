"""The sparse engine gives the same bits on each processor with fused multiply-add.

Run as a script, this file prints a digest of the read-outs of several trainings.
"""

import hashlib
import json
import os
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from llvmlite.binding import get_host_cpu_features
from numpy._core._multiarray_umath import __cpu_dispatch__, __cpu_features__
from scipy import sparse

from featsift import GradEnFS

AVX2 = {"avx2", "fma", "bmi", "bmi2", "f16c", "lzcnt", "movbe"}
#: The instructions that the compiler may use for each target, beyond those that AVX2 implies.
TARGETS = {
    "haswell": AVX2,
    "znver3": AVX2 | {"adx", "sse4a"},
    "skylake-avx512": AVX2 | {"adx", "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"},
}


def digests():
    rng = np.random.default_rng(100)
    X = rng.standard_normal((250, 70)) * (rng.random((250, 70)) < np.geomspace(0.01, 1, 70))
    target = X[:, -1] + X[:, -2] * X[:, -3]
    truths = {"classification": target.argsort(kind="stable").argsort() // 10, "regression": target}
    tables, found = {"dense": X, "sparse": sparse.csr_array(X)}, {}
    for (update, batch_size), task, table in product([("epoch", 100), ("batch", 130)], truths, tables):
        selector = GradEnFS(
            update=update, hidden=[50, 40], epsilon=5, epochs=6, batch_size=batch_size, random_state=100
        )
        for name, values in selector.train(tables[table], truths[task]).items():
            found[f"{update} {task} {table} {name}"] = hashlib.sha256(values.tobytes()).hexdigest()
    return found


@pytest.fixture(scope="module")
def on_this_processor():
    return digests()


@pytest.mark.parametrize("target", TARGETS)
def test_another_processor_gives_the_same_bits(target, on_this_processor, tmp_path):
    features = get_host_cpu_features()
    if missing := sorted(name for name in TARGETS[target] if not features.get(name)):
        pytest.skip(f"this processor cannot run code for {target}: it lacks {', '.join(missing)}")
    settings = {"NUMBA_CPU_NAME": target, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    if target == "haswell":  # NumPy also falls back on its plainest loops
        settings["NPY_DISABLE_CPU_FEATURES"] = " ".join(filter(__cpu_features__.get, __cpu_dispatch__))
    run = subprocess.run(
        [sys.executable, __file__], env=os.environ | settings, capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) == on_this_processor


if __name__ == "__main__":
    print(json.dumps(digests()))
