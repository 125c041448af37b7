import pickle
import random
from itertools import combinations

import numpy as np
import pytest

import orangish as og
from orangish.engine.lists import ItemLists
from orangish.engine.recommending.fitting import Problem, members_of, partners_in
from orangish.engine.running import Runner


def shop(seed, n=400, n_items=30):
    rng = random.Random(seed)
    rates = [0.5 / (1 + item) ** 0.8 for item in range(n_items)]
    baskets = [{item for item in range(n_items) if rng.random() < rates[item]} for _ in range(n)]
    return [sorted(basket | {9} if {0, 3} <= basket else basket) for basket in baskets]


@pytest.fixture(scope="module")
def recommender():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("orangish.recommend.settings._POPULARITIES", (0.25,))
        return og.Recommender(shop(0, 3000))


@pytest.mark.parametrize("width", [3, 12, 60])
@pytest.mark.parametrize("seed", range(4))
def test_weights_are_those_of_ridge_regressions(seed, width):
    n_items = (30, 120)[seed % 2]
    baskets, pairs = shop(seed, n_items=n_items), np.array(list(combinations(range(4), 2)))
    weights, partners = (
        np.random.default_rng(seed).random(len(baskets)),
        partners_in(pairs, n_items),
    )
    model = Problem(ItemLists.of(baskets), weights, partners, Runner()).solve(2, 0.5, width)
    features = [set(each) for each in members_of(partners).tolist()]
    X = np.array([[feature <= set(basket) for feature in features] for basket in baskets], float)
    gram = X.T * weights @ X
    gram += np.diag((2 + gram.diagonal() / 2) * [1 if len(each) == 1 else 3 for each in features])
    found, counts = np.zeros((2, len(features), n_items))
    found[model.targets.owners(), model.targets.items] = model.weights
    counts[model.targets.owners(), model.targets.items] = model.n_both
    assert np.array_equal(counts, (X.T @ X[:, :n_items]) * (found != 0))
    for item in range(n_items):
        strengths = gram[item] / np.sqrt(gram.diagonal())
        is_common = X.T @ X[:, item] >= 3
        usable = [f for f in np.argsort(-strengths) if is_common[f] and item not in features[f]]
        if len(usable) > width and strengths[usable[width - 1]] < 1.0001 * strengths[usable[width]]:
            continue  # a tie
        chosen, expected = usable[:width], np.zeros(len(features))
        expected[chosen] = np.linalg.solve(gram[np.ix_(chosen, chosen)], gram[chosen, item])
        assert found[:, item] == pytest.approx(expected, abs=5e-4)


def test_offers_are_the_sums_of_the_saved_rules(recommender, tmp_path):
    recommender.save(tmp_path / "r.parquet")
    rules = og.AssociationRules.load(tmp_path / "r.parquet")
    weighted = [
        pair
        for pair in zip(rules, rules.arrays.statistics["weight"], strict=True)
        if pair[0].n_left
    ]
    assert list(rules[: len(weighted)].evaluate(shop(0, 3000))) == [rule for rule, _ in weighted]
    baskets = shop(1, 40)
    for basket, found in zip(baskets, recommender.recommend_many(baskets, 8), strict=True):
        assert found == recommender.recommend(basket, 8)
        applying = [(rule, w) for rule, w in weighted if set(rule.left_items) <= set(basket)]
        scores = {
            item: sum(w for rule, w in applying if item in rule.right_items) for item in range(30)
        }
        for rule in rules[len(weighted) :]:
            scores[rule.right_items[0]] += 0.25 * rule.support
        best = sorted((score for item, score in scores.items() if item not in basket), reverse=True)
        assert [each.score for each in found] == pytest.approx(np.clip(best[:8], 0, None), abs=1e-6)
        for item, score, rule in found:
            own = [pair for pair in applying if item in pair[0].right_items and pair[1] > 0]
            assert rule == (max(own, key=lambda pair: pair[1])[0] if score and own else None)


def test_a_pair_says_what_its_items_cannot(recommender):
    def score(basket):
        return {each.item: each.score for each in recommender.recommend(basket, 30)}[9]

    assert recommender.recommend([0, 3], 1)[0].item == 9
    assert score([0, 3]) > score([0]) + score([3]) + 0.05


def test_best_sellers_fill_the_list(recommender):
    assert recommender.recommend([], 2) == recommender.recommend([999], 2)
    assert [(each.item, each.rule) for each in recommender.recommend([], 2)] == [
        (0, None),
        (1, None),
    ]
    assert [each.item for each in recommender.recommend(range(1, 30), 10**12)] == [0]
    assert recommender.recommend_many([]) == recommender.recommend([0], 0) == []


def test_score(recommender):
    score = recommender.score(shop(2, 2000), n=3)
    assert score.best_sellers < score.hit_rate < 1
    assert score == recommender.score(shop(2, 2000), n=3)
    assert recommender.score([[777, 888]]) == (0, 0, 1, None)


def test_threads_pickling_and_loading_change_nothing(recommender, tmp_path):
    recommender.save(tmp_path / "r.parquet")
    others = og.Recommender.load(tmp_path / "r.parquet"), pickle.loads(pickle.dumps(recommender))
    for other in (*others, og.Recommender(shop(0, 3000), threads=1)):
        assert other.recommend_many(shop(1, 50)) == recommender.recommend_many(shop(1, 50))
        assert (other.notes, repr(other)) == (recommender.notes, repr(recommender))


def test_a_change_of_taste_is_followed_by_time():
    rng = random.Random(0)
    days = rng.sample(range(4000), 4000)
    table = og.Table.from_baskets(
        [[n := rng.randrange(40), n + (100 if day < 2400 else 200)] for day in days]
    )
    table.times = days
    assert og.Recommender(table).recommend([7], 1)[0].item == 207


def test_a_giant_basket_is_counted_but_not_learnt_from():
    recommender = og.Recommender([range(50_000), *[[1, 2]] * 20])
    assert recommender.recommend([1], 1)[0].rule.n_applies_both == 21
    assert len(recommender.recommend(range(49_990), 20)) == 10


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda own: own.recommend("tea"), "single item"),
        (lambda own: own.recommend(["1", "2"]), "same type"),
        (lambda own: own.recommend_many([["1"], ["2"]]), "same type"),
        (lambda own: own.score([["1", "2"]]), "same type"),
        (lambda own: own.score([[1]]), "two or more"),
        (lambda own: own.save("r.csv"), "parquet"),
        (lambda _: og.Recommender([]), "needs baskets"),
        (lambda _: og.Recommender([[], []]), "needs baskets"),
        (lambda _: og.Recommender(["tea", "jam"]), "tea"),
    ],
)
def test_mistakes(recommender, call, words):
    with pytest.raises(og.OrangishError, match=words):
        call(recommender)


def test_other_and_damaged_files_are_refused(recommender, tmp_path):
    path = tmp_path / "r.parquet"
    recommender.save(path)
    content, rules = path.read_bytes(), og.AssociationRules.load(path)
    for edited, words in (
        (rules[::-1], "damaged"),
        (og.AssociationRulesSparseInducer([[1, 2]]), "no weights"),
    ):
        edited.save(path)
        with pytest.raises(og.OrangishError, match=words):
            og.Recommender.load(path)
    path.write_bytes(content.replace(b"penalty", b"Penalty"))
    with pytest.raises(og.OrangishError, match="damaged"):
        og.Recommender.load(path)
