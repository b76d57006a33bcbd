"""``featsift ui``."""

import os
import sys
from argparse import Namespace

from featsift.experiments.errors import UsageError
from featsift.experiments.execution.tracking import ENVIRONMENT, Tracker, tracking_uri
from featsift.experiments.home import home


def main(args: Namespace) -> int:
    uri = tracking_uri(home())
    if uri.startswith("http"):
        print("MLFLOW_TRACKING_URI names a server, which has its own UI: open that address in a browser.")
        return 0
    if not os.environ.get("MLFLOW_TRACKING_URI") and not (home() / "mlflow.db").exists():
        raise UsageError(
            f"There are no runs in {home()}. Make some with 'featsift run', or set FEATSIFT_HOME."
        )
    pages = (
        f"  {study}: http://127.0.0.1:{args.port}{page}" for study, page in Tracker(home()).pages().items()
    )
    print("Once MLflow has started, open a study. Ctrl-C stops it.", *pages, sep="\n", flush=True)
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", str(args.port)]
    command += [
        "--workers",
        "1",
        "--no-serve-artifacts",
        "--default-artifact-root",
        (home() / "artifacts").as_uri(),
    ]
    # The address goes by the environment, since it may hold a password. MLflow's background jobs are for
    # language models, and cost several processes.
    settings = {"MLFLOW_BACKEND_STORE_URI": uri, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    os.execve(sys.executable, command, ENVIRONMENT | dict(os.environ) | settings)
