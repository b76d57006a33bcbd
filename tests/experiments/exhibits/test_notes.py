"""Which cells a note is said to be about, the names in an exhibit, and its gaps from the paper."""

import pytest

from featsift.experiments.exhibits import published
from featsift.experiments.exhibits.claims.config import load_paper
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.notes import figure_notes, general_notes
from featsift.experiments.exhibits.output import summary, texts
from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.exhibits.table import ExhibitTable
from featsift.experiments.render.style import Style
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.store.results import Results

CATALOG = Catalog()


def exhibit(name, methods, datasets, score=lambda result: 80.0):
    """With made-up scores, and no notes on its cells."""
    made = Exhibit(Grid(CATALOG, name, methods=methods, datasets=datasets, seeds=1), Results([]))
    for result in made.results:
        result.values, result.notes = [score(result)], []
    return made


def test_a_table_has_only_the_notes_of_its_cells():
    assert general_notes(exhibit("gradenfs/table2", ["fisher"], ["digits"])) == []
    notes = general_notes(exhibit("gradenfs/table5", ["fisher", "cmim"], ["madelon", "digits"]))
    subjects = [note.partition(". ")[0] for note in notes]
    assert {*subjects} == {"Fisher and CMIM on Madelon", "CMIM", "Madelon"}


def test_a_plain_note_is_always_shown(tmp_path):
    (path := tmp_path / "mine.yaml").write_text("{based_on: gradenfs/table2, notes: [Ours.]}")
    assert general_notes(exhibit(str(path), ["cmim"], ["madelon"])) == ["Ours."]


@pytest.mark.parametrize(
    ("methods", "datasets", "emptied"),
    [
        (["fisher"], ["digits"], []),
        (["fisher", "cmim"], ["digits"], []),
        (["fisher", "cmim"], ["digits"], [1]),
        (["fisher"], ["digits", "madelon"], [1]),
        (["fisher", "cmim"], ["digits", "madelon"], [1, 2, 3]),
    ],
)
def test_the_note_of_one_cell_stays_on_that_cell(methods, datasets, emptied):
    made = exhibit("gradenfs/table2", methods, datasets)
    made.results[0].notes = ["Cut short."]
    for place in emptied:
        made.results[place].values = []
    table = ExhibitTable(made)
    marked = [box for line in (table.header, *table.rows) for box in line if box.notes]
    assert [box.text for box in marked] == ["80.0"] and "Cut short." not in table.notes


def test_the_note_of_one_point_names_its_k():
    made = exhibit("gradenfs/fig8", ["fisher", "cmim"], ["digits", "madelon"])
    made.results[0].notes = ["Cut short."]
    assert figure_notes(made) == ["Fisher on Digits at K=25. Cut short."]


def test_names_reach_the_rows_the_notes_and_the_captions():
    table = exhibit("gfs/table1", ["lasso", "sans"], ["concrete"])
    text = texts(table, Style(names={"lasso": "50% L1", "sans": "Attention"}))["tex"]
    assert r"50\% L1 & " in text and "Attention: importance=global" in text and "SANs" not in text
    assert "LASSO" in texts(table)["tex"]
    style = Style(names={"lasso": "L1"}, highlight="lasso")
    assert "L1 is drawn on top" in summary(exhibit("gfs/fig5", ["lasso", "lgb"], ["optdigits"]), style)


def test_gaps_are_points_for_a_percentage_and_percent_for_an_error():
    def score(result):
        return result.published_mean * 1.04 if result.name("dataset") != "mnist_gfs" else 0

    tables = [
        exhibit(f"gfs/{name}", ["gfs"], ["concrete", "usps", "mnist"], score)
        for name in ("table1", "tableA3")
    ]
    error, percentage, other = found = published.pairs(load_paper("gfs"), tables)
    assert {pair.exhibit.grid.table for pair in found} == {"table1"}
    assert (error.gap, error.standing) == (pytest.approx(4), "near")
    assert (percentage.gap, percentage.standing) == (pytest.approx(0.04 * 83.71), "better")
    assert (other.mark, other.standing) == (published.OTHER_DATA, "worse")
    assert published.outliers(found, 3) == [percentage, other]
