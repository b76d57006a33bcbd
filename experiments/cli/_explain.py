"""Hydra's flags that print and run nothing: ``--cfg``, ``--info`` and ``--hydra-help``."""

from argparse import Namespace
from copy import deepcopy
from textwrap import fill
from typing import Any, cast

from omegaconf import DictConfig, OmegaConf

from featsift.experiments.cli._parsers import parsers
from featsift.experiments.errors import check_name
from featsift.experiments.specs.overrides import parse
from featsift.experiments.specs.resolving import hydra_config
from featsift.experiments.specs.sweep import Sweep
from featsift.library_internals import print_hydra_info


def explain(sweep: Sweep, args: Namespace) -> int:
    if args.hydra_help:
        print(_hydra_help(sweep))
    elif args.info:
        composer = sweep.composer
        first = [*(each for each in sweep.typed if each.is_hydra_override()), *parse(sweep.jobs[0].overrides)]
        with hydra_config(None):
            spelt = list(map(composer.spell, first))
            print_hydra_info(composer.application, args.info, composer.config_name, spelt)
    else:
        print("---\n".join(dict.fromkeys(_configs(sweep, args))), end="")
    return 0


def _configs(sweep: Sweep, args: Namespace) -> list[str]:
    """Each job's config. A sweeper has chosen no jobs yet, so its config is shown without its sweeps."""
    jobs = sweep.jobs[:1] if args.cfg == "hydra" or sweep.sweeper else sweep.jobs
    texts = []
    for job in jobs:
        with sweep.resolver.whole(job) as config:
            shown = deepcopy(job.grid.master if sweep.sweeper else config)
            OmegaConf.copy_cache(config, shown)
            texts.append(_text(shown, args))
            OmegaConf.copy_cache(shown, config)
    return texts


def _text(config: DictConfig, args: Namespace) -> str:
    keys = [str(key) for key in config if args.cfg == "all" or (key == "hydra") == (args.cfg == "hydra")]
    if args.cfg == "hydra":  # as in Hydra, which has --hydra-help for these
        OmegaConf.set_struct(config.hydra, False)
        del config.hydra["help"], config.hydra["hydra_help"]
    if args.package in (None, "_global_"):
        values = {key: _values(config, key, args.resolve) for key in keys}
        return OmegaConf.to_yaml(values)
    node: Any = config
    *parents, name = args.package.split(".")
    for parent in parents:
        check_name("package", parent, keys)
        node = node[parent]
        keys = list(map(str, node)) if OmegaConf.is_dict(node) else []
    check_name("package", name, keys or [".".join(parents)])
    if not OmegaConf.is_config(value := node[name]):
        return f"{value}\n"
    return f"# @package {args.package}\n{OmegaConf.to_yaml(value, resolve=args.resolve)}"


def _values(config: DictConfig, key: str, resolve: bool) -> Any:
    if not resolve:
        return cast(Any, OmegaConf.to_container(OmegaConf.masked_copy(config, key), enum_to_str=True))[key]
    value = config[key]
    return (
        OmegaConf.to_container(value, resolve=True, enum_to_str=True) if OmegaConf.is_config(value) else value
    )


def _hydra_help(sweep: Sweep) -> str:
    loader = sweep.composer.loader
    groups = {
        f"hydra/{name}": loader.get_group_options(f"hydra/{name}") for name in loader.list_groups("hydra")
    }
    listed = [
        fill(f"{group}: {', '.join(options)}", 100, initial_indent="  ", subsequent_indent="    ")
        for group, options in groups.items()
        if options
    ]
    heading = f"Hydra {sweep.grids[0].master.hydra.runtime.version}'s groups, as in hydra/job_logging=none:"
    ending = '\n"featsift run --cfg hydra" shows its config.'
    return "\n".join([parsers()[1]["run"].format_help(), heading, *listed, ending])
