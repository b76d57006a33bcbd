"""Finding the column, or the common part of names, that says which samples come from one subject."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from featsift.base import Array
from featsift.datasets.tables import Column, Reading, is_blank
from featsift.experiments.data.dependence import Sketch, intraclass
from featsift.experiments.data.identifiers import has_few_values, has_id_name

_SUBJECT_NAME = re.compile(
    r"(?i)((^|[\W_])(subj(ect)?|patient|participant|person|individual|respondent|donor|speaker|user|customer"
    r"|client|student|animal|mouse|household|mrn)|^(pid|sid|uid|pat))[\W_]?(id|no|nr|num|number|code|name|key)?\.?$"
)
_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_MOST_TOKENS, _MOST_UNNAMED, _MOST_COMPARED = 8, 30, 100
_FEWEST_SUBJECTS, _SEVERAL_SUBJECTS, _MANY_SUBJECTS = 5, 10, 20
_LARGEST_SHARE = 0.3
_PROBED_NAMES = 10_000
# Intraclass correlations from which samples count as alike, and as all but equal.
_ALIKE, _EQUAL = 0.3, 0.9


class Subjects(NamedTuple):
    """``codes`` has one for each sample. With ``in_part``, a subject's samples share part of a name."""

    column: Column
    codes: Array
    in_part: bool = False


class _Likeness(NamedTuple):
    """The target's, the median and the largest intraclass correlation, or 0 if chance could give it."""

    target: float
    typical: float
    most: float


def find_subjects(
    sketch: Sketch, unused: list[Column], features: Collection[Column], clocks: list[Array], reading: Reading
) -> Subjects | None:
    """``unused`` are the columns that are not features. Only ``features`` may lose their place as one.

    A name such as ``patient`` or ``id`` is enough, unless the column has few values. Any other column needs
    evidence that its samples are alike, and a feature needs the most. ``clocks`` are the orders
    in which the samples may be a series.
    """
    found: list[tuple[int, float, Subjects]] = []
    for candidate in _candidates(sketch, unused, features, reading):
        column, codes = candidate.column, candidate.codes[sketch.samples]
        sizes = np.unique(codes, return_counts=True)[1]
        if len(sizes) < _FEWEST_SUBJECTS or not 1 < sizes.max() <= _LARGEST_SHARE * len(codes):
            continue
        alike, few = _likeness(sketch, column, codes), has_few_values(len(sizes), len(codes))
        naming = 0 if candidate.in_part else _naming(column)
        # A code that only restates the class would hold whole classes out.
        if sketch.classify and alike.target > _EQUAL and len(sizes) < 2 * len(np.unique(sketch.y)):
            continue
        if naming == 2:
            holds = not few or len(sizes) >= _MANY_SUBJECTS or alike.most > 0 or alike.target > _EQUAL
        elif naming == 1 and not few:
            holds = True
        elif column not in sketch.features:
            holds = alike.typical > 0 or (alike.target > 0 and (not few or alike.most > 0))
        else:
            fingerprint = alike.typical > _ALIKE and alike.target > 0 and (naming == 1 or not few)
            holds = _SEVERAL_SUBJECTS <= len(sizes) <= 0.6 * len(codes) and (
                fingerprint or (alike.target > _EQUAL and alike.most > _ALIKE)
            )
        if holds and (naming == 2 or not any(_are_stretches(sketch, codes, each) for each in clocks)):
            found.append((naming, alike.target + alike.typical, candidate))
    if not found:
        return None
    # Of those that explain about as much, the coarsest is the subject, and the others are its visits.
    naming, strength = max(each[:2] for each in found)
    close = [each for rank, likeness, each in found if rank == naming and likeness >= 0.7 * strength]
    identifiers = [each for each in close if is_identifier(each, sketch)]
    return min(identifiers or close, key=lambda each: (len(np.unique(each.codes)), each.column.name))


def is_identifier(subjects: Subjects, sketch: Sketch) -> bool:
    """Whether the column only names the subjects. Whole numbers with gaps may be a measurement."""
    column = subjects.column
    if column.is_text or column not in sketch.features or _naming(column):
        return True
    values = np.unique(column.cells[~np.isnan(column.cells)])
    return bool(np.ptp(values) < 1.1 * len(values) or values[0] > 1000)


def _naming(column: Column) -> int:
    """2 for the name of a subject, 1 for that of any identifier, and 0 for any other."""
    return 2 if _SUBJECT_NAME.search(column.name) else int(has_id_name(column, first=False))


def _candidates(
    sketch: Sketch, unused: list[Column], features: Collection[Column], reading: Reading
) -> Iterator[Subjects]:
    for column in unused:
        places, words = column.factorize()
        blank = np.array([is_blank(word, reading) for word in words])[places]
        if len(words) < len(places):
            yield Subjects(column, _codes(words, places, blank))
        for stems in _stems(words):
            yield Subjects(column, _codes(stems, places, blank), in_part=True)

    unnamed = []
    for column in features:
        start = sketch.features[column][sketch.samples[:200]]
        if (start % 1 > 0).any():
            continue
        if _naming(column):
            unnamed.append((-np.inf, column))
        elif len(sizes := np.unique(start, return_counts=True)[1]) >= _SEVERAL_SUBJECTS:
            unnamed.append((sizes.std() / sizes.mean(), column))  # subjects have about equally many samples
    for _, column in sorted(unnamed, key=lambda each: each[0])[:_MOST_UNNAMED]:
        cells = sketch.features[column]
        codes = np.unique(cells, return_inverse=True)[1]
        yield Subjects(column, np.where(np.isnan(cells), len(cells) + np.arange(len(cells)), codes))


def _codes(words: list[str], places: Array, blank: Array) -> Array:
    """A sample without a name is a subject of its own."""
    codes = pd.factorize(np.array(words, dtype=object), sort=True)[0][places]
    return np.where(blank, len(places) + np.arange(len(places)), codes)


def _stems(names: list[str]) -> Iterator[list[str]]:
    """The parts that names such as S01_1, P12-v3 or left_07.png may share: a start, an end or one token."""
    examples = sorted(names)[:: -(-len(names) // 200)]
    if all(name.isdecimal() for name in names):  # 1203 may be the third visit of subject 12
        numbers = [int(name) for name in names]
        if max(numbers) - min(numbers) > 1.2 * len(numbers):
            yield from ([name[:-digits] for name in names] for digits in (1, 2, 3))
        return
    if (
        np.mean([name.count(" ") > 3 or (" " in name and not re.search(r"\d", name)) for name in examples])
        > 0.5
    ):
        return  # sentences, or people's names
    count = int(np.median([len(_TOKEN.findall(name)) for name in examples]))
    if not 1 < count <= _MOST_TOKENS:
        return
    spans = [slice(end) for end in range(1, count)] + [slice(start, None) for start in range(1, count)]
    spans += [slice(-1), *(slice(start, start + 1) for start in range(1, count - 1))]
    drawn = [names[place] for place in np.random.default_rng(0).permutation(len(names))[:_PROBED_NAMES]]
    for span in spans:
        if _FEWEST_SUBJECTS <= len(set(_parts(drawn, span))) < len(drawn):
            stems = _parts(names, span)
            if len(set(stems)) <= 0.8 * len(stems):
                yield stems


def _parts(names: list[str], span: slice) -> list[str]:
    return [" ".join(_TOKEN.findall(name.casefold())[span]) or name for name in names]


def _are_stretches(sketch: Sketch, codes: Array, times: Array) -> bool:
    """Whether the groups are stretches of one series, as weeks are: nothing jumps between them."""
    order = np.argsort(times[sketch.samples], kind="stable")
    crossing = np.diff(codes[order]) != 0
    if crossing.mean() > 0.5:
        return False
    steps = np.diff(sketch.ranks[order, :_MOST_COMPARED], axis=0) ** 2
    across, inside = steps[crossing].mean(axis=0), steps[~crossing].mean(axis=0)
    # Between unrelated samples, the mean squared step is 2.
    return bool(((across < 0.7) & (across < 3 * inside)).mean() >= 0.5)


def _likeness(sketch: Sketch, column: Column, codes: Array) -> _Likeness:
    correlations, chances = intraclass(sketch.targets, codes)
    target = float(correlations.max()) if chances.min() < 1e-3 / len(chances) else 0.0
    others = [place for place, each in enumerate(sketch.columns) if each is not column][:_MOST_COMPARED]
    if not others:
        return _Likeness(target, 0, 0)
    correlations, chances = intraclass(sketch.unexplained[:, others], codes, without_trend=True)
    typical = float(np.median(np.where(chances < 1e-3, correlations, 0)))
    return _Likeness(target, typical, float(np.where(chances < 1e-4 / len(others), correlations, 0).max()))
