import json

import numpy as np
import pandas as pd
import pytest

from featsift.experiments.cli import main


@pytest.fixture
def frame():
    """Balance and city tell the outcome."""
    rng, rows = np.random.default_rng(0), 80
    table = pd.DataFrame(
        {
            "age": pd.array(rng.integers(20, 80, rows), "Int64"),
            "balance": rng.normal(0, 3, rows).round(2),
            "city": rng.choice(["Paris", "Málaga", "New York"], rows),
            "größe": rng.normal(1.7, 0.1, rows).round(3),
            "income": rng.normal(30000, 9000, rows).round(2),
        }
    )
    table.loc[[3, 9], "age"] = None
    return table.assign(
        outcome=np.where(table["balance"] + 4 * (table["city"] == "Málaga") > 1, "sick", "well")
    )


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
