"""What a file in ``configs/claims`` says."""

from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from omegaconf import OmegaConf

from featsift.experiments.catalog import checked

#: Results go by their names in some dimensions, as in ``{method: [qs], k: [10]}``.
Filter = dict[str, list[str]]


@dataclass
class Claim:
    """The best of ``subjects`` beats the best of ``rivals``, in ``needs`` contests: a number, most or all.

    Among the results that match ``where``, there is a contest for each value of the ``per`` dimensions. The
    subjects may trail by the share ``tolerance`` of the rival's figure; below 0, they must lead by that much.
    """

    text: str
    source: str
    exhibit: str
    subjects: Filter
    rivals: Filter
    where: Filter = field(default_factory=dict)
    per: list[str] = field(default_factory=lambda: ["dataset"])
    needs: Any = "most"
    tolerance: float = 0.0

    def needed(self, contests: int) -> int:
        return {"all": contests, "most": contests // 2 + 1}.get(self.needs) or int(self.needs)


@dataclass
class Check:
    """Whether the cut of ``methods`` matters. The claim's subjects are cut, and its rivals are not."""

    methods: list[str]
    claim: Claim


@dataclass
class Paper:
    title: str
    citation: str
    claims: list[Claim]
    checks: list[Check] = field(default_factory=list)


def load_paper(name: str) -> Paper:
    with (files("featsift.configs") / "claims" / f"{name}.yaml").open("rb") as content:
        values: Any = OmegaConf.to_object(OmegaConf.load(content))
    return checked(values, Paper)
