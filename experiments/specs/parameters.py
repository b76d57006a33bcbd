"""In a sweep over several methods or evaluators, a parameter goes to those that have it."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import cache

from omegaconf import open_dict

from featsift.experiments.errors import check_name
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.evaluators import Evaluator
from featsift.experiments.specs.grids import Grid, Section
from featsift.experiments.specs.methods import Method
from featsift.experiments.specs.overrides import target

_SPACE = "_search_"


def distribute(
    catalog: Catalog, group: str, grids: list[Grid], elsewhere: Callable[[], list[Grid]] | None = None
) -> None:
    """Take from each section the given parameters that its class lacks, and refuse one that all lack.

    ``elsewhere`` gives other grids for whose classes a parameter may be meant.
    """
    sections = _sections(grids, group)
    if (len(sections) == 1 and not elsewhere) or not any(_given(each) for each in sections):
        return
    if any("${" in str(each.value.get("_target_")) for each in sections):  # the class is not known yet
        return

    @cache
    def accepted(section: Section) -> set[str]:
        return parameter_names(catalog, group, section)

    known = set().union(*map(accepted, sections))
    given = set().union(*map(_given, sections))
    if elsewhere and not given <= known:
        others = _sections(elsewhere(), group)
        known |= set().union(*map(accepted, others))
    names = " or ".join(dict.fromkeys(each.option for each in sections))
    for name in sorted(given - known - {"k", "task"}):
        if " or " in names:  # or else the class's own check says more, as it does for k and task
            check_name(f"{names} parameter", name, known)
    for grid in grids:
        for picks, section in grid.sections[group].items():
            if lacking := (_given(section) & known) - accepted(section):
                grid.sections[group][picks] = _without(section, lacking)


def _sections(grids: list[Grid], group: str) -> list[Section]:
    return [section for grid in grids for section in grid.sections[group].values()]


def _parameter(key: str) -> str:
    """``bins`` for both ``method.bins`` and ``method._search_.bins``."""
    _, name, *rest = key.split(".")
    return rest[0] if name == _SPACE and rest else name


def _given(section: Section) -> set[str]:
    return set(map(_parameter, section.given))


def is_typed(group: str, grid: Grid, typed: set[str]) -> bool:
    """Whether only the command line, which has the keys ``typed``, gave the group's parameters."""
    from_files = {key for file in grid.files if not file.path.startswith(f"{group}/") for key in file.values}
    keys = from_files | ({target(each) for each in grid.asked} - typed)
    return not any(key.startswith(f"{group}.") for key in keys)


def parameter_names(catalog: Catalog, group: str, section: Section) -> set[str]:
    """The class's parameters, and the keys that describe the config itself."""
    values = catalog.named(group, section.option, section.value)
    if group == "method":
        method = Method.from_config(values)
        return {*method.defaults, *(values.keys() - method.params.keys())}
    evaluator = Evaluator.from_config(values)
    parameters = (evaluator.parameters(task) for task in evaluator.targets)
    return (values.keys() - evaluator.params.keys()).union(*parameters)


def _without(section: Section, names: set[str]) -> Section:
    node = deepcopy(section.node)
    with open_dict(node):
        for name in names:
            if name in section.value:
                del node[name]
            if name in (section.value.get(_SPACE) or {}):
                del node[_SPACE][name]
    left_out = frozenset(key for key in section.given if _parameter(key) in names)
    return replace(section, node=node, given=section.given - left_out, left_out=left_out)
