"""Reading ARFF with liac-arff, whose header syntax is narrower than that of the files in circulation."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:(['"])((?:\\.|(?!\1)[^\\])*)\1|([^\s{]++))\s*(.+)""", re.I)
_DATE = re.compile(r"""date\b\s*(?:(['"])((?:\\.|(?!\1)[^\\])*)\1|([^\s%]+))?""", re.I)
# liac-arff would cut the fractions off an integer attribute, where Weka keeps them, and it has no dates.
_TYPES = {"integer": "numeric", "real": "numeric", "date": "string"}


class Attribute(NamedTuple):
    """A missing value is NaN or None. A date is text, in Java's ``date_format``, or ISO if that is blank."""

    name: str
    values: NDArray[Any]
    nominal: bool
    date_format: str | None


def read_arff(lines: Iterable[str]) -> list[Attribute]:
    import arff

    source = _Source(lines)
    try:
        content = arff.load(iter(source), return_type=arff.DENSE_GEN)
        kinds = [kind for _, kind in content["attributes"]]
        # Row by row, since MNIST would take 2 GB as lists.
        row = np.dtype([("", np.float64 if kind == "NUMERIC" else object) for kind in kinds])
        table = np.fromiter(map(tuple, content["data"]), row)
    except arff.ArffException as error:
        # Its own formatting lacks the line of a row, and fails on a value that holds a percent sign.
        raise ValueError(error.message.replace("%d", str(source.number), 1)) from error
    columns = []
    for (name, declared), field, kind in zip(source.types.items(), row.names or (), kinds, strict=True):
        values = table[field]
        if declared == "integer" and ((values == values.round()) & (abs(values) < 2**63)).all():
            values = values.astype(np.int64)
        columns.append(Attribute(name, values, isinstance(kind, list), source.date_formats.get(name)))
    return columns


class _Source:
    """The lines, with a header that liac-arff reads. ``types`` gets each attribute's declared type."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = lines
        self.number = 0
        self.types: dict[str, str] = {}
        self.date_formats: dict[str, str] = {}

    def __iter__(self) -> Iterator[str]:
        in_header = True
        for line in self._lines:
            self.number += 1
            if in_header:
                line = self._plain(line.strip())
                in_header = not line.lower().startswith("@data")
            yield line

    def _plain(self, line: str) -> str:
        if line.lower().startswith("@relation"):
            return "@relation table"
        if not line.lower().startswith("@attribute"):
            return line
        if not (found := _ATTRIBUTE.fullmatch(line)):
            raise ValueError(f"The attribute at line {self.number} lacks a name or a type.")
        name, kind = found[3] or re.sub(r"""\\([\\'"%])""", r"\1", found[2]), found[4]
        if name in self.types:
            raise ValueError(f"The attribute {name!r} is declared again at line {self.number}.")
        if kind.startswith("{"):
            if "}" not in kind:
                raise ValueError(f"The values of {name!r} at line {self.number} lack a closing brace.")
            kind = "{" + kind[1 : kind.rindex("}")].strip() + "}"
        else:
            if date := _DATE.match(kind):
                self.date_formats[name] = (date[2] or date[3] or "").replace("\\", "")
            kind = re.split(r"[\s\[%]", kind.lower())[0]  # without a range, a date's format or a comment
        self.types[name] = kind
        return f"@attribute a{len(self.types)} {_TYPES.get(kind, kind) or 'unknown'}"
