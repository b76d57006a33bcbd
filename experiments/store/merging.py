"""Adding another store's items to ours. Theirs is only read."""

import shutil
import zipfile
import zlib
from collections import Counter, defaultdict

from featsift.experiments.home import replacing
from featsift.experiments.store.files import Kind, Meta, Store
from featsift.experiments.store.logs import copy_log_and_curves
from featsift.experiments.store.versions import disagreements

_STAGES: tuple[Kind, ...] = ("training", "selection", "evaluation")
# Each comes after the kinds that it rests on, so that a merge can be cut short.
_KINDS: tuple[Kind, ...] = ("dependencies", *_STAGES, "failure", "run", "version")


def merge_store(theirs: Store, ours: Store) -> Counter[str]:
    """Count the items that were ``copied``, that are ``damaged``, and the evaluations that ``disagree``.

    Two processors can give one key two orders. Ours then stays, and takes no score of other features. Nor
    does it take the results of a user's code that read other files there than it has here.
    """
    counts = Counter[str]()
    ours.create()
    unlike = _unlike_code(theirs, ours)
    for kind in _KINDS:
        for key in theirs.keys(kind):
            known = ours.has(kind, key)
            if known and kind not in ("selection", "version"):
                continue
            if not _is_sound(theirs, kind, key):
                counts["damaged"] += 1
            elif unlike and _codes(theirs.meta(kind, key) or {}) & unlike:
                counts["disagree"] += kind == "evaluation"
            elif kind == "evaluation" and not _scores_our_features(theirs, ours, key):
                counts["disagree"] += 1
            elif not known or _supersedes(theirs, ours, kind, key):
                if kind in _STAGES or (
                    kind == "failure" and not any(ours.has(each, key) for each in _STAGES)
                ):
                    copy_log_and_curves(theirs, ours, key)
                with replacing(ours.path(kind, key)) as temporary:
                    shutil.copyfile(theirs.path(kind, key), temporary)
                counts["copied"] += 1
    return counts


def _unlike_code(theirs: Store, ours: Store) -> set[str]:
    """The versions of users' code whose dependencies differ between the stores."""
    notes = defaultdict(list)
    for store in (theirs, ours):
        for key in store.keys("dependencies"):
            if _is_sound(store, "dependencies", key) and (note := store.meta("dependencies", key)):
                notes[note["code"]].append(note)
    return {code for code, found in notes.items() if disagreements(found)}


def _codes(meta: Meta) -> set[str]:
    """The versions that an item rests on."""
    return {meta.get("code", ""), *meta.get("versions", [])}


def _is_sound(store: Store, kind: Kind, key: str) -> bool:
    try:
        with zipfile.ZipFile(store.path(kind, key)) as archive:
            return archive.testzip() is None
    except zipfile.BadZipFile, zlib.error:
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


def _scores_our_features(theirs: Store, ours: Store, key: str) -> bool:
    meta = theirs.meta("evaluation", key) or {}
    mine, other = (set(_order(store, meta["source"])[: meta["k"]]) for store in (ours, theirs))
    return mine == other
