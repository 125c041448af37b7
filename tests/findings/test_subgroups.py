import json

import numpy as np
import pandas as pd
import pytest

import orangish as og
from benchmarks.outcomes import KINDS, no_subgroups
from orangish.engine.significance.subgroups import _pair_moments


@pytest.fixture(scope="module")
def frame():
    rows = no_subgroups("normal", 0)
    cost = np.exp(rows.cost) * np.where((rows.c1 == "a") & (rows.c4 == "b"), 3, 1)
    return rows.assign(cost=cost.mask(rows.index % 50 == 0))


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_is_found_where_no_mean_differs(kind):
    runs = [
        og.discover(no_subgroups(kind, seed, 1500), class_var="cost").together for seed in range(8)
    ]
    assert sum(map(bool, runs)) <= 1
    assert "no subgroup's mean 'cost'" in runs[0].reason


def test_a_subgroup_has_its_own_figures(frame):
    best = og.discover(frame, class_var="cost").together[0]
    known = frame.dropna()
    is_own = (known.c1 == "a") & (known.c4 == "b")
    assert set(best.items) == {"c1=a", "c4=b"}
    assert best.count == is_own.sum()
    assert (best.mean, best.baseline_mean) == pytest.approx(
        (known.cost[is_own].mean(), known.cost.mean())
    )
    assert best.explained == pytest.approx(known.cost.corr(is_own) ** 2)
    assert best.mean_low < 3 * np.exp(0.5) < best.mean_high
    assert best.rule.confidence == pytest.approx(
        (known.cost[is_own] > known.cost.median()).mean(), abs=0.01
    )
    assert f"the mean of 'cost' is {best.mean:.2f} (95% interval" in best.sentence


def test_a_low_mean_and_a_range_are_found():
    rows = no_subgroups("normal", 1)
    rows["cost"] -= rows.age > rows.age.quantile(0.8)
    low = [each for each in og.discover(rows, class_var="cost").together if each.mean < -0.8]
    assert low[0].items[0].startswith("age > 7")


def test_one_typing_error_neither_makes_nor_hides_a_subgroup(frame):
    slipped = frame.copy()
    slipped.loc[frame.query("c1 == 'a' and c4 == 'b'").index[1], "cost"] = 1e9
    assert set(og.discover(slipped, class_var="cost").together[0].items) == {"c1=a", "c4=b"}


def test_options_narrow_the_search(frame):
    def conditions(**options):
        rules = og.discover(frame, class_var="cost", **options).together.rules
        return {rule.left_items for rule in rules}

    assert ("c1=a",) in conditions(max_left=1)
    assert max(map(len, conditions(max_left=1))) == 1
    assert {
        each[0][:2] for each in conditions(left_from=["c4"]) | conditions(excluding=["c1"])
    } == {"c4"}
    assert not conditions(min_count=2000)
    within = og.discover(frame, class_var="cost", within=["c0"])
    assert within.together[0].rule.test.kind == "together"
    assert any("bins of the class" in note for note in within.notes)


def test_subgroups_are_saved_and_reported(frame, tmp_path):
    found = og.discover(frame, class_var="cost")
    for suffix in ("parquet", "csv", "json", "html"):
        found.save(tmp_path / f"f.{suffix}")
    loaded = og.Findings.load(tmp_path / "f.parquet")
    assert repr(loaded) == repr(found)
    assert loaded.about("c4").together[0].mean == found.about("c4").together[0].mean
    assert pd.read_csv(tmp_path / "f.csv")["mean"][0] == pytest.approx(found.together[0].mean)
    assert json.loads((tmp_path / "f.json").read_text())["together"]["findings"][0]["mean_low"]
    assert "Where cost is unusual" in (tmp_path / "f.html").read_text("utf-8")


@pytest.mark.parametrize("column", ["age", "c0"])
def test_gaps_and_dates_are_conditions(column, tmp_path):
    rows = no_subgroups("normal", 2)
    rows[column] = rows[column].mask(rows.index % 4 == 0)
    rows["start"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rows.index % 100, "D")
    rows["cost"] += 3 * rows[column].isna() + (rows.start > "2024-03-20")
    found = og.discover(rows, class_var="cost")
    means = {rule.left_items: rule.mean for rule in found.together.rules}
    assert found.together[0].items == (f"{column} is missing",)
    assert means["start > 20240320",] == pytest.approx(rows.cost[rows.start > "2024-03-20"].mean())
    assert {item for items in means for item in items if column in item} == {f"{column} is missing"}
    found.save(tmp_path / "f.parquet")
    assert repr(og.Findings.load(tmp_path / "f.parquet")) == repr(found)


def test_rows_with_no_outcome_are_noted_and_words_in_it_are_named(frame):
    assert "Left out 60 rows with no 'cost'." in og.discover(frame, class_var="cost").notes
    with pytest.raises(ValueError, match="'cost' holds numbers, but also 'pending'"):
        og.discover(frame.astype({"cost": object}).fillna("pending"), class_var="cost")


@pytest.mark.parametrize("n_rows", [1, 300, 30_000])
def test_the_moments_of_pairs(n_rows):
    rng = np.random.default_rng(0)
    held, scores = rng.random((n_rows, 5)) < 0.5, np.sort(rng.choice([-1.5, 0, 2], n_rows))
    both = held[:, :, None] & held[:, None, :]
    expected = [np.tensordot(scores**power, both, 1) for power in range(3)]
    assert _pair_moments(held, scores) == pytest.approx(np.array(expected))
