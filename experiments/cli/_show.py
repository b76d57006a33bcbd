"""What ``reproduce`` and ``plot`` both write and print."""

from featsift.experiments.execution.progress import say
from featsift.experiments.exhibits.output import summary, write
from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.home import home
from featsift.experiments.render.style import PLAIN, Style


def show(exhibit: Exhibit, style: Style = PLAIN) -> None:
    paths = write(exhibit, home() / "output", style)
    print(summary(exhibit, style))
    say("\n".join(["", *(f"Wrote {path}" for path in paths)]))
