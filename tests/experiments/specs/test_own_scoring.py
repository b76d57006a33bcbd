"""A user's own metric and evaluator, as YAML files."""

import re
import shlex
from pathlib import Path

import pytest
from sklearn.metrics import matthews_corrcoef

from featsift.experiments.cli import main
from featsift.experiments.store.files import Store

PAGE = (Path(__file__).parents[3] / "docs/comparing.md").read_text(encoding="utf-8")


def test_the_documented_files(run, home, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, content in re.findall(r"`(lab/\S+)`:\n\n```yaml\n(.*?)```", PAGE, re.DOTALL):
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text(content)
    assert main([*shlex.split(re.search(r"featsift (run .*mcc)", PAGE)[1]), "k=5", "--no-tracking"]) == 0
    store = Store(home)
    truth = store.arrays("selection", *store.keys("selection"))["test_truth"]
    expected = matthews_corrcoef(truth, store.arrays("evaluation", *store.keys("evaluation"))["test"])
    assert f"{expected:.2f}" in capsys.readouterr().out
    assert main(["report", "--config-dir=lab", "--metric=mcc"]) == 0
    assert re.search(rf"test MCC of logistic.*{expected:.3f}", capsys.readouterr().out, re.DOTALL)


def test_an_evaluator_may_be_built_from_others(run, user_folder):
    (user_folder / "evaluator").mkdir()
    (user_folder / "evaluator/each.yaml").write_text(
        "_target_: sklearn.multiclass.OneVsRestClassifier\n"
        "settings: {estimator: {_target_: sklearn.tree.ExtraTreeClassifier}}"
    )
    assert run("method=fisher", "evaluator=each", "k=5") == 0


@pytest.mark.parametrize(
    ("group", "config", "message"),
    [
        ("metric", "_target_: sklearn.metrics.f1_score", "and a task"),
        ("metric", "{_target_: sklearn.metrics.f2, task: classification}", "Cannot import"),
        ("metric", "{_target_: sklearn.metrics.f1_score, task: regression}", "must take y_true and y_pred"),
        ("metric", "{_target_: sklearn.metrics.f1_score, task: classification, averge: macro}", "averge"),
        ("metric", "{_target_: sklearn.metrics.confusion_matrix, task: classification}", "give a number"),
        ("metric", "{_target_: sklearn.metrics.r2_score, task: regression}", "no dataset here has that task"),
        ("evaluator", "_target_: sklearn.linear_model.Ridge", "no predictor for classification"),
        ("evaluator", "_target_: sklearn.preprocessing.StandardScaler", "not a scikit-learn predictor"),
        ("evaluator", "_target_: sklearn.multiclass.OneVsRestClassifier", "missing 1 required"),
        ("evaluator", "{_target_: sklearn.svm.SVC, settings: {C: -1}}", "'C' parameter"),
        ("evaluator", "{_target_: sklearn.svm.SVC, settings: {kernal: rbf}}", "kernal"),
    ],
)
def test_a_dry_run_finds_a_fault(group, config, message, run, user_folder, capsys):
    (user_folder / group).mkdir()
    (user_folder / group / "faulty.yaml").write_text(config)
    assert run("method=fisher", f"{group}=faulty", "--dry-run") == 2
    assert message in capsys.readouterr().err
