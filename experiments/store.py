"""The store: one file for each finished stage. ``docs/storage.md`` describes the format."""

import json
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from featsift.experiments.errors import UsageError

FORMAT = 1

Stage = Literal["training", "selection", "evaluation"]
Kind = Stage | Literal["run"]
Meta = dict[str, Any]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path to write, and move it onto ``path`` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


class Store:
    """Each item is a zip file of ``meta.json`` and ``.npy`` arrays, which ``numpy.load`` opens."""

    def __init__(self, home: Path) -> None:
        self.folder = home / "store"
        self._marker = self.folder / "format.json"
        if self._marker.exists() and (found := json.loads(self._marker.read_bytes())["format"]) > FORMAT:
            raise UsageError(f"{self.folder} has format {found}; this featsift reads {FORMAT}. Upgrade it.")

    def path(self, kind: Kind, key: str) -> Path:
        return self.folder / kind / key[:2] / f"{key}.npz"

    def keys(self, kind: Kind) -> list[str]:
        return sorted(path.stem for path in (self.folder / kind).glob("*/*.npz"))

    def write(self, kind: Kind, key: str, meta: Meta, arrays: Mapping[str, NDArray[Any]]) -> None:
        if not self._marker.exists():
            with replacing(self._marker) as temporary:
                temporary.write_text(json.dumps({"format": FORMAT}))
        with (
            replacing(self.path(kind, key)) as temporary,
            zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            archive.writestr("meta.json", json.dumps(meta))
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)

    def meta(self, kind: Kind, key: str) -> Meta | None:
        """An item's description, or None if it is absent or was cut short, and so has to be made."""
        try:
            with zipfile.ZipFile(self.path(kind, key)) as archive:
                return json.loads(archive.read("meta.json"))
        except (FileNotFoundError, zipfile.BadZipFile, zlib.error):
            return None

    def arrays(self, kind: Kind, key: str) -> dict[str, NDArray[Any]]:
        with np.load(self.path(kind, key)) as archive:
            return {name: archive[name] for name in archive if name != "meta.json"}
