from io import BytesIO

import numpy as np
import pytest
from matplotlib.text import Text

from featsift.experiments.errors import UsageError
from featsift.experiments.render.charts import Chart, Curve, draw_charts
from featsift.experiments.render.emphasis import Emphasis
from featsift.experiments.render.heatmaps import Heatmap, draw_heatmaps
from featsift.experiments.render.names import renamed
from featsift.experiments.render.rank_diagram import draw_ranks
from featsift.experiments.render.style import Style, looks
from featsift.experiments.render.tables import latex, markdown

ODD = r"_A $\long$ name for the method that we propose here"


def curves(labels, style, usual=("a",)):
    chosen, ticks = looks("method", labels), {"1": 1, "2": 2}
    drawn = [Curve(label, chosen[label], [1, 2], [place, 9], [1, 1]) for place, label in enumerate(labels)]
    emphasis = Emphasis.of(style, {label: [label] for label in labels}, usual)
    return draw_charts([Chart("Digits", "K", "Score", drawn, ticks)], style, emphasis), emphasis


@pytest.mark.parametrize(
    ("labels", "options", "on_top", "bands", "words"),
    [
        ("abcd", {}, "", 4, "Bands are"),
        ("abcde", {}, "a", 1, "a is drawn on top, with the others muted. Only it has a band"),
        ("bcdef", {}, "", 0, "The spread is not drawn"),
        ("abcde", {"highlight": ["b", "c"]}, "bc", 2, "b and c are drawn on top"),
        ("abcde", {"highlight": [], "bands": True}, "", 5, "Bands are"),
        ("ab", {"highlight": "b", "bands": False}, "b", 0, "muted. The spread is not drawn"),
    ],
)
def test_the_caption_says_what_is_drawn(labels, options, on_top, bands, words):
    figure, emphasis = curves(labels, Style(**options))
    (panel,) = figure.axes
    lowest = min(line.zorder for line in panel.lines)
    raised = [label for label, line in zip(labels, panel.lines, strict=True) if line.zorder > lowest]
    assert (raised, len(panel.collections)) == (list(on_top), bands)
    assert words in " ".join(emphasis.sentences())


@pytest.mark.parametrize(
    "draw",
    [
        lambda style: curves([f"{ODD} bins=3"], style)[0],
        lambda style: draw_heatmaps([Heatmap("Digits", [f"{ODD} bins=3", "b"], np.eye(2))], style),
        lambda style: draw_ranks({f"{ODD} bins=3": 1.2, "b": 1.8}, 0.9, style, ["b"]),
    ],
)
def test_a_long_name_stays_whole_and_inside_a_column(draw):
    with (style := Style(width=3.4, xlabel=ODD, ylabel=ODD)).applied():
        (figure := draw(style)).savefig(BytesIO(), format="svg")
        box, shown = (
            figure.get_tightbbox(),
            [" ".join(each.get_text().split()) for each in figure.findobj(Text)],
        )
    assert any(f"{ODD} bins=3" in text for text in shown)
    assert min(box.min) > -0.01 and all(box.max < figure.get_size_inches() + 0.01)


def test_every_tick_of_a_log_axis_is_in_view():
    point = Curve("a", looks("method", "a")["a"], [0.03], [1])
    (panel,) = draw_charts([Chart("", "", "", [point], {"0.01": 0.01, "0.1": 0.1}, "log")], Style()).axes
    assert panel.get_xlim()[0] <= 0.01 and panel.get_xlim()[1] >= 0.1


@pytest.mark.parametrize(
    "names", [{"a": "B"}, {"a": "b"}, {"a": "Ours", "b": " Ours"}, {"a": " "}, {"c": "C"}]
)
def test_a_name_tells_its_method_from_the_others(names):
    assert renamed({"a": "A", "b": "B"}, {"a": "B", "b": "A"}) == {"a": "B", "b": "A"}
    with pytest.raises(UsageError):
        renamed({"a": "A", "b": "B"}, names)


def test_a_name_is_no_markup():
    assert latex("λ-Δ $1") == r"$\lambda$-$\Delta$ \$1"
    assert markdown("$1 &lt; ~2") == r"\$1 \&lt; \~2"
