"""What ``reproduce`` and ``plot`` both write and print."""

from collections.abc import Sequence
from typing import Any

from featsift.experiments.execution.progress import say
from featsift.experiments.exhibits.output import summary, write
from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.home import home


def show(exhibit: Exhibit, formats: Sequence[str] | None = None, **style: Any) -> None:
    paths = write(exhibit, home() / "output", formats, **style)
    print(summary(exhibit))
    say("\n".join(["", *(f"Wrote {path}" for path in paths)]))
