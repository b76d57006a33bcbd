"""Start a command again and again, and send it SIGKILL at a random moment each time.

Each life is a fork of this process, which saves the seconds of importing. It prints how many were killed, and
when each stage was first seen in the store.
"""

import json
import os
import random
import signal
import sys
import time
from importlib import import_module
from pathlib import Path

from featsift.experiments.cli import main

HOME = Path(os.environ["FEATSIFT_HOME"])


def stages():
    paths = (path for kind in ("selection", "evaluation") for path in HOME.glob(f"store/{kind}/*/*.npz"))
    return {str(path): path.stat().st_mtime_ns for path in paths}


def wait_until(condition, child):
    while not condition() and not os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        time.sleep(0.002)


if __name__ == "__main__":
    for module in ("featsift.experiments.cli._run", "mlflow.store.tracking.sqlalchemy_store"):
        import_module(module)
    rng, seen, killed = random.Random(0), {}, 0
    for life in range(20):
        count = len(stages())
        if not (child := os.fork()):
            os.setsid()
            os.dup2(2, 1)
            os._exit(main(sys.argv[1:]))
        if life % 5 == 0:  # while it plans, or starts its workers
            time.sleep(rng.uniform(0.05, 0.6))
        elif life == 1:  # while MLflow's database is being made
            wait_until(lambda: any(HOME.glob("*-journal")), child)
            time.sleep(rng.uniform(0, 0.1))
        else:
            wait_until(lambda: len(stages()) > count, child)  # noqa: B023
            time.sleep(rng.uniform(0, 0.15))
        (os.killpg if life % 2 else os.kill)(child, signal.SIGKILL)  # with its workers, or alone
        killed += os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        seen = stages() | seen
    print(json.dumps({"killed": killed, "seen": seen}))
