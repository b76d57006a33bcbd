"""A problem whose features stay a sparse matrix."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from featsift.datasets.tables import Reading, SparseSheet, loose
from featsift.encoding import NUMBER
from featsift.experiments.data.copies import hash_rows
from featsift.experiments.data.problem import SelectionProblem, make_problem
from featsift.experiments.data.roles import Roles

_MOST_CELLS, _FEWEST_FEATURES, _MOST_FEATURES = 500_000, 3, 50


def sparse_problem(
    table: SparseSheet, reading: Reading, roles: Roles, include: Sequence[str]
) -> SelectionProblem:
    """The target and the split are read from a dense table of the fullest and the named features."""
    matrix = table.matrix
    if roles.labels or roles.text or np.isnan(matrix.data).any():  # these need the cells of a dense table
        return make_problem(table.dense(), reading, roles, include)
    places = {loose(name): place for place, name in enumerate(table.names)}

    def named(*given: str | None) -> list[int]:
        names = [loose(name) for each in filter(None, given) for name in (each, *each.split(","))]
        return [places[name] for name in names if name in places]

    varies = (matrix.min(axis=0) < matrix.max(axis=0)).toarray().ravel()
    usable = varies.copy()
    usable[others := named(reading.target, roles.group, roles.id, *roles.drop)] = False
    counts = np.bincount(matrix.indices, minlength=len(usable)) * usable
    most = np.clip(_MOST_CELLS // matrix.shape[0], _FEWEST_FEATURES, _MOST_FEATURES)
    shown = {*np.argsort(-counts, kind="stable")[:most].tolist(), *others}
    sheet = table.dense(sorted(shown.union(named(roles.time, *roles.keep, *include))))
    problem = make_problem(sheet, reading, roles, include, hash_rows(matrix[:, usable]))

    usable[named(*problem.left_out)] = False
    constant = {table.names[place]: "constant" for place in np.flatnonzero(~varies)}
    names = [table.names[place] for place in np.flatnonzero(usable)]
    return replace(
        problem,
        names=names,
        columns=[],
        values=matrix[:, usable],
        kinds=np.full(len(names), NUMBER),
        left_out=constant | problem.left_out,
        included=[names.index(problem.names[each]) for each in problem.included],
    )
