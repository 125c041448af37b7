import io
import random

import pandas as pd
import pytest

import orangish as og

CATALOGUE = pd.DataFrame(
    {
        "sku": range(12),
        "kind": [f"k{sku // 2}" for sku in range(12)],
        "aisle": [f"a{sku // 6}" for sku in range(11)] + [None],
    }
)


def with_groups(sku):
    row = CATALOGUE.iloc[sku]
    return {sku, *(f"{name}={row[name]}" for name in ("kind", "aisle") if pd.notna(row[name]))}


IMPLIED = {sku: with_groups(sku) - {sku} for sku in range(12)}
IMPLIED |= {f"kind=k{kind}": {f"aisle=a{kind // 3}"} for kind in range(5)}


def counts(table, kind="frequent", **options):
    found = og.AssociationRulesSparseInducer(min_count=2, **options).get_itemsets(table, kind=kind)
    return dict(zip(map(frozenset, found.labels()), found.counts.tolist(), strict=True))


def implied_by(items):
    return set().union(*(IMPLIED.get(item, ()) for item in items))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", ["frequent", "generators", "closed", "maximal"])
@pytest.mark.parametrize("most", [None, 2])
def test_mixed_levels_against_a_filter(seed, kind, most):
    rng = random.Random(seed)
    baskets = [[sku] for sku in range(12)] + [rng.sample(range(12), 3) for _ in range(25)]
    plain = counts([set().union(*map(with_groups, basket)) for basket in baskets], kind)
    if kind in ("closed", "maximal"):
        plain = {items - implied_by(items): count for items, count in plain.items()}
    expected = {
        items: count
        for items, count in plain.items()
        if not items & implied_by(items) and len(items) <= (most or 99)
    }
    table = og.Table.from_baskets(baskets).with_items(CATALOGUE, "sku", levels=["kind", "aisle"])
    assert counts(table.at_level(["item", "aisle", "kind"]), kind, max_size=most) == expected


def test_the_search_itself_skips_an_item_with_its_group():
    """With the groups among them, the 12 items would have 2^24 subsets."""
    catalogue = {"sku": range(12), "kind": range(12)}
    table = og.Table.from_baskets([range(12)] * 2).with_items(catalogue, "sku", levels="kind")
    inducer = og.AssociationRulesSparseInducer(result_limit=3**12)
    assert len(inducer.get_itemsets(table.at_level(["item", "kind"]))) == 3**12 - 1


def test_a_level_keeps_the_context():
    text = "order,item,price,customer,shop\n1,0,2,Ann,N\n1,1,3,Ann,N\n1,99,1,Ann,N\n2,99,1,Bo,S\n"
    table = og.read(io.StringIO(text), keep="shop").with_items(CATALOGUE, "sku", levels="kind")
    frame = table.at_level("Kind").to_pandas()
    assert frame.to_numpy().tolist() == [[["k0"], "N", "Ann", 5], [[], "S", "Bo", 0]]
    assert "lacks 1 item: '99'" in table.notes[-1]


def test_mixed_rules_match_plain_baskets():
    table = og.Table.from_baskets([[0, 2], [1, 3]]).with_items(CATALOGUE, "sku", levels="kind")
    rules = og.AssociationRulesSparseInducer(table.at_level(["item", "kind"]), support=1)
    assert [rule.n_applies_both for rule in rules.evaluate([[0, 3], [1]])] == [1, 1]


def test_names():
    catalogue = {"sku": [1, 2, 3, 4, 7], "name": ["Tea", "Tea", "9", None, "Oil"]}
    table = og.Table.from_baskets([["1", "3.0", "4", "007", "9"]]).with_items(
        catalogue, "sku", "name"
    )
    assert table[0].basket() == ["Tea (1)", "9 (3)", "4", "Oil", "9"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sku,kind\n8,a\n9,b\n", "No key in column 'sku'.*line 2"),
        ("sku,aisle\n1,a\n", "levels='kind' is not a column"),
    ],
)
def test_bad_catalogues(text, words):
    with pytest.raises(og.OrangishError, match=words):
        og.Table.from_baskets([[1, 2]]).with_items(io.StringIO(text), "sku", levels="kind")


def test_saved_mixed_rules_still_match_plain_baskets(tmp_path):
    table = og.Table.from_baskets([[0, 2], [1, 3]]).with_items(CATALOGUE, "sku", levels="kind")
    rules = og.AssociationRulesSparseInducer(table.at_level(["item", "kind"]), support=1)
    rules.save(tmp_path / "r.parquet")
    assert og.AssociationRules.load(tmp_path / "r.parquet")[0].applies_both([0, 3])


def test_no_two_items_get_one_label():
    table = og.Table.from_baskets([[7, "7", 8], ["7", 9]])
    named = table.with_items({"k": [7, 8, 9, 1], "n": ["tea", "jam", "jam (8)", "jam"]}, "k", "n")
    assert [row.basket() for row in named] == [["tea", "jam (8)"], ["tea", "jam (8) (2)"]]
    assert list(named.column("tea")) == [2, 1]


def test_sales_can_be_their_own_catalogue():
    lines = pd.DataFrame(
        {
            "order": [1, 1, 2, 3, 3],
            "sku": [7, 8, 7, 7, 9],
            "name": ["Tee", "Jam", "Tea", "Tea", "Bun"],
            "kind": ["drink", "food", "drink", "drink", "food"],
        }
    )
    table = og.Table.from_long(lines, "order", "sku").with_items(lines, "sku", "name", "kind")
    assert table[0].basket() == ["Tea", "Jam"]
    assert table.at_level("kind")[2].basket() == ["drink", "food"]
    assert "Took the commonest 'name' of 1 key" in table.notes[-1]
