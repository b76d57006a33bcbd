import ast
import doctest
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from importlib import import_module
from pathlib import Path

import pytest

from featsift.experiments.cli import main

ROOT = Path(__file__).parents[1]
FOLDERS = ["fs", "baselines", "datasets", "experiments", "configs", "results"]


def test_the_wheel_holds_every_module_and_config(tmp_path):
    source = tmp_path / "source"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    expected = {
        str(Path("featsift", "" if folder == "fs" else folder, path.relative_to(source / folder)))
        for folder in FOLDERS
        for path in (source / folder).rglob("*")
        if path.suffix in (".py", ".yaml", ".jsonl", ".typed", ".html") or path.name == "published.csv"
    }
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=source, check=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info" not in name} == expected


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("import featsift.baselines, featsift.experiments.cli", {"numpy", "hydra"}),
        (
            "from featsift import GradEnFS; from featsift.baselines import Fisher",
            {"torch", "mlflow", "openml"},
        ),
        ("from featsift import GFS", {"torch_geometric", "lightgbm", "mlflow"}),
        (
            "import featsift.experiments.cli._run",
            {"torch", "mlflow", "openml", "lightgbm", "catboost", "xgboost"},
        ),
    ],
)
def test_imports_are_lazy(statement, unwanted):
    script = f"{statement}; import sys; print(*sys.modules)"
    assert not unwanted & set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (f"{getattr(node, 'module', '')}.{each.name}".strip(".") for each in node.names)


@pytest.mark.parametrize("folder", [*FOLDERS[:4], "scripts"])
def test_no_package_imports_what_is_private_to_another(folder):
    for path in (ROOT / folder).rglob("*.py"):
        package = ".".join(["featsift", *path.relative_to(ROOT).parent.parts]).replace(".fs", "")
        owners = {
            re.split(r"\._(?!_)", name)[0] for name in imported_names(path) if re.search(r"\._(?!_)", name)
        }
        assert owners <= {package} or path.name == "library_internals.py", path


@pytest.mark.parametrize(
    "module",
    [
        "featsift._gfs",
        "featsift.auto.selector",
        "featsift._gradenfs",
        "featsift.baselines._fisher",
    ],
)
def test_docstring_examples(module):
    failed, tried = doctest.testmod(import_module(module))
    assert tried and not failed


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_readmes_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,), names = blocks("README.md", "python"), {}
    exec(example, names)
    assert names["reduced"].shape == (178, 5)
    commands = re.findall(r"^featsift (.*)", "".join(blocks("README.md", "sh")), re.MULTILINE)
    assert [main(shlex.split(command)) for command in commands] == [0, 0, 0]
    assert (tmp_path / "report/report.html").exists()


@pytest.mark.parametrize(
    ("page", "printed"), [("select", "AutoSelector took"), ("exhibits", "gradenfs_epoch")]
)
def test_a_pages_python_example(page, printed, capsys):
    (example,) = blocks(f"docs/{page}.md", "python")
    exec(example, {})
    assert printed in capsys.readouterr().out


def test_the_example_of_an_exhibit(tmp_path, capsys):
    (tmp_path / "bins.yaml").write_text(*blocks("docs/exhibits.md", "yaml"))
    assert main(["reproduce", str(tmp_path / "bins.yaml"), "--dry-run"]) == 0
    assert "80 selections" in capsys.readouterr().out


def test_demo(tmp_path):
    printed = subprocess.check_output([sys.executable, ROOT / "scripts/demo.py"], text=True)
    assert "gradenfs_epoch" in printed
    assert (tmp_path / "home/output/demo.png").read_bytes().startswith(b"\x89PNG")
    assert not (tmp_path / "cache").exists()
