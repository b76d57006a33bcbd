from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from featsift.experiments.exhibits.claims.config import PAPERS, Check, Claim, Paper, load_paper
from featsift.experiments.exhibits.claims.inference import count_shown, mean_effect, p_above_zero
from featsift.experiments.exhibits.claims.verdicts import CLOSE, FAILS, HOLDS, OPEN, Checked, Verdict
from featsift.experiments.exhibits.config import load_exhibit
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.store.results import Results

CATALOG = Catalog()
NOISE = np.array([-0.5, 0.3, 0.1, -0.1, 0.2])
NO_PAPER = Paper()


@pytest.fixture
def judge(filled):
    def verdict(
        leads, subject="qs", baseline="fisher", name="gradenfs/table2", paper=NO_PAPER, cleared=(), **rule
    ):
        """The subject's scores are the baseline's, plus a lead for each dataset and a little noise."""
        grid = Grid(CATALOG, name, methods=[subject, baseline], datasets=list(leads), seeds=len(NOISE))

        def find(run):
            if (lead := leads.get(run.dataset.name, 0)) is None:
                return None
            score = 50.0 + 3 * run.seed + (lead + NOISE[run.seed] if run.method.name == subject else 0)
            evaluation = {
                "evaluator": run.evaluations[0].evaluator.variant,
                "k": run.evaluations[0].k,
                "test": score,
            }
            return {"data": "one", "data_note": "Our own draw of samples.", "evaluations": [evaluation]}

        claim = Claim("It leads.", "", name, {"method": [subject]}, {"method": [baseline]})
        return Verdict.of(replace(claim, **rule), filled(grid, find).results, paper, cleared)

    return verdict


def judge_gfs(place, score):
    """A claim of the G-FS paper with G-FS's budget cleared, where ``score`` gives each cell's mean."""
    paper = load_paper("gfs")
    claim = next(each for each in paper.claims if each.exhibit == place)
    results = Exhibit(Grid(CATALOG, place), Results([])).results
    filled = [replace(each, values=[score(each)] * len(each.cell.runs)) for each in results]
    return Verdict.of(claim, filled, paper, cleared=["gfs"])


@pytest.mark.parametrize(
    ("leads", "needs", "verdict"),
    [
        ((2, 2, -2), "most", HOLDS),
        ((2, 2, -2), "all", FAILS),
        ((2, 0.1, -2), "most", CLOSE),
        ((2, -2, -2), 2, FAILS),
        ((2, 2, 0.1), "all", CLOSE),
        ((2, 2, -0.1), "all", CLOSE),
        ((2, 2, None), "all", OPEN),
        ((2, -2, None), "all", FAILS),
    ],
)
def test_a_verdict_needs_the_whole_interval_of_wins_on_one_side(leads, needs, verdict, judge):
    assert judge(dict(zip(["isolet", "pcmac", "coil20"], leads, strict=True)), needs=needs).verdict == verdict


def test_a_method_with_a_reduced_budget_has_not_lost_unless_it_is_cleared(judge):
    lost = judge({"mnist": -5}, subject="stg")
    assert lost.verdict == OPEN and lost.obstacles == {"reduced budget (STG)": 1}
    assert judge({"mnist": 5}, baseline="stg").verdict == OPEN
    assert judge({"mnist": 5}, subject="stg").verdict == HOLDS
    assert judge({"mnist": -5}, subject="stg", cleared=["stg"]).verdict == FAILS


def test_a_tie_that_no_obstacle_could_break_is_too_close_to_call(judge):
    leads = {"isolet": 0.05, "pcmac": 0.05, "mnist": -5}
    assert judge(leads, subject="stg").verdict == CLOSE
    assert judge(leads | {"pcmac": -0.05}, subject="stg").verdict == OPEN


def test_other_data_decides_nothing_and_a_substitute_takes_no_part(judge):
    paper = Paper(other_data={"isolet": "Ours is another."})
    assert judge({"isolet": 5}, paper=paper).wins() == (0, 1)
    assert judge({"isolet": 5}, paper=paper).obstacles == {"other data (Isolet)": 1}
    assert judge({"isolet": 50, "pcmac": 0}, paper=paper).effect.mean == pytest.approx(0)
    assert len(judge({"isolet": 5, "mnist": 5}, subject="gradenfs_batch").comparisons) == 1


def test_a_sample_of_the_right_dataset_is_the_same_experiment(judge):
    sampled = judge({"usps": 5}, "gradenfs_batch", "qs", "gradenfs/fig10", where={"setting": ["20"]})
    assert sampled.verdict == HOLDS
    assert load_paper("gfs").other_data.keys() == {"gas", "mnist_gfs"}


@pytest.mark.parametrize(
    ("exhibit", "ours", "inferred"), [("gfs/figA5", "G-FS", "A-SFS"), ("gfs/table3", "G2SAT", "IGRM")]
)
def test_a_loss_to_an_inferred_baseline_refutes_nothing(exhibit, ours, inferred):
    def score(result):
        return result.cell.measure.direction(result.run) * {ours: 2, inferred: 3}.get(
            result.name("setting"), 1
        )

    verdict = judge_gfs(exhibit, score)
    assert verdict.verdict == HOLDS and verdict.left_out == [inferred]


@pytest.mark.parametrize(("nmi", "silhouette", "verdict"), [(2, 2, HOLDS), (0, 0, FAILS), (2, 0, CLOSE)])
def test_every_metric_of_a_claim_counts(nmi, silhouette, verdict):
    def score(result):
        ours = {"nmi": nmi, "silhouette": silhouette}[result.name("measure")]
        return ours if result.name("setting") == "G-FS" else 1

    assert judge_gfs("gfs/figA5", score).verdict == verdict


def test_a_baseline_whose_published_cell_is_blank_takes_no_part(judge):
    verdict = judge({"mbgm": 5, "concrete": -5}, "gfs", "sefs", "gfs/table1")
    assert [each.first.name("dataset") for each in verdict.comparisons] == ["concrete"]


def test_a_lower_error_wins(judge):
    verdict = judge({"concrete": -5}, "lgb", "xgb", "gfs/table1")
    assert verdict.verdict == HOLDS and verdict.effect.mean == pytest.approx(100 * 5 / 56)


def test_a_tolerance_is_a_share_of_the_baselines_figure(judge):
    assert judge({"isolet": -0.5}, tolerance=0.02).verdict == HOLDS
    assert judge({"isolet": -2}, tolerance=0.02).verdict == FAILS
    assert judge({"isolet": 2}, tolerance=-0.1).verdict == FAILS


def test_the_effects_interval_is_that_of_the_paired_t_test(judge):
    expected = stats.ttest_1samp(100 * (2 + NOISE) / 56, 0).confidence_interval(0.9)
    assert judge({"isolet": 2}).effect[1:] == pytest.approx(expected)


def test_the_interval_over_two_datasets_is_welchs():
    first, second = NOISE + 1, np.array([4.0, 9, 2])
    expected = stats.ttest_ind(first, -second, equal_var=False).confidence_interval(0.9)
    assert mean_effect([first, second])[1:] == pytest.approx(np.array(expected) / 2)


def test_the_p_values_are_scipys():
    assert p_above_zero(NOISE + 0.2) == pytest.approx(
        stats.ttest_1samp(NOISE, -0.2, alternative="greater")[1]
    )
    for p_values in np.sort(np.random.default_rng(0).random((50, 6)) ** 5):
        significant = [stats.combine_pvalues(p_values[shown:]).pvalue <= 0.05 for shown in range(6)]
        assert count_shown(p_values) == [*significant, False].index(False)


def test_a_check_clears_a_reduced_budget_only_if_it_is_not_behind(judge):
    def clears(leads, covers=()):
        verdict = judge(leads)
        return Checked(Check(["qs"], verdict.claim, list(covers)), verdict).clears

    assert clears({"isolet": 0.1, "pcmac": -0.1})
    assert not clears({"isolet": 0.1, "pcmac": -0.1}, covers=["isolet", "coil20"])
    assert not clears({"isolet": 9, "pcmac": -2})
    assert not clears({"isolet": 9, "pcmac": None})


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
        for wanted in (claim.subjects, claim.baselines, claim.where):
            assert all(set(names) <= set(known[dimension]) for dimension, names in wanted.items()), claim.text
