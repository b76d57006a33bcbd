"""Every job's config in a sweep, without composing each one.

Hydra takes a tenth of a second to compose a config. But most overrides change one top-level key, and so a
grid composes each key's values apart, at the cost of their sum and not their product. An override that may
change more, such as an experiment file, gives a grid of its own for each of its values.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, cast

from hydra.core.override_parser.types import Override
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from featsift.experiments.errors import UsageError
from featsift.experiments.specs.catalog import config_errors
from featsift.experiments.specs.composer import Composer, File
from featsift.experiments.specs.overrides import choices, example, latest, lines, parse, target
from featsift.experiments.specs.schema import GROUP_KEYS, KEYS, OPEN_GROUPS, RunConfig, check_key, leaves

#: A plain override for each value of one key.
Axis = list[Override]


@dataclass(frozen=True, eq=False)
class Section:
    """What a top-level key holds, with any interpolations left open.

    ``given`` has the dotted keys that overrides or an experiment file set, and ``left_out`` those that were
    meant for another method or evaluator.
    """

    node: Any
    option: str = ""
    given: frozenset[str] = frozenset()
    left_out: frozenset[str] = frozenset()

    @cached_property
    def value(self) -> Any:
        return OmegaConf.to_container(self.node) if OmegaConf.is_config(self.node) else self.node


class JobConfig(NamedTuple):
    """What Hydra calls a job: one combination of a sweep's values. It makes a run for each seed and fold."""

    grid: Grid
    overrides: list[str]
    sections: dict[str, Section]
    number: int


class Grid:
    """The product of some axes, each of which changes only one top-level key.

    ``master`` is the config before any sweep, and ``asked`` has its sweeper's params and the command line.
    """

    def __init__(
        self, composer: Composer, master: DictConfig, asked: list[Override], axes: list[Axis], multirun: bool
    ) -> None:
        self.master, self.asked, self.multirun, self._composer = master, asked, multirun, composer
        self._axes = [axis for axis in axes if not axis[0].is_hydra_override()]
        self._chosen = [axis for axis in axes if axis[0].is_hydra_override() or composer.is_group(axis[0])]
        self.base = self._composed(0)
        composer.check_choices(self.base)
        self.files = composer.files([axis[0] for axis in self._chosen])
        self._places = {
            key: [place for place, axis in enumerate(self._axes) if target(axis[0]).split(".")[0] == key]
            for key in KEYS
        }
        self._typed = OmegaConf.structured(RunConfig)
        #: For each key, a section for each combination of its own axes.
        self.sections = {key: self._sections(key) for key in KEYS}

    def _composed(self, place: int) -> DictConfig:
        """Since the groups are independent, one composition serves an option of each."""
        return self._composer.compose([axis[place % len(axis)] for axis in self._chosen])

    def _sections(self, key: str) -> dict[tuple[int, ...], Section]:
        axes, sections = [self._axes[place] for place in self._places[key]], {}
        in_files = _set_from_outside(self.files, key)
        for name in in_files:
            check_key(name)
        for picks in product(*(range(len(axis)) for axis in axes)):
            chosen, values = None, []
            for axis, pick in zip(axes, picks, strict=True):
                if key in GROUP_KEYS and axis[pick].key_or_group == key:
                    chosen = pick, str(axis[pick].value())
                else:
                    values.append(axis[pick])
            with config_errors():
                if key not in GROUP_KEYS:
                    sections[picks] = Section(self._single_value(key, values))
                    continue
                whole = self._option(key, *chosen) if chosen else self._section_in(self.base, key)
                node = _updated(whole.node, values)
            given = in_files | whole.given | set(map(target, values))
            sections[picks] = Section(node, whole.option, frozenset(given))
        return sections

    def _option(self, group: str, place: int, option: str) -> Section:
        """One of our own options needs no composing, if no other file has a say in its group."""
        catalog = self._composer.catalog
        if place and group in OPEN_GROUPS and catalog.is_built_in(group, option):
            keys = (key for file in self._other_files(group) for key in file.values)
            if not any(key.partition(".")[0] == group for key in keys):
                return Section(OmegaConf.create(catalog.unresolved(group, option)), option)
        return self._section_in(self._composed(place), group)

    def _section_in(self, config: DictConfig, group: str) -> Section:
        given = frozenset(self._changed_by_subgroups(group, config))
        return Section(config[group], config.hydra.runtime.choices[group], given)

    def _other_files(self, group: str) -> list[File]:
        """All but those of the group's first option."""
        own = self._composer.lineage(group, self.base.hydra.runtime.choices[group]) or []
        return [file for file in self.files if file.path not in {each.path for each in own}]

    def _single_value(self, key: str, overrides: list[Override]) -> Any:
        config = self.base
        if overrides:
            config = self._typed
            config[key] = overrides[-1].value()  # which checks its type
        if OmegaConf.is_missing(config, key):
            raise UsageError(f"{key} has no value. Give one, as {key}=VALUE.")
        return cast(Any, OmegaConf.to_container(OmegaConf.masked_copy(config, key)))[key]

    def _changed_by_subgroups(self, group: str, config: DictConfig) -> set[str]:
        """The keys that other files in the group's folder changed, as with ``method/optimizer=sgd``."""
        others = [file for file in self._other_files(group) if file.path.startswith(f"{group}/")]
        if not others:
            return set()
        usual = leaves(self._composer.catalog.unresolved(group, config.hydra.runtime.choices[group]), group)
        values = leaves(OmegaConf.to_container(config[group]), group)
        keys = {key for file in others for key in file.values if key in values}
        return {key for key in keys if key not in usual or usual[key] != values[key]}

    def jobs(self, first: int) -> Iterator[JobConfig]:
        """In Hydra's order, numbered from ``first``. No two have the same overrides."""
        written = [lines(axis) for axis in self._axes]
        keys, seen = [target(axis[0]) for axis in self._axes], set[tuple[str, ...]]()
        for picks in product(*(range(len(axis)) for axis in self._axes)):
            sections = {
                key: self.sections[key][tuple(picks[place] for place in places)]
                for key, places in self._places.items()
            }
            left_out = sections["method"].left_out | sections["evaluator"].left_out
            overrides = [
                written[place][pick] for place, pick in enumerate(picks) if keys[place] not in left_out
            ]
            if tuple(overrides) not in seen:
                yield JobConfig(self, overrides, sections, first + len(seen))
                seen.add(tuple(overrides))


def make_grids(composer: Composer, typed: Sequence[Override], multirun: bool) -> list[Grid]:
    """The grids that a command line asks for. If a sweeper will choose the values, one of each stands in."""
    master = composer.compose(typed)
    searching, mode = sweeper_of(master) is not None, master.hydra.mode
    has_sweeper = searching and any(each.key_or_group == "hydra/sweeper" for each in typed)
    multirun = multirun or mode == RunMode.MULTIRUN or (mode is None and has_sweeper)
    asked = latest([*_sweeper_params(master), *typed]) if multirun else list(typed)
    axes = []
    for override in asked:
        if override.is_sweep_override() and not multirun:
            raise UsageError(f"{override.input_line} is a sweep, which needs -m: featsift run -m ...")
        if not composer.is_group(override):
            composer.spell(override)  # which checks its key
            axes.append([example(override)] if searching else choices(override, []))
        else:
            axes.append(choices(override, composer.options(override.key_or_group)))

    # The master has not seen these choices of files.
    unseen = [
        axis
        for override, axis in zip(asked, axes, strict=True)
        if composer.is_group(override) and (override.is_sweep_override() or override not in typed)
    ]
    if (axis := _entangled(composer, unseen, axes)) is None:
        return [Grid(composer, master, asked, axes, multirun)]
    key = target(axis[0])
    grids = []
    for choice in axis:
        others = [choice if target(each) == key else each for each in typed]
        grids += make_grids(composer, others if choice in others else [choice, *others], multirun)
    return grids


def _entangled(composer: Composer, unseen: list[Axis], axes: list[Axis]) -> Axis | None:
    """The first axis of files whose effect may reach, or depend on, another top-level key."""
    if not unseen:
        return None
    files = []
    for axis in unseen:
        if (group := target(axis[0])) not in GROUP_KEYS:
            return axis
        for choice in axis:
            if (lineage := composer.lineage(group, str(choice.value()))) is None:
                return axis
            files += lineage
    files += composer.files([axis[0] for axis in axes if composer.is_group(axis[0])])
    # One group's option may choose another's file. And to merge into an interpolation, OmegaConf follows it.
    chooses = any("${" in repr(file.defaults) for file in files)
    values = [pair for file in files for pair in file.values.items()]
    referring = tuple(f"{key}." for key, value in values if isinstance(value, str) and "${" in value)
    return unseen[0] if chooses or any(key.startswith(referring) for key, _ in values) else None


def sweeper_of(config: DictConfig) -> str | None:
    """The name of the sweeper that chooses the values, unless it is Hydra's basic one."""
    kind = str(config.hydra.sweeper._target_)
    return None if kind.endswith(".BasicSweeper") else kind.rpartition(".")[2].removesuffix("Sweeper").lower()


def _sweeper_params(master: DictConfig) -> list[Override]:
    with config_errors():
        params = OmegaConf.select(master, "hydra.sweeper.params") or {}
        overrides = parse(f"{key}={value}" for key, value in params.items())
    for override in overrides:
        if override.is_hydra_override():
            raise UsageError(f"hydra.sweeper.params cannot set Hydra's own {override.key_or_group}.")
    return overrides


def _set_from_outside(files: list[File], key: str) -> set[str]:
    """The settings under ``key`` that files from outside its own folder give."""
    outside = (file for file in files if not file.path.startswith(f"{key}/"))
    return {name for file in outside for name in file.values if name.startswith(f"{key}.")}


def _updated(node: DictConfig, overrides: list[Override]) -> DictConfig:
    """A group's values after some overrides, which are applied as Hydra applies them."""
    node = deepcopy(node) if overrides else node
    for override in overrides:
        group, _, setting = override.key_or_group.partition(".")
        OmegaConf.update(node, setting, override.value(), merge=True, force_add=group in OPEN_GROUPS)
    return node
