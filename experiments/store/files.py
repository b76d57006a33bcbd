"""The store: one file for each finished stage. ``docs/storage.md`` describes the format."""

import json
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from featsift.experiments.errors import UsageError
from featsift.experiments.hashing import as_json
from featsift.experiments.home import replacing
from featsift.experiments.store.archives import as_array, is_whole, read_end, read_members

FORMAT = 1

Stage = Literal["training", "selection", "evaluation"]
Kind = Stage | Literal["run", "failure", "version", "dependencies", "curves"]
Meta = dict[str, Any]
Arrays = dict[str, NDArray[Any]]
#: How the ``problem`` starts that a stage has in place of a result.
TIMED_OUT = "Over the time limit"


class Damaged(OSError):
    """A stored file could not be read, and has been set aside."""


class Store:
    """Each item is a zip file of ``meta.json`` and ``.npy`` arrays, which ``numpy.load`` opens.

    An item that cannot be read counts as missing, and joins ``damaged``.
    """

    def __init__(self, home: Path, name: str = "store") -> None:
        self.folder = home / name
        self.damaged: set[str] = set()
        self._marker = self.folder / "format.json"
        try:
            found = json.loads(self._marker.read_bytes())["format"] if self._marker.exists() else FORMAT
        except ValueError as error:
            raise UsageError(
                f"{self._marker} is damaged. It holds only the store's version: delete it, and run the"
                " command again with the featsift that last wrote there, or a later one."
            ) from error
        if found > FORMAT:
            raise UsageError(f"{self.folder} has format {found}; this featsift reads {FORMAT}. Upgrade it.")

    def path(self, kind: Kind, key: str) -> Path:
        return Path(self._name(kind, key))

    def _name(self, kind: Kind, key: str) -> str:
        return f"{self.folder}/{kind}/{key[:2]}/{key}.npz"

    def keys(self, kind: Kind) -> list[str]:
        return sorted(path.stem for path in (self.folder / kind).glob("*/*.npz"))

    def stamp(self, *kinds: Kind) -> list[int]:
        """Times that change whenever an item of these kinds is written or removed."""
        return [each.stat().st_mtime_ns for kind in kinds for each in sorted((self.folder / kind).glob("*"))]

    def create(self) -> None:
        if not self._marker.exists():
            with replacing(self._marker) as temporary:
                temporary.write_text(json.dumps({"format": FORMAT}))

    def write(self, kind: Kind, key: str, meta: Meta, arrays: Arrays) -> None:
        self.create()
        with (
            replacing(self.path(kind, key)) as temporary,
            zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            archive.writestr("meta.json", as_json(meta))
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        self.damaged.discard(self._name(kind, key))

    def has(self, kind: Kind, key: str) -> bool:
        """Whether an item is there to its last byte. This reads only its end."""
        try:
            whole = is_whole(self._name(kind, key))
        except FileNotFoundError:
            return False
        if not whole:
            self.damaged.add(self._name(kind, key))
        return whole

    def checksums(self, kind: Kind, key: str) -> bytes:
        """The end of an item that must be there, which lists the size and checksum of 20 members or more."""
        return read_end(self._name(kind, key), 2048)

    def meta(self, kind: Kind, key: str) -> Meta | None:
        """An item's description, or None if it has to be made."""
        found = self.find(kind, key)
        return found[0] if found else None

    def find(self, kind: Kind, key: str, *names: str) -> tuple[Meta, Arrays] | None:
        """An item's description and those of the arrays ``names`` that it has, or None."""
        try:
            return self._read(kind, key, names)
        except FileNotFoundError, Damaged:
            return None

    def arrays(self, kind: Kind, key: str, *names: str) -> Arrays:
        """Of an item that must be there: all its arrays, or those of ``names`` that it has."""
        return self._read(kind, key, names or None)[1]

    def _read(self, kind: Kind, key: str, names: Iterable[str] | None) -> tuple[Meta, Arrays]:
        path = self._name(kind, key)
        wanted = None if names is None else ["meta.json", *[f"{name}.npy" for name in names]]
        try:
            members = read_members(path, wanted)
        except (zipfile.BadZipFile, zlib.error) as error:
            self.damaged.add(path)
            with suppress(OSError):  # so that ``has`` no longer counts it
                Path(path).replace(f"{path}.damaged")
            raise Damaged(f"{path} is damaged. The command that made it will make it again.") from error
        meta = json.loads(members.pop("meta.json").decode())
        return meta, {name.removesuffix(".npy"): as_array(content) for name, content in members.items()}

    def damage_notes(self) -> list[str]:
        if not self.damaged:
            return []
        more = f", and {len(self.damaged) - 1} more files," if len(self.damaged) > 1 else ""
        return [
            f"Damaged or cut short: {min(self.damaged)}{more} in the store. That work counts as not done."
        ]
