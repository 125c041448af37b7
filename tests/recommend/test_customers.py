"""Offers from a customer's own history, what may be offered, and the table for a shop."""

import pickle
import random

import numpy as np
import pandas as pd
import pytest

import orangish as og
from orangish.engine.lists import ItemLists
from orangish.engine.recommending.history import HistoryModel, Purchases, _Past

START = np.datetime64("2024-01-01")


def visits(seed, habit, n=6000, n_customers=200):
    """Each customer has three favourites. "gin" brings "tonic", and "eggnog" ends on day 100."""
    rng = random.Random(seed)
    baskets, customers = [], [rng.randrange(n_customers) for _ in range(n)]
    for row, customer in enumerate(customers):
        basket = {f"i{int(80 * rng.random() ** 2)}" for _ in range(3)}
        basket |= {f"i{(customer + k * 17) % 80}" for k in range(3) if rng.random() < habit}
        if rng.random() < 0.1:
            basket |= {"gin", "tonic"} | ({"eggnog"} if row < n // 3 else set())
        baskets.append(sorted(basket))
    table = og.Table.from_baskets(baskets)
    table.customers = [f"who{each}" for each in customers]
    table.times = START + (np.arange(n) * 300 // n).astype("timedelta64[D]")
    return table


@pytest.fixture(scope="module")
def sales():
    return visits(0, 0.5)


@pytest.fixture(scope="module")
def model(sales):
    return og.Recommender(sales[:5000])


def items(offers):
    return [each.item for each in offers]


def test_a_customer_gets_their_own_items_with_true_reasons(sales, model):
    for customer in range(0, 200, 20):
        own = [
            row.basket()
            for row, who in zip(sales[:5000], sales.customers, strict=False)
            if who == f"who{customer}"
        ]
        offers = model.recommend([], 5, f"who{customer}")
        assert {f"i{(customer + k * 17) % 80}" for k in range(3)} <= set(items(offers))
        n_recent = sum(offers[0].item in basket for basket in own[-10:])
        assert offers[0].reason == f"bought on {n_recent} of their last 10 visits"
    reasons = {each.item: each.reason for each in model.recommend(["gin"], 3, "who3")}
    assert "baskets with gin also have it" in reasons["tonic"]


def test_scores_are_the_sum_of_the_rules_and_the_own_terms(sales, model):
    learnt, labels = model._model, model.vocabulary.labels
    own = learnt.histories
    weighted = og.AssociationRules.from_arrays(learnt.arrays, [])[: len(learnt.rules.weights)]
    weighted = [(set(r.left_items), r.right_items[0], r.weight) for r in weighted]
    rows = sales[5000:5015]
    for row, who in zip([*rows, None], [*rows.customers, "who1"], strict=True):
        basket, number = set(row.basket()) if row else set(), learnt.customer_by_text[who]
        influence, start = (own.influence, learnt.rules.popularity) if basket else (1, 0)
        entries = range(*own.items.offsets[number : number + 2])
        chances = {labels[own.items.items[at]]: own.chances[at] for at in entries}
        scores = {}
        for label, rate in zip(labels, own.rates, strict=True):
            total = sum(w for left, right, w in weighted if right == label and left <= basket)
            chance = chances.get(label, own.appetites[number] * rate)
            loyalty = own.loyalty if label in chances else 1
            scores[label] = loyalty * total + influence * chance + start * rate
        best = sorted(scores[label] for label in set(labels) - basket - {"eggnog"})[::-1]
        offers = model.recommend(basket, 8, who)
        assert [each.score for each in offers] == pytest.approx(best[:8], abs=1e-5)
        assert [scores[each.item] for each in offers] == pytest.approx(best[:8], abs=1e-5)


def test_the_past_of_each_pair_is_counted_rightly():
    rng = np.random.default_rng(0)
    baskets = [np.flatnonzero(rng.random(6) < 0.3).tolist() for _ in range(200)]
    customers = rng.integers(-1, 8, 200).astype(np.int32)
    purchases = Purchases(ItemLists.of(baskets), customers, 9, 7)
    past, own = _Past(purchases), HistoryModel.fit(purchases).histories(purchases)
    terms = np.exp(list(past.terms(slice(None))))
    for pair, (customer, item) in enumerate(zip(past.customers, past.items, strict=True)):
        held = [item in baskets[row] for row in np.flatnonzero(customers == customer)][::-1]
        fast = 0.8 ** np.arange(len(held))
        expected = fast @ held / fast.sum() + 0.02, sum(held), len(held), 1 + held.index(True)
        assert terms[[1, 2, 3, 5], pair] == pytest.approx(expected)
        entry = own.items.offsets[customer] + own.items[customer].tolist().index(item)
        assert (own.n_bought[entry], own.n_recent[entry]) == (sum(held), sum(held[:10]))


def test_history_helps_where_there_are_habits_and_does_no_harm_elsewhere(sales, model):
    for table, recommender, gain in (
        (sales, model, 0.15),
        (other := visits(1, 0), og.Recommender(other[:5000]), -0.01),
    ):
        later = table[5000:]
        score = recommender.score(later, 5)
        assert score.hit_rate > score.own_favourites
        assert (
            score.hit_rate > recommender.score([row.basket() for row in later], 5).hit_rate + gain
        )


def test_own_favourites_are_those_bought_most_often():
    table = og.Table.from_baskets([["a", "b"]] * 3 + [["a", "c"]] + [["x", "y"]] * 9)
    table.customers = [1] * 4 + [2] * 9
    later = og.Table.from_baskets([["a", "b"], ["a", "b"]])
    later.customers = [1, 2]
    assert og.Recommender(table).score(later, 1)[1:] == (0, 2, 0.5)


def test_many_are_served_as_one_is(sales, model):
    rows, customers = sales[5000:5060], [*sales.customers[5000:5058], None, "a stranger"]
    choice = {"excluding": ["i0"], "only": [f"i{n}" for n in range(0, 80, 2)]}
    found = model.recommend_many(rows, 4, customers, **choice)
    for row, who, offers in zip(rows, customers, found, strict=True):
        alone = model.recommend(row, 4, who, **choice)
        assert (offers, [each.reason for each in offers]) == (alone, [e.reason for e in alone])
        assert len(offers) == 4
        assert set(items(offers)) <= set(choice["only"][1:])
    assert found[-1] == model.recommend(rows[59], 4, **choice)
    assert sorted(items(model.recommend([], 999, "who1"))) == sorted(
        items(model.recommend([], 999))
    )


def test_where_nobody_came_back_all_get_the_ordinary_offers(tmp_path):
    table = og.Table.from_baskets([["a", "b"]] * 5 + [["c"]])
    table.customers = range(6)
    og.Recommender(table).save(tmp_path / "m.parquet", with_customers=True)
    model = og.Recommender.load(tmp_path / "m.parquet")
    assert model.recommend([], 2, 5) == model.recommend([], 2)
    assert model.knows("5")
    assert model.knows(5.0)
    assert not model.knows(6)


def test_what_is_no_longer_sold_is_offered_only_from_a_stock_list(sales, model):
    assert model.discontinued == ["eggnog"]
    assert "eggnog" not in {*items(model.recommend(["gin"], 999)), *model.table(99)["offer"]}
    assert items(model.recommend(["gin"], only=["eggnog", "unheard of"])) == ["eggnog"]
    assert og.Recommender(sales[:2200]).discontinued == []  # ten days are a stock-out
    mistyped = sales[:2200]
    mistyped.times = np.append(mistyped.times[:-1], np.datetime64("2204-04-20"))
    assert og.Recommender(mistyped).discontinued == []


def test_no_offer_rests_on_one_or_two_baskets():
    model = og.Recommender([["a", "b"]] * 2 + [["a", "c"]] * 3 + [["d"]] * 9)
    assert [(each.item, each.rule is None) for each in model.recommend(["a"])] == [
        ("c", False),
        ("d", True),
        ("b", True),
    ]


def test_the_table_has_each_products_offers(sales):
    labels = sales.domain.item_labels
    aisles = {label: "drink" if label in ("gin", "tonic") else label[-1] for label in labels}
    catalogue = pd.DataFrame({"item": list(aisles), "aisle": list(aisles.values())})
    model = og.Recommender(sales.with_items(catalogue, "item", levels=["aisle"]))
    table = model.table(3, excluding=["i0"])
    for item, lines in table.groupby("item"):
        offers = model.recommend([item], 3, excluding=["i0"])
        assert lines[["rank", "offer", "score", "reason"]].values.tolist() == [
            [rank, each.item, each.score, each.reason] for rank, each in enumerate(offers, 1)
        ]
    assert table["n_applies_both"].min() >= 3
    assert len(table) == 3 * len(labels)
    across = model.table(3, across="aisle")
    assert (across["item"].map(aisles) != across["offer"].map(aisles)).all()
    assert len(across) == len(table)
    assert set(model.table(only=["drink", "g"])["offer"]) == {"gin", "tonic"}  # g has eggnog


def test_customers_are_saved_only_when_asked_for(sales, model, tmp_path):
    rows, path = sales[5000:5050], tmp_path / "m.parquet"
    model.save(path)
    assert b"who" not in path.read_bytes()
    public = og.Recommender.load(path)
    assert public.recommend_many(rows) == model.recommend_many(rows)
    assert public.discontinued == ["eggnog"]
    assert public.score(rows).own_favourites is None
    with pytest.raises(og.OrangishError, match="with_customers"):
        public.recommend([], customer="who1")
    model.save(path, with_customers=True)
    expected = model.recommend_many(rows, 5, rows.customers)
    for other in (og.Recommender.load(path), pickle.loads(pickle.dumps(model))):
        found = pickle.loads(pickle.dumps(other.recommend_many(rows, 5, rows.customers)))
        assert found == expected
        assert [each.reason for each in found[0]] == [each.reason for each in expected[0]]
    og.Recommender.load(path).save(path)
    assert b"who" not in path.read_bytes()


def test_a_stored_recommender_with_customers_opens_whole(request):
    model = og.Recommender.load(request.path.parent.parent / "rules/saved/customers-3.parquet")
    offers = model.recommend([], 1, "ann") + model.recommend(["tea"], 1)
    assert [(each.item, each.reason) for each in offers] == [
        ("jam", "bought on 10 of their last 10 visits"),
        ("scone", "30 of the 30 baskets with tea also have it (lift 2.0)"),
    ]
    assert model.discontinued == ["eggnog"]


def test_given_rules_take_the_same_choices():
    rules = og.AssociationRulesSparseInducer([["a", "b", "c"]] * 2 + [["a", "b"], ["d"]])
    (offer,) = rules.recommend(["a"], 1, only=["c", "z"])
    assert (offer.item, offer.reason) == ("c", "2 of the 3 baskets with a also have it (lift 1.3)")
    assert rules.recommend_many([["a"]], only=["b"], excluding=["b"]) == [[]]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda own: own.recommend([], only=["nothing"]), "none of the known"),
        (lambda own: own.table(only=[]), "none of the known"),
        (lambda own: own.table(across="aisle"), "no level"),
        (lambda own: own.recommend([], excluding=["Gin "]), "mean 'gin'"),
        (lambda own: own.recommend([], customer=["who1"]), "one label"),
        (lambda own: own.recommend_many([[], []], customers=["who1"]), "customers"),
        (lambda own: own.recommend_many("carts.csv"), "Read it first"),
        (lambda _: og.Recommender([["a"]]).recommend([], customer=1), "no customers"),
    ],
)
def test_mistakes(model, call, words):
    with pytest.raises(og.OrangishError, match=words):
        call(model)


def test_a_saved_recommender_shows_no_basket_and_nobodys_habit(tmp_path):
    table = og.Table.from_baskets(
        [["milk", "bread"]] * 99 + [["z", "a"], ["y", "b"]] + [["p", "q"]] * 4
    )
    table.customers = [*range(101), *["ann"] * 4]
    og.Recommender(table).save(tmp_path / "m.parquet")
    rules = og.AssociationRules.load(tmp_path / "m.parquet")
    alone = [rule.right_items[0] for rule in rules if not rule.n_left]
    assert alone == sorted(alone, reverse=True)
    assert {str(rule) for rule in rules if rule.n_left} == {"milk -> bread", "bread -> milk"}
    table.customers = ["one for all"] * len(table)
    assert og.Recommender(table).recommend(["p"], 1)[0].item == "q"


def test_codes_stand_for_products_whatever_they_are_called_now(tmp_path):
    def read(lines):
        frame = pd.DataFrame(lines, columns=["order", "sku", "name"])
        return og.read(frame, basket="order", item="name", item_code="sku")

    pairs = [("07", "Gin"), ("08", "Tonic")], [("09", "Bread"), ("10", "Jam")]
    sales = read([(n, *line) for n in range(40) for line in pairs[n % 2]])
    og.Recommender(sales).save(tmp_path / "m.parquet")
    model = og.Recommender.load(tmp_path / "m.parquet")
    (offers,) = model.recommend_many(read([(1, "07", "Dry gin")]))
    assert items(offers) == items(model.recommend(["07"])) == ["Tonic", "Bread", "Jam"]
    table = model.table(only=["08", "09"], excluding=["09"])
    assert set(zip(table.offer, table.offer_code, strict=True)) == {("Tonic", "08")}
    assert set(table.item_code) == {"07", "09", "10"}
    named = sales.with_items({"old": ["Gin"], "new": ["G"]}, "old", "new")
    assert items(og.Recommender(named).recommend([], only=["07"])) == ["G"]


def test_customers_who_are_all_new_give_a_warning(model):
    with pytest.warns(og.OrangishWarning, match="None of these 12 customers"):
        model.recommend_many([[]] * 12, customers=range(12))
