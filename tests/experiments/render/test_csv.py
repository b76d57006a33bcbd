import pandas as pd

from featsift.experiments.render.csv import as_csv


def test_text_that_would_run_as_a_formula_stays_text_and_numbers_stay_numbers():
    cells = ["=1+1", "+A1", "-2+3", "@x", "\tx", "-1.5e3", "-", "a=b", -2.0]
    written = as_csv(pd.DataFrame({"=name": cells})).splitlines()
    assert written == ["'=name", "'=1+1", "'+A1", "'-2+3", "'@x", "'\tx", "-1.5e3", "-", "a=b", "-2.0"]
