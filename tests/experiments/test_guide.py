import re
import shlex
from pathlib import Path

from featsift.experiments.cli import main

GUIDE = (Path(__file__).parents[2] / "docs/guide.md").read_text(encoding="utf-8")


def test_the_guide_goes_from_a_new_method_to_a_latex_table(run, tmp_path, monkeypatch, capsys):
    """``run`` is here for its quick workers."""
    monkeypatch.chdir(tmp_path)
    for name, content in re.findall(r"`(lab/\S+)`:\n\n```\w+\n(.*?)```", GUIDE, re.DOTALL):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)
    exec(re.search(r'python -c "(.*)"', GUIDE)[1])
    commands = re.findall(r"^featsift (.*)", GUIDE.replace("\\\n", ""), re.MULTILINE)
    assert [main(shlex.split(command)) for command in commands] == [0, 0, 0]
    assert "Traceback" not in capsys.readouterr().err
    table = Path("paper/scores.tex").read_text()
    assert re.search(r"Method & Breast cancer & Wine.*Median gap &.*F test &.*MIM &", table, re.DOTALL)
    assert "missing" not in table and "3 for MIM, Median gap; 1 for F test" in table
