"""The evidence that docs/gradenfs.md gives about the paper's classical rows."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from featsift.baselines import CMIM, ICAP, RFS, Fisher


@pytest.mark.parametrize(
    ("selector", "published"),
    [
        (Fisher(20), 53.00),
        (CMIM(20, bins=None), 53.67),
        (ICAP(20, bins=None), 51.50),
        (RFS(20, coding="pm1"), 54.00),
    ],
    ids=["fisher", "cmim", "icap", "rfs"],
)
def test_mirrored_indices_give_the_published_madelon_cell(selector, published):
    content = np.load(Path(__file__).with_name("fixtures") / "madelon.npz")
    X, y = content["X"].astype(float), content["y"]
    train, test = scale(X[:2000])[:1800], scale(X[2000:])  # as the authors' loader does
    mirrored = 499 - selector.fit(train, y[:1800]).order_[:20]
    accuracy = SVC().fit(train[:, mirrored], y[:1800]).score(test[:, mirrored], y[2000:])
    assert round(100 * accuracy, 2) == published
