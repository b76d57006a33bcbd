"""A number reads back as itself, however it was written."""

import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from featsift.datasets.tables import Reading, TableError, read_numbers, read_sheet

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)
CENTS = st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=12)
MARKS = st.sampled_from(
    [(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\N{NO-BREAK SPACE}")]
)
NEGATIVES = st.sampled_from(["-{}", "\N{MINUS SIGN}{}", "({})", "{}-"])


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    """The numbers that a column of these cells holds, or None if it is text."""
    path = tmp_path_factory.mktemp("numbers") / "table.csv"

    def read(cells, separator=",", **options):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=separator).writerows([("row", "x"), *enumerate(cells)])
        reading = Reading("x", separator=separator, encoding="utf-8", **options)
        sheet = read_sheet(str(path), reading)
        return read_numbers(sheet, sheet.columns, reading).get(sheet.columns[1])

    return read


def written(cents, decimal=".", thousands="", negative="-{}"):
    digits = f"{abs(cents) / 100:,.2f}".translate({ord("."): decimal, ord(","): thousands})
    return negative.format(digits) if cents < 0 else digits


@seeded
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=12))
def test_every_float_is_read_exactly(parse, values):
    assert parse(map(repr, values)).tolist() == values


@seeded
@given(CENTS, MARKS, NEGATIVES, st.sampled_from(",;\t"))
def test_marks_and_signs_do_not_change_a_value(parse, cents, marks, negative, separator):
    cells = [written(each, *marks, negative) for each in cents]
    assert parse(cells, separator).tolist() == [each / 100 for each in cents]


@seeded
@given(CENTS, MARKS, st.sampled_from(["${}", "{} €", "{}%", "{} kg/m2"]))
def test_a_unit_that_every_cell_has_is_taken_off(parse, cents, marks, unit):
    assert parse([unit.format(written(each, *marks)) for each in cents]).tolist() == [
        each / 100 for each in cents
    ]


@seeded
@given(CENTS, MARKS, st.sampled_from(["", "NA", "n/a", "NaN", "NULL", "?", "-", "None"]), st.integers(0, 12))
def test_a_missing_cell_changes_no_other(parse, cents, marks, word, place):
    cells, expected = [written(each, *marks) for each in cents], [each / 100 for each in cents]
    cells.insert(place, word)
    expected.insert(place, np.nan)
    np.testing.assert_array_equal(parse(cells), expected)


@seeded
@given(CENTS, st.text("bcdgh", min_size=1, max_size=6), st.integers(0, 12))
def test_a_word_among_measurements_is_named_with_its_row(parse, cents, word, place):
    cells = [written(each) for each in [*cents, 150]]
    cells.insert(place, word)
    with pytest.raises(TableError, match=f"row {cells.index(word) + 2}, column 'x': '{word}'"):
        parse(cells)


@seeded
@given(st.lists(st.integers(1000, 999_999), min_size=1, max_size=12))
def test_a_mark_that_could_be_either_is_never_guessed(parse, values):
    cells = [f"{each:,}" for each in values]
    with pytest.raises(TableError, match="--decimal"):
        parse(cells)
    assert parse(cells, decimal=".").tolist() == values
    assert parse(cells, decimal=",").tolist() == [each / 1000 for each in values]
