"""The ``featsift`` command. Each subcommand is a module with a ``main``, imported only when needed."""

import argparse
import gc
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from featsift.experiments.errors import UsageError, check_name

_RUN_EXAMPLES = """\
examples:
  featsift run method=gradenfs_epoch dataset=madelon evaluator=knn 'k=[10,20]'
  featsift run -m method=gradenfs_epoch,stg dataset=madelon seed=0,1 method.epochs=20 study=short

keys: method, dataset, evaluator, protocol, budget, k, seed, study, device, and the parameters of the first
four, as in method.epochs=20. "featsift list" shows the options."""


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _size(least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= float(text) <= most:
            raise argparse.ArgumentTypeError(f"{text} is not from {least} to {most}")
        return float(text)

    return number


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(prog="featsift", description="Run and reproduce feature selection.")
    commands = parser.add_subparsers(title="commands")

    configs = argparse.ArgumentParser(add_help=False)
    configs.add_argument("--config-dir", type=Path, metavar="DIR", help="a folder of your own configs")
    work = argparse.ArgumentParser(add_help=False, parents=[configs])
    work.add_argument("--jobs", type=_count, metavar="N", help="how many cores to use (default: all)")
    work.add_argument("--dry-run", action="store_true", help="list what would be computed, and stop")

    run = commands.add_parser(
        "run",
        parents=[work],
        help="run a method, or a sweep, from Hydra overrides",
        epilog=_RUN_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    run.add_argument("overrides", nargs="*", metavar="key=value")
    run.add_argument("-m", "--multirun", action="store_true", help="sweep over values such as seed=0,1")
    run.add_argument("--cfg", nargs="?", const="job", choices=["job"], help="print the config, and stop")

    grid = argparse.ArgumentParser(add_help=False)
    grid.add_argument("exhibit", help="such as gradenfs/table2, or the path of your own YAML file")
    grid.add_argument("--budget", default="standard", help="quick, standard (the default) or paper")
    grid.add_argument("--datasets", type=_names, metavar="A,B", help="in place of the exhibit's")
    grid.add_argument("--methods", type=_names, metavar="A,B", help="in place of the exhibit's")
    grid.add_argument("--seeds", type=_count, metavar="N", help="use the seeds 0 to N-1")
    grid.add_argument("--device", default="cpu", help="where the torch methods run, such as cuda")

    reproduce = commands.add_parser(
        "reproduce", parents=[grid, work], help="compute and draw a table or figure"
    )
    reproduce.add_argument(
        "--from-record", action="store_true", help="borrow cells from the committed record"
    )

    plot = commands.add_parser(
        "plot", parents=[grid, configs], help="draw a table or figure, computing nothing"
    )
    plot.add_argument(
        "--source", choices=["store", "record"], help="default: your store, and the record for the rest"
    )
    plot.add_argument(
        "--format", type=_names, metavar="A,B", help="pdf, png, svg, md or csv; for a table md, tex or csv"
    )
    plot.add_argument("--width", type=_size(1, 50), metavar="INCHES", help="a column is 3.4, and a page 7")
    plot.add_argument("--height", type=_size(0.5, 50), metavar="INCHES")
    plot.add_argument("--font", metavar="NAME", help="such as STIXGeneral, which is like Times")
    plot.add_argument("--font-size", type=_size(1, 100), metavar="POINTS", help="default: 8")
    plot.add_argument("--dpi", type=_size(10, 1200), help="of a PNG file (default: 150)")

    listing = commands.add_parser("list", parents=[configs], help="show the methods, datasets and exhibits")
    listing.add_argument("group", nargs="?", help="only this group, such as method")

    data = commands.add_parser("data", parents=[configs], help="fetch and verify datasets")
    data.add_argument("names", nargs="*", metavar="DATASET", help="default: all")
    data.add_argument("--no-download", action="store_true", help="verify only what is on this machine")

    ui = commands.add_parser("ui", help="open the runs in MLflow")
    ui.add_argument("--port", type=_count, default=5000)
    return parser, dict(commands.choices)


def main(arguments: Sequence[str] | None = None) -> int:
    """Return 0 on success, 1 if a job or download failed, 2 for bad usage and 130 after Ctrl-C."""
    gc.set_threshold(50_000)  # or else collecting takes a fifth of the time that the imports do
    parser, commands = _parsers()
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if command.startswith("-"):
        parser.parse_args([command])
    try:
        check_name("command", command, commands)
        args = commands[command].parse_intermixed_args(rest)
        from featsift.datasets import DatasetError

        try:
            return import_module(f"{__name__}._{command}").main(args)
        except (DatasetError, OSError) as error:
            print(f"featsift: {error}", file=sys.stderr)
            return 1
    except UsageError as error:
        print(f"featsift: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nStopped. Finished work is kept, and the same command goes on from there.", file=sys.stderr)
        return 130
