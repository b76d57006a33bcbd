"""How figures look: the user's choices, and each method's colour and marker."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields
from itertools import product
from typing import Any, NamedTuple, Self

from featsift.experiments.errors import UsageError

#: A column and a page of a two-column paper, in inches.
COLUMN, PAGE = 3.4, 7.0

# From Okabe and Ito's and Paul Tol's schemes, which colour-blind readers can tell apart.
_VERMILION, _BLACK, _GREY, _ORANGE, _BLUE = "#D55E00", "#000000", "#888888", "#E69F00", "#0072B2"
_MUTED = ("#332288", "#88CCEE", "#44AA99", "#117733", "#999933", "#CC6677", "#882255", "#AA4499", "#DDCC77")
_INDIGO, _CYAN, _TEAL, _GREEN, _OLIVE, _ROSE, _WINE, _PURPLE, _SAND = _MUTED
COLOURS = (_BLUE, _VERMILION, _GREEN, _ORANGE, _PURPLE, _CYAN, _BLACK, _OLIVE, _TEAL, _WINE)
MARKERS = "osD^vPX<>*hpd"


class Look(NamedTuple):
    color: str
    marker: str
    linestyle: str = "-"


# No two methods have the same look, and no two in one of the papers' figures share a colour or a marker.
_METHODS = {
    "fisher": Look(_CYAN, "v"),
    "cmim": Look(_TEAL, "^"),
    "icap": Look(_GREEN, "<"),
    "rfs": Look(_OLIVE, ">"),
    "lassonet": Look(_PURPLE, "P"),
    "stg": Look(_INDIGO, "X"),
    "qs": Look(_BLUE, "D"),
    "gradenfs_batch": Look(_VERMILION, "o"),
    "gradenfs_epoch": Look(_ORANGE, "s"),
    "lasso": Look(_WINE, "h"),
    "lasso_cv": Look(_WINE, "p"),
    "lgb": Look(_GREEN, "v"),
    "xgb": Look(_OLIVE, "^"),
    "ccm": Look(_SAND, "h"),
    "fir": Look(_PURPLE, "<"),
    "sans": Look(_ROSE, ">"),
    "semi_jmi": Look(_TEAL, "P"),
    "semi_mim": Look(_CYAN, "X"),
    "asfs": Look(_BLUE, "s"),
    "sefs": Look(_INDIGO, "D"),
    "gfs": Look(_VERMILION, "*"),
    "gfs_no_graph": Look(_BLACK, "o"),
    "gfs_no_batch": Look(_ORANGE, "d"),
    "auto": Look(_ROSE, "*"),
    "all_features": Look(_BLACK, "", "--"),
    "random": Look(_GREY, "", ":"),
}
_DATASETS = ("basehock", "pcmac", "prostate_ge", "tox_171", "madelon", "isolet", "coil20", "usps", "mnist")
_LOOKS = map(Look, COLOURS, MARKERS, strict=False)
_FIXED = {"method": _METHODS, "dataset": dict(zip(_DATASETS, _LOOKS, strict=False))}


def looks(dimension: str, names: Iterable[str]) -> dict[str, Look]:
    """Each name's own look if it has one. The others get what is least used in the figure."""
    fixed, names = _FIXED.get(dimension, {}), list(dict.fromkeys(names))
    chosen = {name: fixed[name] for name in names if name in fixed}
    spare = [Look(*pair) for pair in product((*COLOURS, _ROSE, _SAND), MARKERS)]
    spare = [look for look in spare if look not in fixed.values()]

    def uses(look: Look) -> int:
        return sum((look.color == each.color) + (look.marker == each.marker) for each in chosen.values())

    for name in names:
        chosen[name] = chosen.get(name) or min(spare, key=uses)
    return chosen


@dataclass(frozen=True)
class Style:
    """The options that ``plot`` and ``report`` share. A figure chooses those that are None.

    Sizes are in inches, and the font's in points. ``names`` has the text to show for some methods' ids, and
    ``highlight`` the ids of those that are drawn on top.
    """

    width: float | None = None
    height: float | None = None
    font: str = "DejaVu Sans"
    font_size: float = 8
    dpi: float = 150
    formats: Sequence[str] | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    highlight: Sequence[str] | None = None
    bands: bool | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", dict(self.names))
        for name in ("formats", "highlight"):
            if isinstance(value := getattr(self, name), str):
                object.__setattr__(self, name, [value])

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        """From the options of a command, among which are others."""
        return cls(
            **{each.name: options[each.name] for each in fields(cls) if options[each.name] is not None}
        )

    def chosen(self) -> list[str]:
        """The names of the options that are not at their defaults."""
        return [name for name, value in vars(self).items() if value != getattr(PLAIN, name)]

    def inches(self, letters: float) -> float:
        """About how wide some letters are."""
        return letters * 0.6 * self.font_size / 72

    def applied(self) -> AbstractContextManager[Any]:
        from matplotlib import font_manager, rc_context  # late, since a table needs no matplotlib

        try:
            font_manager.findfont(font_manager.FontProperties(family=[self.font]), fallback_to_default=False)
        except ValueError as error:
            known = ", ".join(sorted(font_manager.get_font_names())[:40])
            raise UsageError(f"There is no font {self.font!r} on this machine. It has {known}.") from error
        settings: Any = {
            "font.family": [self.font, "DejaVu Sans", "sans-serif"],
            "font.size": self.font_size,
            "axes.titlesize": "medium",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "lines.linewidth": 1,
            "legend.frameon": False,
            "savefig.dpi": self.dpi,
            "text.parse_math": False,  # a label with two dollar signs stays text
            "pdf.fonttype": 42,  # TrueType, since publishers refuse Type 3
            "svg.hashsalt": "featsift",
        }
        return rc_context(settings)


PLAIN = Style()
