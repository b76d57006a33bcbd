"""The names that methods are shown under."""

from collections.abc import Iterable, Mapping

from featsift.experiments.errors import UsageError, check_name


def renamed(labels: Mapping[str, str], names: Mapping[str, str]) -> dict[str, str]:
    """``labels`` with ``names`` in their place, both by id. No name may be another method's label or id."""
    for method in names:
        check_name("method to name:", method, labels)
    shown = {
        method: " ".join(names[method].split()) if method in names else labels[method] for method in labels
    }
    for method in names:
        if not shown[method]:
            raise UsageError(f"The name of {method} is empty.")
        for other, label in shown.items():
            if other != method and shown[method] in (other, label):
                raise UsageError(f"{method} and {other} would both be called {shown[method]!r}.")
    return shown


def listed(names: Iterable[str]) -> str:
    *most, last = [*names] or [""]
    return f"{', '.join(most)} and {last}" if most else last
