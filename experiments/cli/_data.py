"""``featsift data``."""

import os
import sys
from argparse import Namespace

from featsift import datasets
from featsift.experiments.catalog import Catalog
from featsift.experiments.own.tables import TableConfig, describe_table


def main(args: Namespace) -> int:
    catalog = Catalog(args.config_dir)
    configs = [
        catalog.load("dataset", name, datasets.DatasetConfig)
        for name in args.names or catalog.options["dataset"]
    ]
    failed = False
    for config in configs:
        if isinstance(config, TableConfig):
            print(f"{config.name:16}read      {config.file}", *describe_table(config), sep=f"\n{'':26}")
            continue
        if args.no_download and not datasets.locate(config):
            print(f"{config.name:16}absent")
            continue
        try:
            dataset = datasets.load(config)
        except datasets.DatasetError as error:
            print(error, file=sys.stderr)
            failed = True
            continue
        found = datasets.locate(config)
        paths = found[1] if found else []
        print(f"{config.name:16}verified  {os.path.commonpath(paths) if paths else 'built in'}")
        if dataset.note:
            print(f"{'':26}{dataset.note}")
    return int(failed)
