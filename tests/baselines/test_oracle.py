"""The classical methods against the outputs of the original scikit-feature."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits

from featsift.baselines import CMIM, ICAP, JMI, MIM, RFS, Fisher

FIXTURES = Path(__file__).with_name("fixtures")
INPUTS = {
    "digits": (load_digits, np.s_[:], np.s_[:]),
    "digits_300": (load_digits, np.s_[:300], np.s_[:]),
    "breast_cancer": (load_breast_cancer, np.s_[:], np.s_[:]),
    "pcmac_300cols": ("PCMAC", np.s_[:], np.s_[:300]),
    "pcmac_300cols_every8th_row": ("PCMAC", np.s_[::8], np.s_[:300]),
    "prostate_400cols": ("Prostate-GE", np.s_[:], np.s_[:400]),
}


@pytest.fixture
def oracle():
    def case(name, method):
        cases = json.loads((FIXTURES / "scikit-feature.json").read_text())["cases"]
        found = next(each for each in cases if each["name"] == name)
        source, samples, features = INPUTS[name]
        if callable(source):
            X, y = source(return_X_y=True)
        else:
            content = np.load(FIXTURES / f"{source}.npz")
            X, y = content["X"], content["y"]
        X, y = X[samples, features], y[samples]
        assert hashlib.sha256(X.astype("<f8").tobytes()).hexdigest() == found["X_sha256"]
        return X, y, found["results"][method]

    return case


def assert_same_order(selector, expected):
    untied = 20 if expected.get("order_is_lowest_index") else expected["untied_prefix"]
    assert selector.order_[:untied].tolist() == expected["order"][:untied]
    return untied


@pytest.mark.parametrize("name", INPUTS)
def test_fisher(oracle, name):
    X, y, expected = oracle(name, "fisher_score")
    selector = Fisher(k=20).fit(X, y)
    assert_same_order(selector, expected)
    np.testing.assert_allclose(selector.scores_, expected["all_scores"], rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("name", ["digits", "digits_300", "breast_cancer", "pcmac_300cols"])
@pytest.mark.parametrize("method", [CMIM, ICAP, JMI, MIM])
def test_information_filters(oracle, name, method):
    X, y, expected = oracle(name, method.__name__)
    selector = method(k=20, bins=None).fit(X, y)
    untied = assert_same_order(selector, expected)
    criteria = selector.scores_[selector.order_] if method is MIM else selector.criterion_
    checked = max(untied, 1)
    np.testing.assert_allclose(criteria[:checked], expected["scores"][:checked], atol=1e-9)


@pytest.mark.parametrize(
    ("name", "variant"),
    [
        (name, "RFS")
        for name in ["digits_300", "breast_cancer", "pcmac_300cols_every8th_row", "prostate_400cols"]
    ]
    + [(name, "RFS_pm1") for name in ["digits_300", "prostate_400cols"]],
)
def test_rfs(oracle, name, variant):
    X, y, expected = oracle(name, variant)
    selector = RFS(k=20, coding="01" if variant == "RFS" else "pm1").fit(X, y)
    assert_same_order(selector, expected)
    np.testing.assert_allclose(selector.scores_[expected["order"]], expected["scores"], atol=1e-6)
    assert selector.objective_ == pytest.approx(expected["objective"])
