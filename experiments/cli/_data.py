"""``featsift data``."""

import os
import sys
from argparse import Namespace

from featsift import datasets
from featsift.experiments.data.tables import TableConfig, describe_table
from featsift.experiments.specs.catalog import Catalog


def main(args: Namespace) -> int:
    catalog, configs, failed = Catalog(args.config_dir), [], []

    def fail(name: str, error: datasets.DatasetError) -> None:
        print(error, file=sys.stderr)
        print(f"{name:16}failed    {error.reason}")
        failed.append(name)

    for name in args.names or catalog.options["dataset"]:  # first, so that a misspelt name costs no download
        try:
            configs.append(catalog.load("dataset", name, datasets.DatasetConfig))
        except datasets.DatasetError as error:  # a table from OpenML is read to make its config
            fail(name, error)
    for config in configs:
        try:
            _verify(config, download=not args.no_download)
        except datasets.DatasetError as error:
            fail(config.name, error)
    return 1 if failed else 0


def _verify(config: datasets.DatasetConfig, download: bool) -> None:
    if isinstance(config, TableConfig):
        print(f"{config.name:16}read      {config.file}", *describe_table(config), sep=f"\n{'':26}")
        return
    if not (download or datasets.locate(config)):
        print(f"{config.name:16}absent")
        return
    dataset = datasets.load(config)
    found = datasets.locate(config)
    paths = found[1] if found else []
    print(f"{config.name:16}verified  {os.path.commonpath(paths) if paths else 'built in'}")
    if dataset.note:
        print(f"{'':26}{dataset.note}")
