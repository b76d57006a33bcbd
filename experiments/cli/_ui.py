"""``featsift ui``."""

import os
import sys
from argparse import Namespace

from featsift.experiments.errors import UsageError
from featsift.experiments.execution.progress import say
from featsift.experiments.execution.redaction import redact
from featsift.experiments.execution.tracking import ENVIRONMENT, Tracker, explain, is_server, tracking_uri
from featsift.experiments.home import home


def main(args: Namespace) -> int:
    uri = tracking_uri(home())
    if not os.environ.get("MLFLOW_TRACKING_URI") and not (home() / "mlflow.db").exists():
        raise UsageError(
            f"There are no runs in {home()}. Make some with 'featsift run', or set FEATSIFT_HOME."
        )
    try:
        studies = Tracker(home(), restore=False).pages()
    except Exception as fault:  # each kind of MLflow store has failures of its own
        say(f"MLflow cannot be opened: {explain(fault)}")
        return 1
    if is_server(uri):
        print("MLFLOW_TRACKING_URI names a server, which has its own UI.")
        _print_links(redact(uri).rstrip("/"), studies)
        return 0
    print("Once MLflow has started, open a link. Ctrl-C stops it.")
    _print_links(f"http://127.0.0.1:{args.port}", studies)
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", str(args.port)]
    command += ["--workers", "1", "--no-serve-artifacts"]
    command += ["--default-artifact-root", (home() / "artifacts").as_uri()]
    # The address goes by the environment, since it may hold a password. MLflow's background jobs are for
    # language models, and cost several processes.
    settings = {"MLFLOW_BACKEND_STORE_URI": uri, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    os.execve(sys.executable, command, ENVIRONMENT | dict(os.environ) | settings)


def _print_links(address: str, studies: dict[str, dict[str, str]]) -> None:
    for study, pages in studies.items():
        print(study, *(f"  {title:8}{address}{page}" for title, page in pages.items()), sep="\n")
    sys.stdout.flush()
