"""What a user has said about the columns of a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from featsift.datasets.tables import Column, Sheet

SPLIT_KINDS = ("auto", "shuffled", "groups", "time", "blocks")


@dataclass(frozen=True)
class Roles:
    """What the user has said about the columns. All but ``split`` are options of ``featsift select``."""

    task: str = "auto"
    labels: str | None = None
    id: str | None = None
    group: str | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    text: Sequence[str] = ()
    case: str | None = None
    split: str | None = None
    time: str | None = None
    split_by: str = "auto"

    @property
    def verbatim(self) -> list[str]:
        """The names of the columns whose cells are labels, even where they look like numbers."""
        listed = [name for each in self.text for name in (each, *each.split(","))]
        return [*listed, *filter(None, [self.id, self.group, self.split])]


def listed_columns(sheet: Sheet, given: Sequence[str], option: str) -> set[Column]:
    """An option's value is a column's name, or several with commas between them."""
    names = [name for each in given for name in ([each] if sheet.matching(each) else each.split(","))]
    return {column for name in names for column in sheet.matching(name) or [sheet.find(name, option)]}
