"""The whole analysis of one table, for ``featsift.select`` and for the command."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import fields, replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from featsift.datasets.tables import Reading, Sheet, SparseSheet, TableError, read_table, sheet_from_frame
from featsift.experiments.data.problem import SelectionProblem, make_problem
from featsift.experiments.data.roles import Roles
from featsift.experiments.data.sparse_tables import sparse_problem
from featsift.experiments.data.tables import checked_setting
from featsift.experiments.data.targets import several_targets
from featsift.experiments.errors import UsageError, as_value_errors, check_name
from featsift.experiments.select.assessment import Assessment, Request
from featsift.experiments.select.result import SelectionResult
from featsift.experiments.select.scoring import DEFAULT_METRICS
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.evaluators import Evaluator
from featsift.experiments.specs.methods import Method
from featsift.experiments.specs.metrics import METRICS
from featsift.experiments.specs.objects import evaluator_of, method_of
from featsift.experiments.specs.own_metrics import add_function
from featsift.frames import is_frame
from featsift.target import one_column

#: The options about a table's columns and its file. Only a dataset of ``run`` can have a fixed ``split``.
TABLE_OPTIONS = [each.name for kind in (Reading, Roles) for each in fields(kind) if each.name != "split"]
_COLUMN_OPTIONS = ("target", "group", "time", "id", "drop", "keep", "text", "include")
_SEVERAL = ("drop", "keep", "text", "include", "missing", "skip_rows", "header_rows")


def select(
    frame: Any,
    target: Any,
    k: int | str = "auto",
    method: Any = "auto",
    group: Hashable = None,
    time: Hashable = None,
    include: Any = (),
    *,
    evaluator: Any = "auto",
    metric: Any = None,
    folds: int = 5,
    seed: int = 0,
    jobs: int | None = None,
    config_dir: str | Path | None = None,
    **options: Any,
) -> SelectionResult:
    """Choose the best features of a table, and score that choice on held-out samples.

    Parameters
    ----------
    frame : pandas or polars DataFrame, or a path
        It may have text, categories, dates, missing values and identifiers. It is not changed.
    target : column label, or array-like of shape (n_samples,)
        What to predict. A missing value is an unlabelled sample.
    k : int or "auto", default="auto"
        How many features. "auto" is the fewest that score within one standard error of the best.
    method : str or estimator, default="auto"
        A method's id, or a scikit-learn selector.
    group, time : column label, default=None
        Samples of a group stay on one side of every split, and with a time the past predicts the future.
        Without them, both are looked for in the data.
    include : column labels, default=()
        Features to keep. The others are selected given them, and they count towards ``k``.
    evaluator : str or estimator, default="auto"
        An evaluator's id, or a scikit-learn predictor. "auto" is the better of an SVM and boosted trees.
    metric : str or callable, default=None
        A metric's id, or a function of the truth and the predictions. None is balanced accuracy or R squared.
    folds, seed, jobs, config_dir, **options
        As the options of ``featsift select``, such as ``task``, ``drop``, ``keep`` and ``split_by``.

    Returns
    -------
    SelectionResult
        With ``selected``, ``to_dict()``, ``transform(frame)`` and ``report(folder)``.

    Raises
    ------
    ValueError
        For all that the command refuses.
    """
    with as_value_errors():
        for name in options:
            check_name("option", name, TABLE_OPTIONS)
        options |= {"target": target, "group": group, "time": time, "include": include}
        count = None if k in ("auto", None) else _whole("k", k, 1, 2**32)
        counts = _whole("folds", folds, 3, 20), _whole("seed", seed, 0, 2**32 - 1)
        workers = None if jobs is None else _whole("jobs", jobs, 1, 2**32)
        catalog = Catalog(None if config_dir is None else Path(config_dir))
        return analyse(frame, options, catalog, method, evaluator, metric, count, *counts, workers)


def analyse(
    table: Any,
    options: dict[str, Any],
    catalog: Catalog,
    method: Any,
    evaluator: Any,
    metric: Any,
    k: int | None,
    folds: int,
    seed: int,
    jobs: int | None,
    all_sizes: bool = False,
) -> SelectionResult:
    """As ``select``, but a refusal is a UsageError. ``options`` may be ``TABLE_OPTIONS`` and ``include``."""
    method, evaluator = _method(catalog, method), _evaluator(catalog, evaluator)
    if metric is not None and not callable(metric):
        check_name("metric", str(metric), METRICS)
    source = os.fspath(table) if isinstance(table, str | os.PathLike) else None
    try:
        problem = _problem(table, source, options, method)
        metric = add_function(metric, [problem.task]) if callable(metric) else metric
        request = Request(
            method, evaluator, metric or DEFAULT_METRICS[problem.task], k, folds, seed, jobs, all_sizes
        )
        _check(problem, request)
        inputs = [str(each) for each in (source, options.get("labels")) if each]
        return SelectionResult(Assessment(problem, request), inputs)
    except TableError as error:
        raise UsageError(str(error)) from error
    except (MemoryError, FloatingPointError, ValueError) as error:
        raise UsageError(
            f"{method.name} could not select from {source or 'the table'}: {str(error) or 'out of memory'}"
        ) from error


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise UsageError(f"{name} must be a whole number from {least} to {most}, not {value!r}.")
    return int(value)


def _method(catalog: Catalog, given: Any) -> Method:
    if isinstance(given, str):
        method = Method.from_config(catalog.load("method", given, dict))
    else:
        method = method_of(type(given).__name__, given)
    method.check()
    return method


def _evaluator(catalog: Catalog, given: Any) -> Evaluator | None:
    if not isinstance(given, str):
        return None if given is None else evaluator_of(given)
    return None if given == "auto" else Evaluator.from_config(catalog.load("evaluator", given, dict))


def _check(problem: SelectionProblem, request: Request) -> None:
    if problem.task not in request.method.tags.tasks:
        raise UsageError(
            f"{request.method.name} does not do {problem.task}. Choose another --method or --task."
        )
    if METRICS[request.metric].task != problem.task:
        fitting = ", ".join(name for name, each in METRICS.items() if each.task == problem.task)
        raise UsageError(f"{request.metric} is no metric for {problem.task}. Choose from: {fitting}.")
    if request.k and request.k < len(problem.included):
        raise UsageError(
            f"--k {request.k} is less than the {len(problem.included)} included columns, which it counts."
        )
    if request.evaluator:
        request.evaluator.check(problem.task)
        if request.evaluator.mirrored:
            raise UsageError(f"{request.evaluator.name} scores other features on purpose. Choose another.")


def _problem(table: Any, source: str | None, options: dict[str, Any], method: Method) -> SelectionProblem:
    labels = list(table.columns) if is_frame(table) else []
    given = {name: value for name, value in options.items() if value is not None}
    target, sheet = given.get("target"), None if source else sheet_from_frame(table)
    if isinstance(target, list | tuple) and target not in labels and (not sheet or len(target) != len(table)):
        if len(target) > 1:
            raise several_targets(list(map(str, target)))
        given["target"] = next(iter(target), "")
    elif sheet and not (isinstance(target, str | tuple) or np.isscalar(target) or target is None):
        given["target"] = _add_target(sheet, target)

    # A frame's labels need not be text, and the sheet has a name for each.
    names = {each.label: each.name for each in sheet.columns if each.label is not None} if sheet else {}
    for name, value in given.items():
        several = name in _SEVERAL and pd.api.types.is_list_like(value) and not _is_label(value, names)
        items = list(value) if several else [value]
        if name in _COLUMN_OPTIONS:
            if not all(isinstance(each, Hashable) for each in items):
                raise UsageError(f"{name} takes the label of a column, and not a {type(items[0]).__name__}.")
            items = [names.get(each, str(each)) for each in items]
        items = [checked_setting("select", name, each) for each in items]
        given[name] = tuple(items) if name in _SEVERAL else items[0]

    def filled(kind: type) -> Any:
        return kind(**{each.name: given[each.name] for each in fields(kind) if each.name in given})

    reading, roles = filled(Reading), filled(Roles)
    include: Sequence[str] = given.get("include", ())
    read = sheet or read_table(
        str(source), replace(reading, target=None) if roles.labels else reading, roles.verbatim
    )
    if isinstance(read, SparseSheet):
        if method.tags.input_tags.sparse:
            return sparse_problem(read, reading, roles, include)
        read = _dense(read, method)
    return make_problem(read, reading, roles, include)


def _is_label(value: Any, names: dict[Any, str]) -> bool:
    return isinstance(value, tuple) and value in names


def _dense(table: SparseSheet, method: Method) -> Sheet:
    try:
        return table.dense()
    except TableError as error:
        raise TableError(
            f"{error} {method.name} needs a dense table. A method such as cmim or fisher takes it sparse."
        ) from error


def _add_target(sheet: Sheet, values: Any) -> str:
    """Make the values a column of the sheet, and return its name. Samples match by position."""
    try:
        series = one_column(values).reset_index(drop=True)
    except ValueError as error:
        raise UsageError(str(error)) from error
    if len(series) != len(sheet.places):
        raise UsageError(f"The table has {len(sheet.places)} samples but the target has {len(series)}.")
    name = "target" if series.name is None else str(series.name)
    (column,) = sheet_from_frame(series.to_frame(name)).columns
    if same := sheet.matching(name):
        if same[0].text.equals(column.text):
            return name
        column.name = column.label = f"{name} (given)"
    sheet.columns.append(column)
    return column.name
