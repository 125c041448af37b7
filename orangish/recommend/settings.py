"""A recommender's settings, and how they are chosen on the last of its baskets."""

from __future__ import annotations

import math
from functools import cache
from operator import itemgetter
from typing import Any

import attrs
import numpy as np

from orangish.engine.lists import Counts, ItemLists
from orangish.engine.recommending.fitting import Problem, WeightedRules, partners_in
from orangish.engine.recommending.history import Histories, HistoryModel, Purchases
from orangish.engine.running import Runner
from orangish.recommend.trials import ranks_of_hits, with_one_hidden
from orangish.rules.measures import Floats

# An item's regression takes time as the square of its features, and the weakest add little.
_MOST_FEATURES, _MOST_IN_TRIALS = 400, 150
_ITEMS_IN_TRIALS = 1000  # the commonest, which are most of what is recommended
_N_PAIRS, _LEAST_PAIR_WEIGHT = 1500, 10  # a rarer pair's weights would be mostly noise
# With too few held-out baskets the trials would choose by luck, so the defaults stand.
_HELD_OUT_SHARE, _MOST_HELD_OUT, _FEWEST_HELD_OUT = 0.15, 6000, 200
_MOST_TRIAL_ROWS = 200_000  # the latest, which bounds the trials' time on large data
# The first of each is the default. The steps are coarse, since hit rates change slowly with them.
_PENALTIES = (60.0, 10.0, 300.0)
_DECAYS = (0.0, 1.5, 3.0)
_DROPOUTS = (0.5, 0.05)
_POPULARITIES = (0.0, 0.25)
_INFLUENCES, _LOYALTIES = (0.0, 0.1, 0.3, 1.0, 3.0), (1.0, 0.0, 3.0, 10.0)
_CROWD_SHARE = 0.05  # a customer with more of the baskets may stand for many, as "cash sale" does
_RANKS_SCORED = 20  # more than users ask for, so that near misses count too


@attrs.frozen
class Settings:
    """What is tried on held-out baskets.

    Attributes
    ----------
    penalty : float
        Of the ridge regressions.
    dropout : float
        A further penalty, in proportion to an item's sales. Much of it suits real baskets, but
        blurs those that follow exact patterns.
    decay : float
        The first basket weighs exp(-decay) times what the last does.
    has_pairs : bool
        Whether the commonest pairs of items are left sides too.
    popularity : float
        An item's score starts from this times its share of the baskets, since the penalty would
        otherwise shrink the scores of best sellers toward nothing.
    """

    penalty: float = _PENALTIES[0]
    dropout: float = _DROPOUTS[0]
    decay: float = 0.0
    has_pairs: bool = False
    popularity: float = 0.0

    def __str__(self) -> str:
        ages = "Old and new baskets weigh the same."
        if self.decay:
            ages = f"The first baskets weigh {math.exp(-self.decay):.0%} of the last."
        start = " Best sellers have a head start." if self.popularity else ""
        return (
            f"Rules have {'up to two items' if self.has_pairs else 'one item'} on the left, and a "
            f"penalty of {self.penalty:g} plus {self.dropout:.0%} of their count. {ages}{start}"
        )


def learn(
    purchases: Purchases, weights: Floats, runner: Runner
) -> tuple[WeightedRules, Histories | None, Settings]:
    rows, n_items = purchases.rows, purchases.n_items
    counts = rows.item_counts(n_items)
    common = np.argsort(-counts, kind="stable")[:_ITEMS_IN_TRIALS]
    short_rows = rows.recoded(np.where(np.isin(np.arange(n_items), common), np.arange(n_items), -1))
    # A big basket says little about any one pair in it.
    weights = weights / np.sqrt(np.maximum(rows.sizes - 1, 1))
    n_seen = len(rows) - min(int(_HELD_OUT_SHARE * len(rows)), _MOST_HELD_OUT)
    seen = np.arange(max(n_seen - _MOST_TRIAL_ROWS, 0), n_seen)
    later = np.arange(n_seen, len(rows))
    tried, settings = _best_settings(
        short_rows.take(seen), short_rows.take(later), n_items, weights[seen], runner
    )
    histories = None
    if habits := HistoryModel.fit(purchases):
        histories = habits.histories(purchases)
        if tried:
            terms = _best_terms(tried, habits, purchases, n_seen, runner)
            histories = attrs.evolve(histories, **terms)
    weights = _decayed(weights, rows, settings.decay)
    partners = _no_pairs(n_items)
    if settings.has_pairs:
        partners = _pairs_of(Problem(short_rows, weights, partners, runner), n_items)
    is_crowd = np.append(purchases.by_customer.sizes > _CROWD_SHARE * len(rows), True)
    customers = np.where(is_crowd[purchases.customers], np.int32(-1), purchases.customers)
    problem = Problem(rows, weights, partners, runner, customers)
    rules = problem.solve(settings.penalty, settings.dropout, _MOST_FEATURES)
    return attrs.evolve(rules, popularity=settings.popularity), histories, settings


def _no_pairs(n_items: int) -> ItemLists:
    return ItemLists(np.zeros(n_items + 1), ())


def _pairs_of(problem: Problem, n_items: int) -> ItemLists:
    return partners_in(problem.commonest_pairs(_N_PAIRS, _LEAST_PAIR_WEIGHT), n_items)


def _decayed(weights: Floats, rows: ItemLists, decay: float) -> Floats:
    """The weights by age, scaled so that an item in a basket weighs 1 on average."""
    weights = weights * np.exp(decay * np.linspace(-1, 0, len(rows)))
    return np.asarray(weights * len(rows.items) / max(float(weights @ rows.sizes), 1e-300))


def _gain(ranks: Counts) -> float:
    """Hits count for more near the top, which is less noisy than a plain hit rate."""
    return float((1 / np.log2(4 + ranks)).sum())


def _best_settings(
    seen: ItemLists, later: ItemLists, n_items: int, weights: Floats, runner: Runner
) -> tuple[WeightedRules | None, Settings]:
    """One setting after another is tried, since they hardly affect each other."""
    usable = np.flatnonzero(later.sizes > 1)
    if len(usable) < _FEWEST_HELD_OUT or not len(seen.items):
        return None, Settings()
    given, hidden = with_one_hidden(later.take(np.resize(usable, _MOST_HELD_OUT * 2)))
    trials = list[tuple[float, WeightedRules, Settings]]()

    def tried(problem: Problem, settings: Settings, handicap: float = 1) -> Settings:
        """The best so far, after these are tried with each popularity, which needs no new fit."""
        fitted = problem.solve(settings.penalty, settings.dropout, _MOST_IN_TRIALS)
        for popularity in _POPULARITIES:
            rules = attrs.evolve(fitted, popularity=popularity)
            ranks = ranks_of_hits(rules.offers(), given, hidden, _RANKS_SCORED, runner)
            gain = handicap * _gain(ranks)
            trials.append((gain, rules, attrs.evolve(settings, popularity=popularity)))
        return max(trials, key=itemgetter(0))[2]

    def problem_for(decay: float, partners: ItemLists) -> Problem:
        return Problem(seen, _decayed(weights, seen, decay), partners, runner)

    problems = {decay: problem_for(decay, _no_pairs(n_items)) for decay in _DECAYS}
    for decay, problem in problems.items():
        best = tried(problem, Settings(decay=decay))
    problem = problems[best.decay]
    with_pairs = problem_for(best.decay, _pairs_of(problem, n_items))
    best = tried(with_pairs, attrs.evolve(best, has_pairs=True))
    problem = with_pairs if best.has_pairs else problem
    for penalty in _PENALTIES[1:]:
        best = tried(problem, attrs.evolve(best, penalty=penalty))
    # Rare items need dropout most, and the trials lack them. So less of it must win clearly.
    tried(problem, attrs.evolve(best, dropout=_DROPOUTS[1]), 0.99)
    return max(trials, key=itemgetter(0))[1:]


def _best_terms(
    rules: WeightedRules, habits: HistoryModel, purchases: Purchases, n_seen: int, runner: Runner
) -> dict[str, Any]:
    """How much histories count beside the `rules`, which know only the first `n_seen` baskets."""
    seen, later = np.split(np.arange(len(purchases.rows)), [n_seen])
    later = later[(purchases.rows.sizes[later] > 1) & (purchases.customers[later] >= 0)]
    histories = habits.histories(purchases.take(seen))
    later = later[histories.n_visits[purchases.customers[later]] > 0]
    if len(later) < _FEWEST_HELD_OUT:
        return {}
    held_out = purchases.take(np.resize(later, _MOST_HELD_OUT))
    given, hidden = with_one_hidden(held_out.rows)

    @cache
    def gain(influence: float, loyalty: float) -> float:
        offers = rules.offers(attrs.evolve(histories, influence=influence, loyalty=loyalty))
        return _gain(
            ranks_of_hits(offers, given, hidden, _RANKS_SCORED, runner, None, held_out.customers)
        )

    influence = max(_INFLUENCES, key=lambda each: gain(each, 1))
    loyalty = max(_LOYALTIES, key=lambda each: gain(influence, each))
    return {"influence": influence, "loyalty": loyalty}
