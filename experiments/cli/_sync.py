"""``featsift sync``."""

from argparse import Namespace
from pathlib import Path

from tqdm import tqdm

from featsift.experiments.errors import UsageError
from featsift.experiments.execution.progress import say
from featsift.experiments.execution.tracking import Tracker, explain
from featsift.experiments.home import home
from featsift.experiments.store.entries import DESCRIBED, read_results
from featsift.experiments.store.files import Store
from featsift.experiments.store.manifests import failure_of, join, read_listings
from featsift.experiments.store.merging import merge_store
from featsift.experiments.store.rescoring import Rescorer


def main(args: Namespace) -> int:
    store, damaged = Store(home()), False
    scorer = Rescorer(store, args.metric)
    for theirs in [_store_in(folder) for folder in args.sources]:
        counts = merge_store(theirs, store)
        print(f"{theirs.folder}: copied {counts['copied']} files.")
        if counts["disagree"]:
            say(
                f"{counts['disagree']} evaluations were left there: they scored other columns than ours"
                " chose."
            )
        if counts["damaged"]:
            say(f"{counts['damaged']} files there are damaged or cut short, and were left. Copy them again.")
            damaged = True
    if args.no_tracking:
        return int(damaged)

    listings = list(join(read_listings(store, args.study), by_tuning=False))
    tracker, logged, unfinished = Tracker(home(), args.to), 0, 0
    for listing in tqdm(listings, unit=" runs", disable=None):
        results = read_results(
            listing["selection"], listing["evaluations"], listing["keeps_all"], store, scorer
        )
        lacking = (key for key in listing["evaluations"] if not store.has("evaluation", key))
        error = next(filter(None, (failure_of(store, listing, key) for key in lacking)), None)
        if not (results or error):
            unfinished += 1
            continue
        described = {name: listing[name] for name in DESCRIBED if name in listing}
        try:
            logged += tracker.log(listing, results and described | results, error)
        except Exception as fault:  # each kind of MLflow store has failures of its own
            say(f"FAILED to log to MLflow: {explain(fault)}")
            return 1
    tracker.close()
    held = len(listings) - logged - unfinished
    print(
        f"MLflow: logged {logged} runs, and {held} were there."
        + f" {unfinished} have not run." * bool(unfinished)
    )
    for note in store.damage_notes():
        say(note)
    return int(damaged or bool(store.damaged))


def _store_in(folder: Path) -> Store:
    """A home, or its store."""
    for place in (folder / "store", folder):
        if (place / "format.json").is_file():
            return Store(place.parent, place.name)
    raise UsageError(f"{folder} is neither a FEATSIFT_HOME nor its store.")
