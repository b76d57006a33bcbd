"""What stands in results/ is what the record gives."""

from pathlib import Path

import pytest

from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.output import texts
from featsift.experiments.exhibits.pages.front import pages
from featsift.experiments.exhibits.results import Exhibit, count_due
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.store.record import Record

ROOT = Path(__file__).parents[3]
RESULTS = ROOT / "results"
CATALOG = Catalog()


@pytest.fixture(scope="module")
def exhibits():
    record = Record(RESULTS).results()
    return {name: Exhibit(Grid(CATALOG, name), record) for name in CATALOG.options["exhibit"]}


@pytest.mark.parametrize("name", CATALOG.options["exhibit"])
def test_an_exhibits_files(name, exhibits):
    exhibit = exhibits[name]
    files = {path.suffix[1:]: path for path in RESULTS.glob(f"{name}.*")}
    if count_due(exhibit):  # its files stay as they were last drawn, and the page must say so
        section = (RESULTS / "README.md").read_text(encoding="utf-8").split(f"### {name}\n")[1]
        assert "**Due:**" in section.split("\n### ")[0]
        return
    expected = texts(exhibit)
    pictures = {"pdf", "png"} if exhibit.config.kind != "table" else set()
    assert files.keys() == expected.keys() | pictures
    for suffix, text in expected.items():
        assert files[suffix].read_text(encoding="utf-8") == text


def test_the_verdicts(exhibits):
    for name, text in pages(exhibits, RESULTS).items():
        assert (RESULTS / name).read_text(encoding="utf-8") == text


def test_the_readmes_table(exhibits):
    rows = [line for line in texts(exhibits["gradenfs/table2"])["md"].splitlines() if line.startswith("|")]
    assert "\n".join(rows) in (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_folder_stays_small():
    assert sum(path.stat().st_size for path in RESULTS.rglob("*")) < 25e6
