from itertools import combinations

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.svm import SVC

from featsift.experiments import statistics

# Demšar, JMLR 2006, Table 6: the AUC of four forms of C4.5. He ranks two printed as 0.975 apart.
AUC = (
    np.array(
        [
            [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
            [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
            [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946],
            [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
        ]
    ).T
    / 1000
)


def test_demsars_ranks_and_tests():
    ranks = statistics.mean_ranks(AUC)
    assert ranks == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    # His 9.28 has no correction for ties, of which there are three pairs and one of all four.
    assert statistics.friedman(AUC)[0] * (1 - (3 * 6 + 60) / (14 * 60)) == pytest.approx(9.28, abs=0.005)
    assert statistics.critical_difference(4, 14, 0.05) == pytest.approx(1.25, abs=0.005)
    assert statistics.critical_difference(4, 14, 0.10) == pytest.approx(1.12, abs=0.005)
    statistic, p = statistics.signed_ranks(AUC[:, 1] - AUC[:, 0])
    assert statistic == 12 and p < 0.05


@pytest.mark.parametrize(("methods", "q"), [(2, 1.960), (3, 2.343), (5, 2.728), (10, 3.164)])
def test_demsars_critical_values(methods, q):
    assert statistics.critical_difference(methods, 1, 0.05) / np.sqrt(
        methods * (methods + 1) / 6
    ) == pytest.approx(q, abs=1e-3)


def test_holm_steps_down_and_passes_over_what_was_not_tested():
    adjusted = statistics.holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6, 0.7]))
    np.testing.assert_allclose(adjusted, [0.12, np.nan, 0.05, 0.12, 1, 1])


def test_the_corrected_t_test_gives_the_figures_in_scikit_learns_manual():
    """Its "Statistical comparison of models using grid search" prints a one-sided p of 0.227."""
    X, y = make_moons(noise=0.352, random_state=1, n_samples=100)
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0)
    rbf, linear = (
        cross_val_score(SVC(kernel=each), X, y, cv=folds, scoring="roc_auc") for each in ("rbf", "linear")
    )
    found = statistics.corrected_t_test(rbf - linear, 10 / 90, 0.05)
    assert found.p / 2 == pytest.approx(0.227, abs=5e-4)
    assert (found.low, found.high) == pytest.approx((-0.016445, 0.036445), abs=1e-6)


@pytest.mark.parametrize("methods", [2, 3, 5, 12])
def test_the_counts_of_datasets_are_the_least_that_can_be_significant(methods):
    def wilcoxon(count):
        return statistics.signed_ranks(np.arange(1.0, count + 1))[1] * (methods - 1)

    least = statistics.datasets_for_wilcoxon(methods - 1, 0.05)
    assert wilcoxon(least) <= 0.05 < wilcoxon(least - 1)
    if methods > 2:
        least = statistics.datasets_for_friedman(methods, 0.05)
        fewer, enough = (
            statistics.friedman(np.tile(np.arange(methods), (n, 1)))[1] for n in (least - 1, least)
        )
        assert enough <= 0.05 < fewer


def subsets(rng, count, width=30, k=6):
    merits = np.linspace(0, 4, width) + rng.normal(size=(count, width))
    return merits >= np.sort(merits, axis=1)[:, [-k]]


def test_stability_is_kunchevas_index_when_k_is_constant():
    """Nogueira, Sechidis and Brown prove this."""
    chosen = subsets(np.random.default_rng(0), 7)
    pairs = [((a & b).sum() * 30 - 36) / (6 * 24) for a, b in combinations(chosen, 2)]
    assert statistics.stability(chosen, 0.05).value == pytest.approx(np.mean(pairs))
    assert statistics.stability(np.tile(chosen[0], (4, 1)), 0.05)[:3] == pytest.approx((1, 1, 1))


def test_stabilitys_interval_covers_as_often_as_it_says():
    rng = np.random.default_rng(0)
    truth = statistics.stability(subsets(rng, 100_000), 0.05).value
    found = [statistics.stability(subsets(rng, 100), 0.05) for _ in range(1000)]
    assert np.mean([each.low < truth < each.high for each in found]) == pytest.approx(0.95, abs=0.02)
