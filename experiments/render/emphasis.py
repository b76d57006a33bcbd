"""Which curves of a figure are highlighted and which have bands. The figure and its caption both go by it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

from featsift.experiments.render.names import listed
from featsift.experiments.render.style import Style

#: More bands than these hide each other.
MOST_BANDS = 4


@dataclass(frozen=True)
class Emphasis:
    """Curves go by their labels. ``banded`` is None if all have a band, and ``bars`` says that the curves
    are single points."""

    highlighted: tuple[str, ...] = ()
    banded: tuple[str, ...] | None = None
    bars: bool = False

    @classmethod
    def of(
        cls, style: Style, curves: Mapping[str, Collection[str]], usual: Collection[str], bars: bool = False
    ) -> Self:
        """``curves`` has the ids that each label answers to. Among many, the ``usual`` are highlighted."""
        many, wanted = len(curves) > MOST_BANDS, style.highlight
        if wanted is None:
            wanted = list(usual) if many else []
        highlighted = tuple(label for label, ids in curves.items() if any(each in wanted for each in ids))
        if len(highlighted) == len(curves):
            highlighted = ()
        if style.bands is not None:
            return cls(highlighted, None if style.bands else (), bars)
        if bars or not many:
            return cls(highlighted, None, bars)
        return cls(highlighted, highlighted if len(highlighted) <= MOST_BANDS else (), bars)

    def has_band(self, label: str) -> bool:
        return self.banded is None or label in self.banded

    def sentences(self, has_spread: bool = True) -> list[str]:
        """For the caption."""
        sentences, kind = [], "Bars" if self.bars else "Bands"
        if self.highlighted:
            verb = "is" if len(self.highlighted) == 1 else "are"
            sentences.append(f"{listed(self.highlighted)} {verb} drawn on top, with the others muted.")
        if not has_spread:
            return sentences
        if self.banded is None:
            return [*sentences, f"{kind} are ± one sample standard deviation."]
        if self.banded:
            which = "it has" if len(self.banded) == 1 else "they have"
            return [*sentences, f"Only {which} a band, of ± one sample standard deviation."]
        return [*sentences, "The spread is not drawn; the CSV file has it."]
