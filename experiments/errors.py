"""Mistakes that a user can mend, which the command line reports without a traceback."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

#: A full disk, or a quota that is used up.
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class UsageError(Exception):
    """A name, value or folder that cannot be used."""


@contextmanager
def as_value_errors() -> Iterator[None]:
    """What the command line refuses, a Python function refuses with a ValueError."""
    try:
        yield
    except UsageError as error:
        raise ValueError(str(error)) from error.__cause__


def check_name(kind: str, name: str, known: Iterable[str]) -> None:
    """Refuse an unknown name, offering the nearest known ones."""
    names = {option.lower(): option for option in sorted(known)}
    if name in names.values():
        return
    unprefixed = [option for option in names if option.endswith(f"/{name.lower()}")]
    near = [names[match] for match in unprefixed or get_close_matches(name.lower(), names, cutoff=0.55)]
    hint = f"Did you mean {' or '.join(near)}?" if near else f"Choose from: {', '.join(names.values())}."
    raise UsageError(f"Unknown {kind} {name!r}. {hint}")
