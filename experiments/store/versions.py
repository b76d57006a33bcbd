"""Which version of a method or an evaluator is on disk now. The store's keys are made from it.

Code is hashed before it runs. What else a user's code reads, such as a helper that it loads by name or a JSON
file, is known only afterwards, so each job notes those dependencies in the store. They belong to a
*generation* of that code. A generation is current while all its dependencies are as they were noted. When
none is, a new one starts, which gives new keys, and the earlier results stay for when the edit is undone.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from featsift.experiments.errors import UsageError
from featsift.experiments.hashing import digest, file_digest, module_source, source_digest
from featsift.experiments.home import now
from featsift.experiments.specs.evaluators import Evaluator
from featsift.experiments.specs.methods import Method
from featsift.experiments.store.files import Meta, Store

#: The state of each dependency, by its name: one of the kinds of ``state_of``, a colon, and a path or module.
Dependencies = dict[str, str | None]


class HarnessCode(NamedTuple):
    """Hashes of the harness's code that trains and selects, and of that which evaluates."""

    selecting: str
    evaluating: str


class Version(NamedTuple):
    """``own`` hashes a class's code, and ``context`` the harness's code and the latest ``--rerun``."""

    own: str | None
    context: str
    #: None for code whose dependencies are not watched: featsift's, and a library's predictor.
    generation: str | None = None

    @property
    def family(self) -> str:
        """What all the generations have in common."""
        return digest(self.own, self.context)

    @property
    def code(self) -> str:
        return digest(*self)


class Versions:
    """With ``rerun``, a time, no method has the version of any result from before then."""

    def __init__(self, store: Store, harness: HarnessCode, rerun: str | None = None) -> None:
        self._store, self._harness, self._rerun = store, harness, rerun
        self._of_method = cache(self._of_method_code)
        self._of_evaluators: dict[tuple[int, str], tuple[Evaluator, Version]] = {}
        self._version = cache(self._find_version)

    def of_method(self, method: Method) -> Version:
        return self._of_method(method.name, method.code, method.is_built_in)

    def of_evaluator(self, evaluator: Evaluator, task: str) -> Version:
        if (place := (id(evaluator), task)) not in self._of_evaluators:  # runs share their parts
            version = self._version(evaluator.code(task), self._harness.evaluating, evaluator.is_users(task))
            self._of_evaluators[place] = evaluator, version  # kept, so that its id is not used again
        return self._of_evaluators[place][1]

    def _of_method_code(self, name: str, code: str, built_in: bool) -> Version:
        rerun = self._rerun or (self._store.meta("version", _rerun_key(name)) or {}).get("asked")
        return self._version(code, digest(self._harness.selecting, rerun), not built_in)

    def _find_version(self, own: str | None, context: str, watched: bool) -> Version:
        version = Version(own, context)
        if not watched:
            return version
        generations = _generations(_notes(self._store, version.family))
        names = {name for notes in generations.values() for note in notes for name in note["dependencies"]}
        present = {name: state_of(name) for name in names}
        for generation, notes in reversed(generations.items()):
            if all(note["dependencies"].items() <= present.items() for note in notes):
                return version._replace(generation=generation)
        return version._replace(generation=digest(sorted(generations), present) if generations else "")


def note_rerun(store: Store, methods: Iterable[str], time: str) -> None:
    """Make later commands use the results of a ``--rerun``, and not those before it."""
    for name in methods:
        store.write("version", _rerun_key(name), {"of": f"rerun of {name}", "asked": time}, {})


def note_dependencies(store: Store, version: Version, dependencies: Dependencies) -> None:
    """Add what a job has read to its generation. It must agree with what the other jobs have read."""
    key = version.family[:12] + digest(version.generation, dependencies)[:12]
    if not store.has("dependencies", key):
        note = {"code": version.code, "generation": version.generation, "dependencies": dependencies}
        store.write("dependencies", key, note | {"noted": now()}, {})
    if edited := disagreements(
        note for note in _notes(store, version.family) if note["code"] == version.code
    ):
        raise UsageError(
            f"{edited[0].partition(':')[2]} has been edited since the work began. Run the command again."
        )


def disagreements(notes: Iterable[Meta]) -> list[str]:
    """The dependencies that some notes of one generation have in different states."""
    states = defaultdict(set)
    for note in notes:
        for name, state in note["dependencies"].items():
            states[name].add(state)
    return [name for name, found in states.items() if len(found) > 1]


def state_of(dependency: str) -> str | None:
    """A hash of a dependency as it is now, or None if it is not there."""
    kind, _, name = dependency.partition(":")
    path = module_source(name) if kind in ("module", "location") else Path(name)
    try:
        if path is None:
            return None
        if kind == "location":
            return str(path)
        if kind == "folder":
            return digest(sorted(each.name for each in path.iterdir() if each.name != "__pycache__"))
        return file_digest(path) if kind == "file" else source_digest(path)
    except OSError, SyntaxError:
        return None


def _rerun_key(method: str) -> str:
    return digest("rerun", method)


def _notes(store: Store, family: str) -> list[Meta]:
    keys = (key for key in store.keys("dependencies") if key.startswith(family[:12]))
    return [note for key in keys if (note := store.meta("dependencies", key))]


def _generations(notes: list[Meta]) -> dict[str, list[Meta]]:
    """The notes of each generation, oldest first."""
    generations = defaultdict(list)
    for note in sorted(notes, key=lambda note: note["noted"]):
        generations[note["generation"]].append(note)
    return generations
