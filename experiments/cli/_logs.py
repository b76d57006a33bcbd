"""``featsift logs``."""

import sys
from argparse import Namespace

from featsift.experiments.errors import check_name
from featsift.experiments.home import home
from featsift.experiments.store.files import Store
from featsift.experiments.store.logs import log_path, read_curves, read_log, stages_of
from featsift.experiments.store.manifests import join, latest_only, read_manifests, run_name


def main(args: Namespace) -> int:
    store = Store(home())
    manifests = list(join(latest_only(read_manifests(store, args.study), store)[0], by_tuning=False))
    for group, names in (("method", args.methods), ("dataset", args.datasets)):
        for name in names or []:
            check_name(f"{group} in this study:", name, {each[group] for each in manifests})
        manifests = [each for each in manifests if not names or each[group] in names]
    # Runs may share a job, which then goes by the last of them.
    titles = {
        key: f"{run_name(manifest)}: {title}"
        for manifest in manifests
        if args.seed in (None, manifest["seed"])
        for key, title in stages_of(manifest)
    }
    shown = [
        _show(store, key, title) for key, title in titles.items() if not args.failed or _failed(store, key)
    ]
    if not any(shown):
        print("None of these jobs has a log or a curve.", file=sys.stderr)
    return 0


def _failed(store: Store, key: str) -> bool:
    is_stored = store.has("training", key) or store.has("selection", key) or store.has("evaluation", key)
    return store.has("failure", key) and not is_stored


def _show(store: Store, key: str, title: str) -> bool:
    """Print a job's log and the ends of its curves, and say whether it has either."""
    log, curves = read_log(store, key), read_curves(store, key)
    if log:
        print(f"== {title} ({log_path(store, key)})\n{log.rstrip()}\n")
    if curves:
        print(f"== {title} ({store.path('curves', key)})")
        for name, points in curves.items():
            ends = (f"{value:.4g} at step {step:.0f}" for step, value in points[[0, -1]])
            print(f"{name}: from {' to '.join(ends)}")
        print()
    return bool(log or curves)
