import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import load_digits
from sklearn.svm import SVC

from featsift import load_results
from featsift.experiments.specs.metrics import METRICS
from featsift.experiments.specs.svm import BlockSVC
from featsift.experiments.store.files import Store


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(10))
def test_the_rules_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    truth, said = rng.choice([0, 1, 3], 25), rng.integers(5, size=25)
    scores, values, guesses = rng.integers(4, size=(25, 5)), *rng.normal(size=(2, 25))
    areas = [metrics.roc_auc_score(truth == each, scores[:, each]) for each in set(truth)]
    precisions = [metrics.average_precision_score(truth == each, scores[:, each]) for each in set(truth)]
    of_rarer = (truth == 0, scores[:, 0]) if (truth == 0).sum() < 12.5 else (truth > 0, scores[:, 1])
    for name, arguments, expected in [
        ("balanced_accuracy", (truth, said), 100 * metrics.balanced_accuracy_score(truth, said)),
        ("macro_f1", (truth, said), 100 * metrics.f1_score(truth, said, average="macro")),
        ("auroc", (truth, scores), 100 * np.mean(areas)),
        ("average_precision", (truth, scores), 100 * np.mean(precisions)),
        (
            "average_precision",
            (1 * (truth > 0), scores[:, :2]),
            100 * metrics.average_precision_score(*of_rarer),
        ),
        ("rmse", (values, guesses), metrics.root_mean_squared_error(values, guesses)),
        ("r2", (values, guesses), metrics.r2_score(values, guesses)),
    ]:
        assert METRICS[name].rule(*arguments) == pytest.approx(expected)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_fast_svm_gives_scikit_learns_scores(classes):
    X, y = load_digits(n_class=classes, return_X_y=True)
    expected = SVC().fit(X[::2], y[::2]).decision_function(X[1::2])
    np.testing.assert_allclose(
        BlockSVC().fit(X[::2], y[::2]).predict_with_scores(X[1::2])[1], expected, atol=1e-9
    )


def test_another_metric_needs_no_fit(run, home, capsys):
    sweep = ("method=lasso", "dataset=breast_cancer,diabetes", "evaluator=svm,knn,set_mlp", "k=3")
    assert run(*sweep, "budget=quick") == 0
    capsys.readouterr()
    assert run(*sweep, "budget=quick", "metric=[auroc,rmse]") == 0
    out, err = capsys.readouterr()
    assert "To compute: nothing" in err and "test auroc of knn" in out and "test rmse of svm" in out

    store, areas = Store(home), []
    for key in store.keys("evaluation"):
        if "test_scores" in (said := store.arrays("evaluation", key)):
            truth = store.arrays("selection", store.meta("evaluation", key)["source"])["test_truth"]
            areas.append(100 * metrics.roc_auc_score(truth, said["test_scores"][:, 1]))
    found = load_results(metric="auroc")
    assert set(found["metric"]) == {"auroc", "mae"}
    assert sorted(found.query("metric == 'auroc'")["test"]) == pytest.approx(sorted(areas), abs=0.01)
    assert len(areas) == 3 and min(areas) > 90
