"""A recommender's settings, and how they are chosen on the last of its baskets."""

from __future__ import annotations

import math
from operator import itemgetter

import attrs
import numpy as np

from orangish.engine.lists import ItemLists
from orangish.engine.recommending.fitting import Problem, WeightedRules, partners_in
from orangish.engine.running import Runner
from orangish.recommend.trials import best_offers, with_one_hidden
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
_POPULARITIES = (0.0, 0.25)
_RANKS_SCORED = 20  # more than users ask for, so that near misses count too


@attrs.frozen
class Settings:
    """What is tried on held-out baskets.

    Attributes
    ----------
    penalty : float
        Of the ridge regressions.
    decay : float
        The first basket weighs exp(-decay) times what the last does.
    has_pairs : bool
        Whether the commonest pairs of items are left sides too.
    popularity : float
        An item's score starts from this times its share of the baskets, since the penalty would
        otherwise shrink the scores of best sellers toward nothing.
    """

    penalty: float = _PENALTIES[0]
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
            f"penalty of {self.penalty:g}. {ages}{start}"
        )


def learn(
    rows: ItemLists, n_items: int, weights: Floats, runner: Runner
) -> tuple[WeightedRules, Settings]:
    """`rows` are in order of time."""
    counts = rows.item_counts(n_items)
    common = np.argsort(-counts, kind="stable")[:_ITEMS_IN_TRIALS]
    short_rows = rows.recoded(np.where(np.isin(np.arange(n_items), common), np.arange(n_items), -1))
    # A big basket says little about any one pair in it.
    weights = weights / np.sqrt(np.maximum(rows.sizes - 1, 1))
    recent = np.arange(max(len(rows) - _MOST_TRIAL_ROWS, 0), len(rows))
    settings = _best_settings(short_rows.take(recent), n_items, weights[recent], runner)
    weights = _decayed(weights, rows, settings.decay)
    partners = _no_pairs(n_items)
    if settings.has_pairs:
        partners = _pairs_of(Problem(short_rows, weights, partners, runner), n_items)
    model = Problem(rows, weights, partners, runner).solve(settings.penalty, _MOST_FEATURES)
    return attrs.evolve(model, popularity=settings.popularity / len(rows)), settings


def _no_pairs(n_items: int) -> ItemLists:
    return ItemLists(np.zeros(n_items + 1), ())


def _pairs_of(problem: Problem, n_items: int) -> ItemLists:
    return partners_in(problem.commonest_pairs(_N_PAIRS, _LEAST_PAIR_WEIGHT), n_items)


def _decayed(weights: Floats, rows: ItemLists, decay: float) -> Floats:
    """The weights by age, scaled so that an item in a basket weighs 1 on average."""
    weights = weights * np.exp(decay * np.linspace(-1, 0, len(rows)))
    return np.asarray(weights * len(rows.items) / max(float(weights @ rows.sizes), 1e-300))


def _best_settings(rows: ItemLists, n_items: int, weights: Floats, runner: Runner) -> Settings:
    """One setting after another is tried, since they hardly affect each other."""
    n_seen = len(rows) - min(int(_HELD_OUT_SHARE * len(rows)), _MOST_HELD_OUT)
    seen, later = rows.take(np.arange(n_seen)), np.arange(n_seen, len(rows))
    later = later[rows.sizes[later] > 1]
    if len(later) < _FEWEST_HELD_OUT or not len(seen.items):
        return Settings()
    given, hidden = with_one_hidden(rows.take(np.resize(later, _MOST_HELD_OUT * 2)))

    def trial(problem: Problem, settings: Settings) -> tuple[float, Settings]:
        """The settings' score, with the best popularity, which needs no new fit."""
        model = problem.solve(settings.penalty, _MOST_IN_TRIALS)
        scores = {
            each: score(attrs.evolve(model, popularity=each / n_seen)) for each in _POPULARITIES
        }
        best = max(scores, key=scores.__getitem__)
        return scores[best], attrs.evolve(settings, popularity=best)

    def score(model: WeightedRules) -> float:
        """Hits count for more near the top, which is less noisy than a plain hit rate."""
        found = best_offers(model.offers(), given, _RANKS_SCORED, runner)[0]
        return float((1 / np.log2(4 + np.nonzero(found == hidden[:, None])[1])).sum())

    def problem_for(decay: float, partners: ItemLists) -> Problem:
        return Problem(seen, _decayed(weights[:n_seen], seen, decay), partners, runner)

    problems = {decay: problem_for(decay, _no_pairs(n_items)) for decay in _DECAYS}
    trials = [trial(problem, Settings(decay=decay)) for decay, problem in problems.items()]
    best = max(trials, key=itemgetter(0))[1]
    problem = problems[best.decay]
    trials += [trial(problem, attrs.evolve(best, penalty=each)) for each in _PENALTIES[1:]]
    best = attrs.evolve(max(trials, key=itemgetter(0))[1], has_pairs=True)
    trials.append(trial(problem_for(best.decay, _pairs_of(problem, n_items)), best))
    return max(trials, key=itemgetter(0))[1]
