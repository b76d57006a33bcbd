import numpy as np
import pytest
from scipy.special import softmax
from sklearn.datasets import load_digits
from sklearn.preprocessing import minmax_scale

from featsift import GFS
from featsift.attention.fast_engine import FastEngine


def small(**changes):
    return GFS(**({"k": 2, "pretrain_steps": 20, "steps": 20, "random_state": 0} | changes))


@pytest.fixture
def few_labels():
    """Features 1 and 4 tell the class of the first 60 samples. Feature 6 is constant."""
    X = np.random.default_rng(0).standard_normal((300, 7)) * [1, 10, 100, 1, 10, 100, 0] + 5
    return X, np.where(np.arange(300) < 60, X[:, 1] + X[:, 4] > 10, np.nan)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"encoder": "igrm"},
        {"encoder": None},
        {"depth": 1, "head": (64, 64)},
        {"engine": "torch"},
    ],
    ids=str,
)
def test_every_variant_finds_the_signal_from_few_labels(changes, few_labels):
    selector = small(**({"pretrain_steps": 300, "batch_rows": 32, "steps": 500} | changes)).fit(*few_labels)
    assert set(selector.order_[:2]) == {1, 4} and selector.order_[-1] == 6
    assert selector.scores_.sum() == pytest.approx(1)


def test_egcn_reconstructs_what_features_share_and_finds_it(few_labels):
    """With no self-loop, it loses much of a feature that is like no other."""
    X = few_labels[0]
    X[:, 4] = X[:, 1] + 0.2 * X[:, 4]
    y = np.where(np.arange(300) < 60, X[:, 1] > 5, np.nan)
    selector = small(encoder="egcn", pretrain_steps=600, batch_rows=32, steps=500).fit(X, y)
    assert np.corrcoef(selector.reconstruct(X)[:, 1], X[:, 1])[0, 1] > 0.7 and selector.order_[0] in (1, 4)


def test_without_batch_attention_a_step_has_one_sample_and_the_samples_attention_is_averaged(
    few_labels, monkeypatch
):
    engines, step = [], FastEngine.step
    monkeypatch.setattr(
        FastEngine, "step", lambda self, X, y: engines.append((self, len(X))) or step(self, X, y)
    )
    (X, y), selector = few_labels, small(attention="row", encoder=None, steps=3000).fit(*few_labels)
    ((engine, samples),) = set(engines)
    logits = engine.logits(minmax_scale(X)[~np.isnan(y), :6])
    np.testing.assert_allclose(selector.scores_[:6], softmax(logits, axis=1).mean(axis=0), atol=1e-5)
    assert samples == 1 and selector.order_[0] in (1, 4)


def test_the_reconstructed_table_is_in_the_users_units_and_beats_feature_means():
    X, y = load_digits(return_X_y=True)
    X = 1000 + X[:600]
    selector = small(pretrain_steps=400, batch_rows=32).fit(X, y[:600])
    reconstructed = selector.reconstruct(X)
    assert ((reconstructed - X) ** 2).mean() < 0.6 * X.var(axis=0).mean()
    assert (reconstructed != X)[:, X.std(axis=0) > 0].all() and (reconstructed[:, 0] == 1000).all()
    assert selector.pretraining_["validation_rmse"].shape == (4,)


def test_samples_inform_each_other_but_their_order_does_not_matter(few_labels):
    X, y = few_labels
    selector, changed, order = small().fit(X, y), X.copy(), np.random.default_rng(0).permutation(300)
    changed[7] += 1000
    assert (selector.reconstruct(changed)[0] != selector.reconstruct(X)[0]).any()
    np.testing.assert_allclose(selector.reconstruct(X[order]), selector.reconstruct(X)[order], atol=1e-3)


def test_the_attention_reads_the_reconstructed_labelled_samples(few_labels, monkeypatch):
    (X, y), seen, attend = few_labels, [], GFS._attend
    monkeypatch.setattr(GFS, "_attend", lambda self, X, y: seen.append(X) or attend(self, X, y))
    reconstructed = small().fit(X, y).reconstruct(X)[:60, :6]
    np.testing.assert_allclose(
        seen[0], (reconstructed - X.min(axis=0)[:6]) / np.ptp(X, axis=0)[:6], atol=1e-5
    )


def test_one_pretraining_serves_other_labels_and_other_samples(few_labels):
    X, y = few_labels
    readouts = small().pretrain(X)
    np.testing.assert_array_equal(small().fit_from(X, y, readouts).scores_, small().fit(X, y).scores_)
    assert small(k=3, steps=5, head=(8,), attention="row").pretraining_spec() == small().pretraining_spec()
    assert small().fit_from(X[:100], X[:100, 0], readouts).task_ == "regression"
    with pytest.raises(ValueError, match="X has 6 features, but the pretraining had 7"):
        small().fit_from(X[:, :6], y, readouts)


def test_the_released_ablation_sorts_one_sample_whatever_the_labels(few_labels):
    X, y = few_labels
    first, second = (small(attention="released", encoder=None).fit(X, each) for each in (y, y * X[:, 0]))
    np.testing.assert_array_equal(first.scores_, second.scores_)
    scaled = (X[:60, :6] - X.min(axis=0)[:6]) / np.ptp(X, axis=0)[:6]
    assert np.isclose(scaled, first.scores_[:6]).all(axis=1).any()


@pytest.mark.parametrize(("label", "cause"), [(np.nan, "no labelled sample"), (1, "only 1 class")])
def test_useless_labels_are_refused_before_any_pretraining(label, cause, few_labels, monkeypatch):
    monkeypatch.setattr(GFS, "_pretrain", None)
    with pytest.raises(ValueError, match=cause):
        small().fit(few_labels[0], [label] * 10 + [None] * 290)


def test_divergence_and_a_wrong_device_say_what_to_change(few_labels):
    with pytest.raises(FloatingPointError, match="Lower pretrain_rate"):
        small(encoder="egcn", pretrain_rate=1e12).fit(*few_labels)
    with pytest.raises(ValueError, match="needs engine='torch'"):
        small(device="cuda").fit(*few_labels)
