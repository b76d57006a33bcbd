from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from featsift.experiments.catalog import Catalog
from featsift.experiments.claims.config import Claim, load_paper
from featsift.experiments.claims.contests import interval, plausible_means
from featsift.experiments.claims.page import PAPERS
from featsift.experiments.claims.verdicts import FAILS, HOLDS, OPEN, Verdict
from featsift.experiments.exhibits.config import load_exhibit
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.results import Exhibit

CATALOG = Catalog()
NOISE = np.array([-0.5, 0.3, 0.1, -0.1, 0.2])


def judge(leads, subject="qs", rival="fisher", name="gradenfs/table2", note=None, cleared=(), **rule):
    """The subject's scores are the rival's, plus a lead for each dataset and a little noise."""
    grid = Grid(CATALOG, name, methods=[subject, rival], datasets=list(leads))

    def find(run):
        if (lead := leads.get(run.dataset.name, 0)) is None:
            return None
        score = 50.0 + 3 * run.seed + (run.method.name == subject) * (lead + NOISE[run.seed])
        evaluation = {"evaluator": run.trials[0].evaluator.variant, "k": run.trials[0].k, "test": score}
        return {"data": "one", "data_note": note, "evaluations": [evaluation]}

    claim = Claim("It leads.", "", name, {"method": [subject]}, {"method": [rival]})
    return Verdict.of(replace(claim, **rule), Exhibit(grid, find), cleared)


@pytest.mark.parametrize(
    ("leads", "needs", "verdict"),
    [
        ((2, 2, -2), "most", HOLDS),
        ((2, 2, -2), "all", FAILS),
        ((2, 0.1, -2), "most", OPEN),
        ((2, -2, -2), 2, FAILS),
        ((2, 2, 0.1), "all", OPEN),
        ((2, 2, None), "all", OPEN),
        ((2, -2, None), "all", FAILS),
    ],
)
def test_a_verdict_needs_the_whole_range_of_wins_on_one_side(leads, needs, verdict):
    assert judge(dict(zip(["isolet", "pcmac", "coil20"], leads, strict=True)), needs=needs).verdict == verdict


def test_a_method_that_was_cut_has_not_lost_unless_it_is_cleared():
    assert judge({"isolet": -5}, subject="lassonet").verdict == OPEN
    assert judge({"isolet": 5}, rival="lassonet").verdict == OPEN
    assert judge({"isolet": 5}, subject="lassonet").verdict == HOLDS
    assert judge({"isolet": -5}, subject="lassonet", cleared=["lassonet"]).verdict == FAILS


def test_other_data_decides_nothing_and_a_substitute_takes_no_part():
    assert judge({"isolet": 5}, note="Ours is unsmoothed.").wins == (0, 1)
    assert len(judge({"isolet": 5, "mnist": 5}, subject="gradenfs_batch").contests) == 1


def test_a_lower_error_wins():
    verdict = judge({"concrete": -5}, "lgb", "xgb", "gfs/table1")
    assert verdict.verdict == HOLDS and verdict.effect.mean == pytest.approx(100 * 5 / 56)


def test_a_tolerance_is_a_share_of_the_rivals_figure():
    assert judge({"isolet": -0.5}, tolerance=0.02).verdict == HOLDS
    assert judge({"isolet": -2}, tolerance=0.02).verdict == FAILS
    assert judge({"isolet": 2}, tolerance=-0.1).verdict == FAILS


def test_the_effects_interval_is_that_of_the_paired_t_test():
    expected = stats.ttest_1samp(100 * (2 + NOISE) / 56, 0).confidence_interval(0.9)
    assert judge({"isolet": 2}).effect[1:] == pytest.approx(expected, abs=0.02)


def test_drawn_means_vary_together_as_their_seeds_do():
    first, second = plausible_means(np.array([NOISE, NOISE + 1]), "any")
    np.testing.assert_allclose(second - first, 1)
    assert interval(first) == pytest.approx(stats.ttest_1samp(NOISE, 0).confidence_interval(0.9), abs=0.01)


def test_a_check_clears_a_cut_only_if_it_is_not_behind():
    assert judge({"isolet": 0.1, "pcmac": 0}).clears
    assert not judge({"isolet": -0.1, "pcmac": 0}).clears
    assert not judge({"isolet": 9, "pcmac": -2}).clears
    assert not judge({"isolet": 9, "pcmac": None}).clears


@pytest.mark.parametrize("paper", PAPERS)
def test_claims_name_only_what_their_exhibits_have(paper):
    loaded = load_paper(paper)
    for claim in loaded.claims + [check.claim for check in loaded.checks]:
        config = load_exhibit(CATALOG, claim.exhibit)
        known = {
            "method": config.methods,
            "dataset": config.datasets,
            "measure": config.measures,
            "k": list(map(str, config.ks)),
            "sweep": [sweep.label for sweep in config.sweeps],
            "setting": [point.label for sweep in config.sweeps for point in sweep.expand()],
        }
        for wanted in (claim.subjects, claim.rivals, claim.where):
            assert all(set(names) <= set(known[dimension]) for dimension, names in wanted.items()), claim.text
