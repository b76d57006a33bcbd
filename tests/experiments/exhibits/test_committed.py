"""What stands in results/ is what the record gives."""

import io
import re
from pathlib import Path

import pandas as pd
import pytest

from featsift.experiments.exhibits.claims.config import PAPERS
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.leaderboard.page import Leaderboard
from featsift.experiments.exhibits.notes import cell_notes, own_notes, settings
from featsift.experiments.exhibits.output import texts
from featsift.experiments.exhibits.pages.front import pages
from featsift.experiments.exhibits.pages.gallery import gallery
from featsift.experiments.exhibits.pages.links import anchor
from featsift.experiments.exhibits.results import Exhibit, count_due
from featsift.experiments.render.tables import markdown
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
        page = (RESULTS / exhibit.grid.paper / "README.md").read_text(encoding="utf-8")
        assert "**Due:**" in page.split(f'<a id="{anchor(exhibit)}">')[1].split("\n## ")[0]
        return
    expected = texts(exhibit)
    pictures = {"pdf", "png"} if exhibit.config.kind != "table" else set()
    assert files.keys() == expected.keys() | pictures
    for suffix, text in expected.items():
        assert files[suffix].read_text(encoding="utf-8") == text


@pytest.fixture(scope="module")
def written(exhibits):
    return pages(exhibits, RESULTS)


def test_the_verdicts(written):
    for name, text in written.items():
        assert (RESULTS / name).read_text(encoding="utf-8") == text


def test_every_link_of_the_pages_leads_somewhere(written):
    for name in (name for name in written if name.endswith(".md")):
        for path, place in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", written[name]):
            target = (RESULTS / name).parent / path if path else RESULTS / name
            assert target.exists(), (name, path)
            if place:
                text = target.read_text(encoding="utf-8")
                headings = re.findall(r"^#+ (.*)", text.lower().replace(":", ""), re.MULTILINE)
                assert f'id="{place}"' in text or place in [each.replace(" ", "-") for each in headings]


@pytest.mark.parametrize("paper", PAPERS)
def test_a_papers_page_has_every_note_and_setting_once(paper, exhibits):
    current = [each for each in exhibits.values() if each.grid.paper == paper and not count_due(each)]
    page = gallery(paper, current, RESULTS)
    for exhibit in current:
        for remark in cell_notes(exhibit) + own_notes(exhibit):
            assert len(re.findall(rf"(?:^-|[.*\]]) {re.escape(markdown(remark.text))}$", page, re.M)) == 1
        assert all(markdown(clause) in page for clause in settings(exhibit))


@pytest.mark.parametrize("paper", PAPERS)
def test_no_cell_is_set_against_the_paper_twice(paper, exhibits, written):
    cells = pd.read_csv(io.StringIO(written[f"{paper}/against-published.csv"]))
    same = ["dataset", "method", "evaluator", "metric", "k"]
    assert not cells[cells["setting"].isna()].duplicated(same).any()
    assert not any(exhibits[f"{paper}/{table}"].config.published for table in set(cells["table"]))
    assert ((cells["metric"] == "mae") == (cells["gap_unit"] == "percent")).all()
    counted = cells[cells["mark"] != "other data"]
    assert f"{(counted['ours_is'] == 'near').sum()} of our {len(counted)} cells" in written["README.md"]


def test_the_readmes_table(exhibits):
    rows = [line for line in texts(exhibits["gradenfs/table2"])["md"].splitlines() if line.startswith("|")]
    assert "\n".join(rows) in (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_leaderboards_ranks_and_their_top_in_the_readme(exhibits):
    files = Leaderboard(exhibits["benchmark/leaderboard"]).texts()
    assert (RESULTS / "benchmark/leaderboard-ranks.csv").read_text(encoding="utf-8") == files["-ranks.csv"]
    rows = [line for line in files[".md"].splitlines() if line.startswith("|")]
    assert "\n".join(rows[:8]) in (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_folder_stays_small():
    assert sum(path.stat().st_size for path in RESULTS.rglob("*")) < 40e6
