"""No rule asks more than its paper showed, and noise alone refutes none."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from featsift.experiments.exhibits.claims.comparisons import Contender
from featsift.experiments.exhibits.claims.config import PAPERS, load_paper
from featsift.experiments.exhibits.claims.verdicts import FAILS, HOLDS, Verdict
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.store.results import Results

CATALOG = Catalog()
CLAIMS = {
    f"{name}-{number}": (paper, claim)
    for name in PAPERS
    for paper in [load_paper(name)]
    for number, claim in enumerate(paper.claims, start=1)
}
# The other claims rest on figures, whose numbers the papers do not print.
TABLED = [name for name, (_, claim) in CLAIMS.items() if "table" in claim.exhibit]
SIMULATIONS = 200


@cache
def cells(exhibit):
    return Exhibit(Grid(CATALOG, exhibit), Results([])).results


def with_values(name, values):
    """The claim, where ``values(result, is_subject, place_of_dataset)`` gives each cell's runs."""
    verdict = unfilled(name)

    def fill(side, is_subject, place):
        return [
            Contender(
                each.label, [replace(cell, values=values(cell, is_subject, place)) for cell in each.results]
            )
            for each in side
        ]

    comparisons = [
        replace(each, subjects=fill(each.subjects, True, place), baselines=fill(each.baselines, False, place))
        for place, each in enumerate(verdict.comparisons)
    ]
    return replace(verdict, comparisons=comparisons)


@cache
def unfilled(name):
    paper, claim = CLAIMS[name]
    return Verdict.of(claim, cells(claim.exhibit), paper)


def share_refuted(name, truth, spread):
    """Every result counts here, so no obstacle shields the claim. ``spread`` is a share of the mean."""
    rng = np.random.default_rng(0)

    def values(result, *where):
        noise = 0 if result.cell.measure.exact else spread
        return list(truth(result, *where) * rng.normal(1, noise, len(result.cell.runs)))

    return np.mean([with_values(name, values).decision(face_value=True) == FAILS for _ in range(SIMULATIONS)])


@pytest.mark.parametrize("name", TABLED)
def test_the_published_numbers_pass_the_rule(name):
    verdict = with_values(name, lambda result, *_: [result.published_mean])
    assert sum(each.won for each in verdict.comparisons) >= verdict.needed
    assert verdict.decision(face_value=True) == HOLDS


@pytest.mark.parametrize("spread", [0.02, 0.2])
@pytest.mark.parametrize("name", TABLED)
def test_noise_does_not_refute_the_published_effect(name, spread):
    assert share_refuted(name, lambda result, *_: result.published_mean, spread) <= 0.1


@pytest.mark.parametrize("name", CLAIMS)
def test_noise_does_not_refute_a_claim_that_is_barely_true(name):
    """The subjects win by a hair on just enough datasets, and lose badly on the others."""
    needed, tolerance = unfilled(name).needed, CLAIMS[name][1].tolerance

    def truth(result, is_subject, place):
        lead = (1e-6 if place < needed else -0.5) - tolerance if is_subject else 0
        return 50 * (1 + lead * result.cell.measure.direction(result.run))

    assert share_refuted(name, truth, 0.05) <= 0.1


@pytest.mark.parametrize("name", CLAIMS)
def test_a_claim_that_is_plainly_false_is_refuted(name):
    def truth(result, is_subject, _):
        return 50 - (15 if is_subject else 0) * result.cell.measure.direction(result.run)

    rng = np.random.default_rng(0)
    verdict = with_values(
        name, lambda cell, *where: list(rng.normal(truth(cell, *where), 1, len(cell.cell.runs)))
    )
    assert verdict.decision(face_value=True) == FAILS
