"""Adding another store's items to ours. Theirs is only read."""

import shutil
import zipfile
import zlib
from collections import Counter

from featsift.experiments.home import replacing
from featsift.experiments.store.files import Kind, Store

# Each comes after the kinds that it rests on, so that a merge can be cut short.
_KINDS: tuple[Kind, ...] = ("training", "selection", "evaluation", "failure", "run", "version")


def merge_store(theirs: Store, ours: Store) -> Counter[str]:
    """Count the items that were ``copied``, that are ``damaged``, and the evaluations that ``disagree``.

    Two processors can give one key two orders. Ours then stays, and takes no score of other columns.
    """
    counts = Counter[str]()
    ours.create()
    for kind in _KINDS:
        for key in theirs.keys(kind):
            known = ours.has(kind, key)
            if known and kind not in ("selection", "version"):
                continue
            if not _is_sound(theirs, kind, key):
                counts["damaged"] += 1
            elif kind == "evaluation" and not _scores_our_columns(theirs, ours, key):
                counts["disagree"] += 1
            elif not known or _supersedes(theirs, ours, kind, key):
                with replacing(ours.path(kind, key)) as temporary:
                    shutil.copyfile(theirs.path(kind, key), temporary)
                counts["copied"] += 1
    return counts


def _is_sound(store: Store, kind: Kind, key: str) -> bool:
    try:
        with zipfile.ZipFile(store.path(kind, key)) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error):
        return False


def _order(store: Store, key: str) -> list[int]:
    if not (store.has("selection", key) and _is_sound(store, "selection", key)):
        return []
    return store.arrays("selection", key, "order")["order"].tolist()


def _supersedes(theirs: Store, ours: Store, kind: Kind, key: str) -> bool:
    """A later note of a version does, and a greedy method's longer list of the same picks."""
    if kind == "version":
        mine, other = (store.meta(kind, key) or {"asked": ""} for store in (ours, theirs))
        return other["asked"] > mine["asked"]
    short, long = _order(ours, key), _order(theirs, key)
    return len(long) > len(short) and long[: len(short)] == short


def _scores_our_columns(theirs: Store, ours: Store, key: str) -> bool:
    meta = theirs.meta("evaluation", key) or {}
    mine, other = (set(_order(store, meta["source"])[: meta["k"]]) for store in (ours, theirs))
    return mine == other
