import warnings

import numpy as np
import pytest
import torch

from featsift import GFS, GradEnFS, log_metric
from featsift.baselines import AEFS, ASFS, FIR, QS, SEFS, STG, LassoNet, SANs
from featsift.curves import MOST_CURVES, MOST_POINTS, is_due, recording


def test_outside_the_harness_nothing_is_even_looked_at():
    assert log_metric("loss", object(), step="none") is None and not is_due(1, 10)


def test_tensors_scalars_and_nan_are_taken():
    values = [torch.ones(1, requires_grad=True) * 2, np.float32(0.5), np.array([3]), 4, float("nan")]
    with recording() as curves, warnings.catch_warnings(action="error"):
        for value in values:
            log_metric("loss", value)
        log_metric("rate", 1, step=torch.tensor(7))
        with pytest.raises(TypeError, match="one number for 'loss'"):
            log_metric("loss", torch.ones(3))
    np.testing.assert_equal(curves["loss"].points, list(enumerate([2, 0.5, 3, 4, np.nan])))
    assert curves["rate"].points == [(7, 1)]


@pytest.mark.parametrize("length", [1, MOST_POINTS, MOST_POINTS + 1, 2 * MOST_POINTS + 1, 12345])
def test_a_long_curve_is_thinned_evenly_and_keeps_its_ends(length):
    with recording() as curves:
        for step in range(length):
            log_metric("loss", -step, step)
    steps, values = np.array(curves["loss"].points).T
    assert (steps[0], steps[-1]) == (0, length - 1) and (values == -steps).all()
    assert len(steps) == length if length <= MOST_POINTS else MOST_POINTS // 2 < len(steps) <= MOST_POINTS
    assert len(set(np.diff(steps[:-1]))) <= 1


def test_a_repeated_step_is_replaced_and_a_second_fit_starts_afresh():
    with recording() as curves:
        for value, step in enumerate([1, 2, 3, 1, 2, 2]):
            log_metric("loss", value, step)
        with pytest.warns(UserWarning, match="only the first"):
            for number in range(MOST_CURVES):
                log_metric(f"gate {number}", 0)
    assert curves["loss"].points == [(1, 3), (2, 5)] and len(curves) == MOST_CURVES


@pytest.mark.parametrize(
    ("selector", "names"),
    [
        (GradEnFS(hidden=[8], epochs=3), ["train_loss"]),
        (QS(hidden=[8], epochs=3), ["train_loss"]),
        (
            GFS(pretrain_steps=4, validate_every=2, steps=3),
            ["pretrain_loss", "pretrain_validation_rmse", "train_loss"],
        ),
        (STG(hidden=[8], epochs=3), ["train_loss"]),
        (LassoNet(hidden=[8], dense_epochs=2, stage_epochs=1, multiplier=2), ["validation_loss"]),
        (SANs(epochs=3), ["train_loss"]),
        (SEFS(pretrain_steps=3, steps=3), ["pretrain_loss", "train_loss"]),
        (ASFS(pretrain_steps=3, steps=3), ["pretrain_loss", "train_loss"]),
        (FIR(random_steps=20, guided_steps=200), ["train_loss", "validation_loss"]),
        (AEFS(iterations=3), ["train_loss"]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_every_network_logs_its_loss_and_gives_the_same_scores(selector, names, xor):
    X, y = xor[0][:60, :5], xor[1][:60]
    unrecorded = selector.set_params(k=2, random_state=0).fit(X, y).scores_.copy()
    with recording() as curves:
        assert selector.fit(X, y).scores_.tobytes() == unrecorded.tobytes()
    assert sorted(curves) == names
    for curve in curves.values():
        assert len(curve.points) > 1 and all(0 < value < np.inf for _, value in curve.points)
