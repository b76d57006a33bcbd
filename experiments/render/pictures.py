"""A figure as the content of a file."""

from io import BytesIO
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURES = ("pdf", "png", "svg")


def picture(figure: Figure, kind: str, description: str | None = None) -> bytes:
    """Call it under the style. The file has no date, so the same numbers give the same bytes."""
    metadata = {
        "pdf": {"Subject": description, "CreationDate": None},
        "png": {"Description": description},
        "svg": {"Description": description, "Date": None},
    }
    figure.savefig(content := BytesIO(), format=kind, metadata=metadata[kind])
    figure.set_layout_engine(None)  # it is laid out now, and the next format need not do so again
    return content.getvalue()
