"""``featsift list``."""

from argparse import Namespace
from typing import Any

from featsift.datasets import DatasetConfig, Decoys, Sample
from featsift.experiments.errors import check_name
from featsift.experiments.exhibits.config import load_exhibit
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.declarations import Declaration, declaration


def main(args: Namespace) -> int:
    catalog = Catalog(args.config_dir)
    groups = list(catalog.options)
    if args.group:
        groups = [args.group.removesuffix("s")]
        check_name("group", groups[0], catalog.options)
    for group in groups:
        print(f"{group}:")
        for name in catalog.options[group]:
            print(f"  {name:23} {_describe(catalog, group, name, detailed=bool(args.group))}".rstrip())
    return 0


def _describe(catalog: Catalog, group: str, name: str, detailed: bool) -> str:
    """A user's own configs are checked as they are listed. Ours are only read, which is much faster."""
    if group == "experiment":  # by the first comment that is not its package
        lines = catalog.path(group, name).read_text(encoding="utf-8", errors="replace").splitlines()
        return next(
            (line[1:].strip() for line in lines if line.startswith("#") and "@package" not in line), ""
        )
    if group == "exhibit":
        exhibit = _exhibit(catalog, name)
        shows_test = exhibit.get("measures", ["test"]) == ["test"]
        return exhibit["title"] + (f" ({exhibit['evaluator']})" if shows_test else "")
    config = catalog.load(group, name, dict)
    if group == "dataset":
        return config.get("file") or _describe_dataset(_dataset(catalog, name, config), detailed)
    if group == "method" and detailed:
        tasks, defaults = _declaration(catalog, name, config)
        listed = " ".join(f"{key}={config.get(key, value)}" for key, value in defaults.items())
        return f"{config.get('label', config['name'])}; {' and '.join(tasks)}\n{'':26}{listed}"
    return config.get("label", "")


def _exhibit(catalog: Catalog, name: str) -> dict[str, Any]:
    if not catalog.is_built_in("exhibit", name):
        return vars(load_exhibit(catalog, name))
    values = catalog.load("exhibit", name, dict)
    return _exhibit(catalog, values["based_on"]) | values if "based_on" in values else values


def _dataset(catalog: Catalog, name: str, config: dict[str, Any]) -> DatasetConfig:
    if not catalog.is_built_in("dataset", name):
        return catalog.load("dataset", name, DatasetConfig)
    parts: dict[str, Any] = {"sample": Sample, "decoys": Decoys}
    return DatasetConfig(**config | {key: parts[key](**config[key]) for key in parts if config.get(key)})


def _describe_dataset(dataset: DatasetConfig, detailed: bool) -> str:
    kind = f"{dataset.classes} classes" if dataset.classes else dataset.task
    return f"{dataset.rows} x {dataset.width}, {kind}" + (f". {dataset.credit}" if detailed else "")


def _declaration(catalog: Catalog, name: str, config: dict[str, Any]) -> Declaration:
    if catalog.is_built_in("method", name) and (found := declaration(config)):
        return found
    from featsift.experiments.specs.methods import Method  # late, since it needs scikit-learn

    method = Method.from_config(config)
    method.check()
    return Declaration(method.tags.tasks, method.defaults)
