import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_digits
from sklearn.preprocessing import scale

from featsift import GradEnFS
from featsift.baselines import QS, STG
from featsift.sparse.predictor import SETClassifier, SETRegressor


@pytest.mark.parametrize(
    ("kind", "params"),
    [(GradEnFS, {"update": "batch"}), (GradEnFS, {"update": "epoch", "beta": 0.5}), (QS, {}), (STG, {})],
)
@pytest.mark.parametrize("epoch", [1, 4, 6])
def test_a_snapshot_is_what_a_training_that_stops_there_gives(kind, params, epoch, xor):
    params = params | {"hidden": [32, 32], "random_state": 0}
    stopped = kind(epochs=epoch, **params).fit(*xor)
    snapshot = kind(epochs=6, at_epoch=epoch, **params).fit(*xor)
    np.testing.assert_allclose(snapshot.scores_, stopped.scores_, rtol=1e-6)


@pytest.mark.parametrize("kind", [GradEnFS, STG])
def test_snapshots_share_a_training_and_lie_within_it(kind):
    assert kind(at_epoch=1).training_spec() == kind(at_epoch=20).training_spec()
    with pytest.raises(ValueError, match="at_epoch"):
        kind(epochs=5, at_epoch=6).check_params()


def test_the_sparse_mlp_predicts_classes_whatever_samples_come_with_them():
    X, y = load_digits(return_X_y=True)
    X, names = scale(X), np.array(list("abcdefghij"))[y]
    model = SETClassifier(hidden=[100, 100], epochs=30, random_state=0).fit(X[::2], names[::2])
    assert model.score(X[1::2], names[1::2]) > 0.9
    assert [model.predict(X[[sample]])[0] for sample in range(20)] == list(model.predict(X)[:20])


def test_the_sparse_mlp_predicts_a_regression_target_in_its_own_unit():
    X, y = load_diabetes(return_X_y=True)
    model = SETRegressor(hidden=[100], epochs=60, random_state=0).fit(scale(X)[::2], y[::2])
    assert model.score(scale(X)[1::2], y[1::2]) > 0.3
