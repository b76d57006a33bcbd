"""Small files that once got wrong answers. Most run under the default method, as a user would run them."""

from pathlib import Path

import pytest

CASES = Path(__file__).parents[2] / "cases"


@pytest.fixture
def case(select):
    def run(name, target, *options, method="auto"):
        return select(CASES / f"{name}.csv", "--jobs=1", *options, target=target, method=method)

    return run


def score(found):
    return found["scores"]["selected"]["value"]


def split(found):
    return found["split"]["kind"], found["split"]["column"]


def test_independent_random_walks_are_split_in_time_and_explain_nothing(case):
    found = case("time_drift", "demand")
    assert split(found) == ("time", "date") and not found["beats_chance"] and score(found) < 0.1


def test_a_date_can_be_the_signal(case):
    found = case("date_is_signal", "sales")
    assert set(found["selected"]) == {"date", "promo"} and split(found) == ("time", "date")
    assert found["beats_chance"] and score(found) > 0.9 > found["scores"]["latest"]["value"]


@pytest.mark.parametrize(("name", "column"), [("in_name", "name"), ("column", "subject")])
def test_subjects_with_a_coin_flip_each_show_chance(name, column, case):
    found = case(f"repeated_subject_{name}", "status")
    assert split(found) == ("groups", column) and found["left_out"] == {column: "an identifier"}
    assert not found["beats_chance"] and score(found) < 0.65 and not found["gives_target_away"]


def test_a_feature_that_is_constant_for_a_patient_is_no_leak(case):
    assert case("visits", "y", "--group=patient", method="fisher")["gives_target_away"] == []


def test_oversampled_noise_shows_chance(case):
    found = case("oversampled_noise", "y", method="cmim")
    assert split(found) == ("groups", None) and not found["beats_chance"] and score(found) < 0.62


def test_three_outliers_cost_nothing(case):
    clean, spoilt = (case(f"outliers_{each}", "y", "--k=1") for each in ("none", "three"))
    assert spoilt["selected"] == clean["selected"] and spoilt["beats_chance"]
    assert score(spoilt) == pytest.approx(0.91, abs=0.02) and score(clean) == pytest.approx(0.91, abs=0.02)


def test_skewed_features_score_as_under_lightgbm(case):
    assert score(case("skewed_columns", "y", "--k=3", method="fisher")) == pytest.approx(0.9, abs=0.03)


def test_a_category_with_200_values_is_ranked_fairly(case):
    found = case("many_levels_weak", "price", "--k=1", method="lasso")
    assert found["selected"] == ["town"] and score(found) == pytest.approx(0.78, abs=0.03)


def test_a_code_with_few_values_is_a_category(case):
    found = case("store_id", "sales", method="lasso")
    assert found["selected"][0] == "store_id" and split(found) == ("shuffled", None) and score(found) > 0.9


def test_counts_are_a_regression_target(case):
    found = case("count_target", "days", "--k=4", method="lasso")
    assert found["task"] == "regression" and score(found) == pytest.approx(0.69, abs=0.04)


def test_na_can_be_a_class(case):
    found = case("class_named_NA", "region", method="fisher")
    assert found["classes"] == ["APAC", "EU", "NA"] and found["labelled_rows"] == found["rows"]


def test_a_near_copy_of_the_target_is_named_as_leakage(case):
    assert case("near_leak", "fraud", "--k=1", method="fisher")["gives_target_away"] == ["refund_issued"]


def test_the_same_sparse_rows_in_another_order_give_the_same_answer(case):
    first, second = (case(f"order_{each}", "y", method="fisher") | {"source": ""} for each in "ab")
    assert first == second


def test_without_a_header_a_number_names_a_position(case):
    found = case("no_header", "5", "--k=1", method="fisher")
    assert found["target"] == "column 5"
    assert found["rows"] == len((CASES / "no_header.csv").read_text().splitlines())


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("time", [], "survival analysis is not supported"),
        ("time,event", [], "survival analysis is not supported"),
        ("time", ["--target=event"], "survival analysis is not supported"),
        ("b,c", [], "multi-output targets are not supported"),
    ],
)
def test_survival_and_several_targets_are_refused_by_name(target, options, message, case):
    assert message in case("survival", target, *options)
