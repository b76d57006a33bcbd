"""Every exhibit is computed and drawn, on one tiny dataset."""

import shutil
import subprocess

import pandas as pd
import pytest
import yaml

from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.output import write
from featsift.experiments.exhibits.recording import complete
from featsift.experiments.exhibits.results import Exhibit, count_due
from featsift.experiments.render.style import Style
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.runs import merge
from featsift.experiments.store.record import Record

NAMES = Catalog().options["exhibit"]
OPTIONS = {"n_samples": 200, "n_features": 121, "n_informative": 10, "n_classes": 10, "shuffle": False}
DATASET = {"name": "tiny", "label": "Tiny", "task": "classification", "shape": [200, 121], "classes": 10}
DATASET |= {"relevant": 10, "credit": "Generated"}
DATASET["copies"] = [
    {"format": "sklearn", "options": OPTIONS | {"function": "make_classification", "random_state": 0}}
]
BUDGET = """
defaults: [quick, _self_]
name: tiny
max_seeds: 1
max_train_rows: 100
cuts:
  - {methods: [gradenfs_batch, gradenfs_epoch, qs, stg], params: {hidden: [16], epochs: 3}}
  - {methods: [gradenfs_released], params: {hidden: [16], epochs: 1}}
  - {methods: [lassonet], params: {hidden: [4], multiplier: 1.5, dense_epochs: 5, stage_epochs: 2}}
  - {methods: [gfs, gfs_no_batch], params: {pretrain_steps: 3, batch_rows: 16, batch_columns: 16, steps: 20}}
  - {methods: [gfs_no_graph, asfs, sefs], params: {pretrain_steps: 3, steps: 20}}
  - {methods: [fir], params: {random_steps: 10, guided_steps: 10}}
  - {methods: [ccm], params: {steps: 3}}
  - {methods: [sans], params: {epochs: 1}}
  - {methods: [aefs], params: {iterations: 3}}
  - {methods: [rfs], params: {max_iter: 3}}
  - {methods: [lasso_cv], params: {n_penalties: 4, depth: 0.3}}
  - {methods: [lgb, xgb, frufs], params: {n_estimators: 2}}
  - {methods: [frufs], params: {max_targets: 4}}
  - {methods: [neurofs], params: {hidden: [16], epochs: 3}}
  - {methods: [entryprune], params: {max_rotations: 2}}
  - {methods: [sand, deep_lasso], params: {epochs: 1}}
  - {methods: [sequential_attention], params: {steps: 60}}
  - {methods: [boruta], params: {n_estimators: 2, iterations: 2}}
  - {evaluators: [random_forest], params: {n_estimators: 2}}
  - {evaluators: [lightgbm], params: {n_estimators: 2}}
  - {evaluators: [catboost], params: {iterations: 2}}
  - {evaluators: [extra_trees], params: {n_estimators: 5}}
  - {evaluators: [set_mlp], params: {hidden: [16], epochs: 2}}
grids:
  - {exhibits: [gfs/text_scalability], set: {dataset: tiny, method.pretrain_steps: 3}}
"""


@pytest.fixture(scope="module")
def computed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exhibits")
    for name, content in {"dataset/tiny": yaml.safe_dump(DATASET), "budget/tiny": BUDGET}.items():
        (folder / name).parent.mkdir()
        (folder / f"{name}.yaml").write_text(content)
    catalog, record = Catalog(folder), Record(folder)
    grids = {name: Grid(catalog, name, "tiny", datasets=["tiny"]) for name in NAMES}
    runs = merge(run for grid in grids.values() for run in grid.runs())
    assert complete(record, runs, folder / "home", 2, "abc") == []
    results = Record(folder).results()
    return {name: Exhibit(grid, results) for name, grid in grids.items()}


def test_both_papers_have_all_their_exhibits():
    ours = {"gradenfs/misread-ranks", "gradenfs/released", "gradenfs/auto"}
    ours |= {"gradenfs/longer-training", "gfs/longer-training", "gfs/asfs-training"}
    ours |= {"benchmark/leaderboard", "benchmark/neurofs", "benchmark/auto"}
    assert ours < set(NAMES) and len(NAMES) - len(ours) == 44


@pytest.mark.parametrize("name", NAMES)
def test_an_exhibit_is_drawn(name, computed, tmp_path):
    exhibit = computed[name]
    assert not count_due(exhibit)
    style = Style() if exhibit.config.kind == "table" else Style(dpi=50)
    files = {path.suffix: path for path in write(exhibit, tmp_path, style) if path.stem == exhibit.grid.table}
    numbers = pd.read_csv(files[".csv"])
    assert set(numbers["budget"]) == {"tiny"} and len(numbers) >= len(exhibit.results)
    if exhibit.config.kind == "table":
        assert r"\toprule" in files[".tex"].read_text(encoding="utf-8")
    else:
        pdf = files[".pdf"].read_bytes()
        assert b"/FontFile2" in pdf and b"/Type3" not in pdf
        assert files[".png"].read_bytes().startswith(b"\x89PNG")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_tables_compile(computed, tmp_path):
    tables = [
        write(each, tmp_path, Style(formats=["tex"]))[0]
        for each in computed.values()
        if each.config.kind == "table"
    ]
    body = "".join(rf"\input{{{path.relative_to(tmp_path).as_posix()}}}\clearpage" for path in tables)
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    (tmp_path / "all.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-1000:]
