"""What a file in ``configs/claims`` says."""

from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from omegaconf import OmegaConf

from featsift.experiments.specs.catalog import checked

PAPERS = ("gradenfs", "gfs")
#: Results go by their names in some dimensions, as in ``{method: [qs], k: [10]}``.
Filter = dict[str, list[str]]


@dataclass
class Claim:
    """The best of ``subjects`` beats the best of ``baselines`` on ``needs`` datasets: a number, most or all.

    Only results that match ``where`` take part. On each dataset they are averaged over any values of K and
    settings that the two sides do not name. The subjects may trail by the share ``tolerance`` of the
    baseline's figure; below 0, they must be ahead by that much.
    """

    text: str
    source: str
    exhibit: str
    subjects: Filter
    baselines: Filter
    where: Filter = field(default_factory=dict)
    needs: Any = "most"
    tolerance: float = 0.0

    def needed(self, datasets: int) -> int:
        return {"all": datasets, "most": datasets // 2 + 1}.get(self.needs) or int(self.needs)


@dataclass
class Check:
    """Whether the reduced budget of ``methods`` costs them anything.

    The claim's subjects have the reduced budget and its baselines the full one. The check decides nothing
    until it has been run on every dataset in ``covers``.
    """

    methods: list[str]
    claim: Claim
    covers: list[str] = field(default_factory=list)


@dataclass
class Paper:
    """A paper's claims, of which the first is its main one. ``methods`` are those that it proposes.

    ``inferred`` has the labels of the baselines that we had to guess at, for want of their code and their
    details. ``other_data`` says, for each dataset of ours that is not the paper's, how it differs.
    """

    title: str = ""
    citation: str = ""
    methods: list[str] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    inferred: list[str] = field(default_factory=list)
    other_data: dict[str, str] = field(default_factory=dict)


def load_paper(name: str) -> Paper:
    with (files("featsift.configs") / "claims" / f"{name}.yaml").open("rb") as content:
        values: Any = OmegaConf.to_object(OmegaConf.load(content))
    return checked(values, Paper)
