import json

import pandas as pd
import pytest

from featsift.experiments.cli import main


@pytest.fixture
def select(tmp_path, capsys):
    """Run the command on a frame or a path. Give its JSON, or its message if it refuses."""

    def run(table, *options, target="outcome", method="fisher"):
        if isinstance(table, pd.DataFrame):
            table.to_csv(tmp_path / "table.csv", index=False)
            table = tmp_path / "table.csv"
        named = ["--target", target] if target else []
        code = main(["select", str(table), *named, "--method", method, "--format=json", *map(str, options)])
        printed = capsys.readouterr()
        assert code in (0, 2) and bool(code) != bool(printed.out)
        return printed.err if code else json.loads(printed.out)

    return run
