"""``featsift sync``."""

from argparse import Namespace
from pathlib import Path

from tqdm import tqdm

from featsift.experiments.errors import UsageError
from featsift.experiments.execution.progress import say
from featsift.experiments.execution.tracking import Tracker
from featsift.experiments.home import home
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.store.entries import as_entry, read_results
from featsift.experiments.store.files import Store
from featsift.experiments.store.manifests import failure_of, join, read_manifests
from featsift.experiments.store.merging import merge_store
from featsift.experiments.store.rescoring import Rescorer


def main(args: Namespace) -> int:
    Catalog(args.config_dir)  # which reads the user's metrics
    store, damaged = Store(home()), False
    scorer = Rescorer(store, args.metric)
    for theirs in [_store_in(folder) for folder in args.sources]:
        counts = merge_store(theirs, store)
        print(f"{theirs.folder}: copied {counts['copied']} files.")
        if counts["disagree"]:
            say(
                f"{counts['disagree']} evaluations were left there: they scored other features than ours,"
                " or their code read other files."
            )
        if counts["damaged"]:
            say(f"{counts['damaged']} files there are damaged or cut short, and were left. Copy them again.")
            damaged = True
    if args.no_tracking:
        return int(damaged)

    manifests = list(join(read_manifests(store, args.study), by_tuning=False))
    tracker, logged, held, unfinished = Tracker(home(), args.to, restore=args.study is not None), 0, 0, 0
    for manifest in tqdm(manifests, unit=" runs", disable=None):
        if manifest["study"] in tracker.stopped:
            continue
        results = read_results(manifest, store, scorer)
        lacking = (key for key in manifest["evaluations"] if not store.has("evaluation", key))
        error = next(filter(None, (failure_of(store, manifest, key) for key in lacking)), None)
        if not (results or error):
            unfinished += 1
        elif tracker.log(manifest, results and as_entry(manifest, results), error):
            logged += 1
        elif manifest["study"] not in tracker.stopped:
            held += 1
    tracker.close(scorer)
    waiting = f" {unfinished} have not run." if unfinished else ""
    print(f"MLflow: logged {logged} runs, and {held} were there.{waiting}")
    for note in store.damage_notes():
        say(note)
    return int(damaged or bool(store.damaged or tracker.faults))


def _store_in(folder: Path) -> Store:
    """A home, or its store."""
    for place in (folder / "store", folder):
        if (place / "format.json").is_file():
            return Store(place.parent, place.name)
    raise UsageError(f"{folder} is neither a FEATSIFT_HOME nor its store.")
