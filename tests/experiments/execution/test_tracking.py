"""What MLflow holds of a study. Jobs run in a thread, and every home starts from one empty database."""

import json
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import numpy as np
import psutil
import pytest
import yaml
from mlflow import MlflowClient
from sklearn.datasets import load_breast_cancer

from featsift import load_results
from featsift.experiments.cli import main
from featsift.experiments.execution.tracking import Tracker, attach_report, tracker, tracking_uri
from featsift.experiments.execution.tracking.connection import Connection
from featsift.experiments.execution.tracking.views import VIEW_TAG

STAGED = """
import logging

from featsift import Ranking, StagedSelector, log_metric


class Staged(StagedSelector):
    def __init__(self, k=1, *, source=None, password=None, task="auto"):
        super().__init__(k, task=task)
        self.source, self.password = source, password

    def training_spec(self):
        return {}

    def _train(self, X, y):
        logging.getLogger("staged").info("reading %s", self.source)
        for step, value in enumerate([X[0, 0], float("nan"), float("inf")]):
            log_metric("loss @ 1", value, step)
        return {"scores": X.var(axis=0)}

    def _read(self, readouts):
        return Ranking.by_score(readouts["scores"])
"""
SUMMARY = "featsift (summary)"


@pytest.fixture(scope="module")
def empty_database(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mlflow")
    Connection(folder, f"sqlite:///{folder}/mlflow.db").client  # noqa: B018
    return folder / "mlflow.db"


@pytest.fixture
def client(empty_database, home):
    home.mkdir()
    shutil.copy(empty_database, home)
    return MlflowClient(tracking_uri(home))


@pytest.fixture
def track(run, client, user_folder):
    (user_folder / "staged.py").write_text(STAGED)
    (user_folder / "method/staged.yaml").write_text("name: staged\n_target_: staged.Staged\n")
    start = ["run", "-m", "--jobs=1", f"--config-dir={user_folder}", "dataset=breast_cancer", "k=[2,4]"]
    return lambda *arguments: main([*start, *arguments])


@pytest.fixture
def runs(client):
    def by_name(name="featsift", in_view=False):
        """``in_view`` filters and sorts them as the printed link does."""
        experiment = client.get_experiment_by_name(name)
        view = json.loads(json.loads(experiment.tags[VIEW_TAG])["state"]) if in_view else {}
        order = [view["orderByKey"]] if "orderByKey" in view else None
        found = client.search_runs([experiment.experiment_id], view.get("searchFilter", ""), order_by=order)
        assert len({each.info.run_name for each in found}) == len(found)
        assert "RUNNING" not in {each.info.status for each in found}
        return {each.info.run_name: each for each in found}

    return by_name


def history(client, run, name):
    return sorted((each.step, each.value) for each in client.get_metric_history(run.info.run_id, name))


def artifacts(run):
    return {path.name: path for path in Path(url2pathname(urlparse(run.info.artifact_uri).path)).glob("*")}


def test_a_new_database_is_closed_before_it_is_renamed(empty_database):
    """Windows would refuse otherwise. Only the connection that was made after the renaming may be open."""
    assert [each.path for each in psutil.Process().open_files()].count(str(empty_database)) <= 1


def test_summaries_follow_the_seeds_and_average_no_two_settings(track, run, runs, client, home):
    assert track("method=cmim", "method.bins=2,5", "seed=0,1") == track("method=all_features") == 0
    untouched = runs(SUMMARY)["cmim bins=2 on breast_cancer"].info.run_id
    assert run("method=cmim", "dataset=breast_cancer", "k=[2,4]", "seed=2") == main(["sync"]) == 0
    summaries, scores = runs(SUMMARY, in_view=True), load_results().fillna({"method.bins": 5})
    assert summaries["cmim bins=2 on breast_cancer"].info.run_id == untouched and len(runs()) == 6

    means, of_all = {}, summaries.pop("all_features on breast_cancer").data.tags
    assert (of_all["rank"], of_all["K 2 svm accuracy"]) == (
        "",
        f"{scores.query('k == 30')['test'].item():.2f}",
    )
    for bins, splits in ((2, "2"), (5, "3")):
        rows = scores[(scores["method"] == "cmim") & (scores["method.bins"] == bins)]
        by_k = rows.drop_duplicates(["seed", "k"]).groupby("k")["test"]
        summary = summaries[name := f"cmim bins={bins} on breast_cancer"]
        for statistic in ("mean", "std"):
            expected = list(by_k.agg(statistic).items())
            np.testing.assert_allclose(history(client, summary, f"svm_test_accuracy_{statistic}"), expected)
        assert summary.data.tags["K 4 svm accuracy"] == f"{by_k.mean()[4]:.2f} ± {by_k.std()[4]:.2f}"
        assert (summary.data.tags["splits"], summary.data.params["method.bins"]) == (splits, str(bins))
        assert set(summary.data.tags["features"].split(", ")) < set(load_breast_cancer().feature_names)
        means[name] = by_k.mean()[4]
    assert list(summaries) == sorted(means, key=means.get, reverse=True)
    assert [each.data.tags["rank"] for each in summaries.values()] == [f"{n} at K=4" for n in (1, 2)]

    for name, column in (("featsift", "metrics.`svm_test_accuracy`"), (SUMMARY, "tags.`K 2 svm accuracy`")):
        experiment = client.get_experiment_by_name(name)
        assert column in json.loads(json.loads(experiment.tags[VIEW_TAG])["state"])["selectedColumns"]
        page = Tracker(home).pages()["featsift"]["summary" if name == SUMMARY else "runs"]
        assert f"/{experiment.experiment_id}/" in page and "viewStateShareKey" in page


def test_the_lowest_error_ranks_first_and_a_finished_command_reads_no_study(track, runs, monkeypatch):
    command = ("method=lasso,random", "dataset=diabetes")
    assert track(*command) == 0
    errors = [each.data.metrics["svm_test_mae_mean"] for each in runs(SUMMARY, in_view=True).values()]
    assert errors[0] < errors[1]
    monkeypatch.delattr("mlflow.MlflowClient")
    monkeypatch.delattr(tracker, "read_manifests")
    assert track(*command) == 0


@pytest.mark.parametrize("later", [False, True])
def test_a_run_says_where_it_came_from_and_holds_no_secret(track, runs, client, home, user_folder, later):
    git = ["git", "-C", user_folder, "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start", "--no-gpg-sign"]):
        subprocess.run([*git, *words], check=True)
    secrets = ["method.source='db://me:hunter2@host/x'", "method.password=hunter2"]
    if later:
        (user_folder / "method/staged.yaml").write_text("_target_: staged.Staged\n")
        assert track("method=staged", "seed=0,1", *secrets, "--no-tracking") == main(["sync"]) == 0
    else:
        assert track("method=staged", "seed=0,1", *secrets) == 0

    first, second = (each for _, each in sorted(runs().items()))
    tags, files = first.data.tags, {name: path.read_text() for name, path in artifacts(first).items()}
    assert tags["command"].startswith("featsift run -m") and "db://host/x" in tags["command"]
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert (tags["mlflow.source.git.commit"], tags["uncommitted_changes"]) == (commit, str(later))
    config = yaml.safe_load(files["config.yaml"])
    assert config["method"]["_target_"] == "staged.Staged" and (config["k"], config["seed"]) == ([2, 4], 0)
    assert "== training" in files["log.txt"] and "reading db://host/x" in files["log.txt"]
    names = load_breast_cancer().feature_names[list(load_results()["selected"][1])]
    assert tags["features"] == ", ".join(names) and f"\n1,{names[0]}," in files["features.csv"]

    curves = [history(client, each, "loss_1") for each in (first, second)]
    np.testing.assert_equal(curves[0][1:], [(1, np.nan), (2, np.nan)])
    (summary,) = runs(SUMMARY).values()
    assert history(client, summary, "loss_1_mean")[0][1] == (curves[0][0][1] + curves[1][0][1]) / 2
    for path in [home / "mlflow.db", *(home / "artifacts").rglob("*.*")]:
        assert b"hunter2" not in path.read_bytes(), path


def test_runs_of_earlier_code_leave_the_view_until_the_edit_is_undone(track, runs, edit):
    def shown():
        (run,), (summary,) = runs(in_view=True).values(), runs(SUMMARY).values()
        assert summary.data.metrics["svm_test_accuracy_mean"] == run.data.metrics["svm_test_accuracy"]
        assert run.info.run_name == "mine s0 breast_cancer"
        return run.info.run_id

    assert track("method=mine") == 0
    first = shown()
    edit("mine.py", "X.var", "-X.var")
    assert track("method=mine") == 0 and shown() != first
    earlier = runs()["(superseded) mine s0 breast_cancer"]
    assert (earlier.info.run_id, earlier.data.tags["version"]) == (first, "superseded")
    edit("mine.py", "-X.var", "X.var")
    assert track("method=mine") == 0 and shown() == first and len(runs()) == 2


def test_a_deleted_experiment_costs_no_other_logging(track, runs, client, capsys):
    assert track("method=fisher") == track("method=fisher", "seed=1") == 0
    for name in ("featsift", SUMMARY):
        client.delete_experiment(client.get_experiment_by_name(name).experiment_id)
    assert track("method=fisher", "study=other", "--no-tracking") == main(["sync"]) == 0
    assert "featsift sync --study featsift" in capsys.readouterr().err
    assert len(runs("other")) == len(runs("other (summary)")) == 1
    assert client.get_experiment_by_name("featsift").lifecycle_stage == "deleted"

    assert track("method=fisher") == 0  # which also restores the summary of the first seed alone
    assert len(runs()) == 2 and [each.data.tags["splits"] for each in runs(SUMMARY).values()] == ["2"]


def test_an_unwritable_artifact_store_costs_only_the_artifacts(track, runs, client, home, capsys):
    (home / "artifacts").write_text("a file, where a folder is needed")
    assert track("method=fisher", "seed=0,1") == 1
    assert "1 failed:\n- MLflow: Artifacts of the study featsift cannot" in capsys.readouterr().err
    assert [each.info.status for each in runs().values()] == ["FINISHED"] * 2 and len(runs(SUMMARY)) == 1
    assert main(["sync"]) == 1
    (home / "artifacts").unlink()
    assert main(["sync"]) == 0
    for each in runs().values():
        assert "features.csv" in artifacts(each) and len(history(client, each, "svm_test_accuracy")) == 2


def test_a_fault_in_one_study_leaves_no_run_open_and_the_others_logged(track, runs, client, monkeypatch):
    assert track("method=fisher", "study=a,b", "--no-tracking") == 0
    faults, log_batch = [OSError("planted fault")], MlflowClient.log_batch

    def failing_once(*arguments):
        if faults:
            raise faults.pop()
        return log_batch(*arguments)

    monkeypatch.setattr(MlflowClient, "log_batch", failing_once)
    assert main(["sync"]) == 1
    assert sorted(bool(each.data.metrics) for study in "ab" for each in runs(study).values()) == [False, True]
    assert main(["sync"]) == 0 and all(each.data.metrics for study in "ab" for each in runs(study).values())


def test_a_report_is_attached_once_and_needs_no_mlflow(track, runs, home, tmp_path, monkeypatch, capsys):
    assert track("method=fisher", "k=2") == 0
    (folder := tmp_path / "paper").mkdir()
    (folder / "private.tex").write_text("not the report's")
    assert main(["report", f"--out={folder}"]) == 0
    attached = artifacts(runs(SUMMARY)["report"])
    assert attached.keys() == {path.name for path in folder.iterdir()} - {"private.tex"}
    assert attached["report.html"].read_bytes() == (folder / "report.html").read_bytes()
    assert track("method=fisher", "k=2", "seed=1") == 0 and list(runs(SUMMARY, in_view=True))[-1] == "report"

    monkeypatch.delattr("mlflow.MlflowClient")
    (page := tmp_path / "report.html").write_text("<td>mine source=db://me:hunter2@host/x</td>")
    attach_report(home, "featsift", [page])
    assert "looks like a secret" in capsys.readouterr().err
    (home / "mlflow.db").unlink()
    attach_report(home, "featsift", list(attached.values()))
    assert "not attached" not in capsys.readouterr().err and not (home / "mlflow.db").exists()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}")
        assert main(["report"]) == 0
    err = capsys.readouterr().err
    assert "not attached to MLflow" in err and "does not answer" in err and "hunter2" not in err


def test_a_folder_is_no_mlflow_store(run, tmp_path, capsys):
    assert run("method=fisher", "k=2") == 0 and main(["sync", f"--to={tmp_path / 'mlruns'}"]) == 1
    assert "is a folder. Name a server or a database" in capsys.readouterr().err
