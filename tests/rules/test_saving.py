import io
import random
from pathlib import Path

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from orangish import AssociationRule, AssociationRules, OrangishError
from orangish.rules.storage import parquet
from tests.rules.building import ages, all_rules, binned_rules, counts_of

SAVED = Path(__file__).parent / "saved"


def basket_rules():
    return all_rules([["=1+1", 7, "7"], ['é, "q"', 7], []], notes=["A note."], examples=True)


def whole(rules):
    described = [
        (r.left_items, r.right_items, repr((r.left, r.right, counts_of(r)))) for r in rules
    ]
    return described, rules.notes


def with_statistics():
    rules = basket_rules()
    statistics = {"p_value": np.arange(len(rules)) / 100, "revenue": np.full(len(rules), np.nan)}
    return AssociationRules.from_arrays(attrs.evolve(rules.arrays, statistics=statistics))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rules.parquet"


@pytest.mark.parametrize(
    "make",
    [
        basket_rules,
        binned_rules,
        AssociationRules,
        lambda: basket_rules()[::-3],
        lambda: all_rules([["a", "b"], ["a"]], [1, 2]),
        lambda: all_rules([["a", "b"]]) + all_rules([["c", "d"], []]),
    ],
)
def test_rules_load_whole(path, make):
    make().save(path)
    loaded = AssociationRules.load(path)
    assert whole(loaded) == whole(make())
    assert loaded.arrays.examples is None


def test_several_row_groups(path, monkeypatch):
    monkeypatch.setattr(parquet, "_ROW_GROUP", 3)
    basket_rules().save(path)
    assert pq.ParquetFile(path).num_row_groups > 1
    assert whole(AssociationRules.load(path)) == whole(basket_rules())


def test_files_of_version_1_still_load():
    assert whole(AssociationRules.load(SAVED / "baskets-1.parquet")) == whole(basket_rules())
    binned = AssociationRules.load(SAVED / "binned-1.parquet")
    assert whole(binned) == whole(binned_rules())
    assert binned.evaluate(ages()) == binned


def test_ranges_weights_and_any_accepted_counts_of_version_1_still_load():
    ranges = AssociationRules.load(SAVED / "ranges-1.parquet")
    assert str(ranges[2]) == "width=9.5 < x <= 29.5 -> class=mid"
    assert [rule.applies_left({"width": 30}) for rule in ranges] == [False, True, False]
    columns = AssociationRules.load(SAVED / "columns-1.parquet")
    assert (str(columns[0].left), counts_of(columns[0])) == (
        "['1', '~', '~']",
        (1.5, 0.5, 0.5, 3.5),
    )
    (impossible,) = AssociationRules.load(SAVED / "impossible-1.parquet")
    assert counts_of(impossible) == (80, 80, 10, 100)


def test_files_of_version_2_still_load():
    assert whole(AssociationRules.load(SAVED / "binned-2.parquet")) == whole(binned_rules())
    loaded = AssociationRules.load(SAVED / "statistics-2.parquet")
    assert whole(loaded) == whole(with_statistics())
    np.testing.assert_equal(loaded.arrays.statistics, with_statistics().arrays.statistics)


def test_statistics_stay_with_their_rules(path):
    rules = with_statistics()
    mixed = rules[[3]] + basket_rules()[:1] + [rules[2], AssociationRule(rules[1])]
    mixed[-1].n_examples += 1
    mixed.save(path)
    saved = AssociationRules.load(path).arrays.statistics["p_value"]
    np.testing.assert_array_equal(saved, [0.03, np.nan, 0.02, np.nan])


def test_only_the_items_in_use_are_saved(path):
    all_rules([["a", "b"], ["secret"], [("no", "text")]]).save(path)
    assert b"secret" not in path.read_bytes()
    rules = binned_rules().filter(
        lambda rule: "city=Rome" not in rule.left_items + rule.right_items
    )
    rules.save(path)
    assert b"Rome" not in path.read_bytes()
    loaded = AssociationRules.load(path)
    assert loaded.evaluate(ages()) == loaded == rules
    single = loaded.measure("n_right") == 1
    assert list(loaded[single].p_values(ages())) == list(rules[single].p_values(ages()))


def test_other_programs_can_read_it(path):
    all_rules([["tea", 7]]).save(path, ["lift"])
    row = pq.read_table(path).to_pylist()[0]
    assert (row["left"], row["right"], row["lift"], row["n_examples"]) == (["7"], ["tea"], 1, 1)


def test_csv_export():
    AssociationRules([AssociationRule(["=a", "b"], [7], 2, 2, 1, 4)]).save(
        out := io.StringIO(), "lift"
    )
    assert out.getvalue().splitlines() == [
        "left,right,lift,n_applies_left,n_applies_right,n_applies_both,n_examples",
        '"\'=a, b","7",1.0,2,2,1,4',
    ]


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (all_rules([[("a", 1), "b"]]), "tuple"),
        (all_rules([["\udc80", "b"]]), "no Unicode character"),
        (AssociationRules([AssociationRule(["a"], ["b"], 0.5, 0.5)]), "four counts"),
    ],
    ids=["tuple", "surrogate", "no counts"],
)
def test_what_cannot_be_saved_whole_is_refused(path, rules, words):
    path.write_text("old")
    with pytest.raises(OrangishError, match=words):
        rules.save(path)
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    ("changes", "metadata", "words"),
    [
        ({}, {b"orangish.version": b"4"}, "version 4.*upgrade"),
        ({"n_examples": [2]}, {}, "checksum"),
        ({}, {b"orangish.rules": b"{}"}, "damaged"),
        ({}, {b"orangish.rules": b"[" * 100_000}, "damaged"),
        ({"left_items": [[2]]}, {}, "not in its list"),
        ({"left_items": [[-1]]}, {}, "not in its list"),
        ({"left_items": [[2**40]]}, {}, "damaged"),
        ({"left_items": [[0, 0]]}, {}, "ascend"),
        ({"left_items": [[0, 1]]}, {}, "both sides"),
        ({"left_items": [[0, None]]}, {}, "missing"),
        ({"left_items": ["tea"]}, {}, "damaged"),
        ({"n_applies_both": [5]}, {}, "no data gives"),
        ({"n_examples": pa.array([None], pa.int64())}, {}, "no data gives"),
        ({"n_examples": ["1"]}, {}, "64-bit"),
    ],
)
def test_altered_files_are_refused(path, changes, metadata, words):
    all_rules([["a", "b"]])[:1].save(path)
    table = pq.read_table(path)
    pq.write_table(
        pa.table(table.to_pydict() | changes, metadata=table.schema.metadata | metadata), path
    )
    with pytest.raises(OrangishError, match=words):
        AssociationRules.load(path)


def test_damage_gives_an_error_or_the_same_rules(path):
    basket_rules().save(path)
    content, expected, rng = path.read_bytes(), whole(basket_rules()), random.Random(0)
    for _ in range(200):
        damaged = bytearray(content)
        damaged[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
        path.write_bytes(damaged)
        try:
            loaded = AssociationRules.load(path)
        except OrangishError:
            continue
        assert whole(loaded) == expected


def test_other_files(path):
    with pytest.raises(FileNotFoundError, match="no file"):
        AssociationRules.load(path)
    path.write_text("left,right\n")
    with pytest.raises(OrangishError, match="exports"):
        AssociationRules.load(path)
    pq.write_table(pa.table({"item": [1]}), path)
    with pytest.raises(OrangishError, match="no saved rules"):
        AssociationRules.load(path)
