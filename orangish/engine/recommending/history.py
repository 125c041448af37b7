"""What each customer will buy next, from what they bought before.

Two small regressions are fitted on every customer's last basket, from the baskets before it. A
logistic one gives the chance of an item that they have bought. The other says how many new items
they take, as a multiple of the rates at which those now sell. Where people seldom buy the same
again, the first learns to give no more than the second, so a history does no harm.

Only the order of visits is used. The days between them added nothing on real data.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.common.codes import group
from orangish.common.fields import Codes
from orangish.engine.lists import Counts, ItemLists, Items, Positions, offsets_of, starts_run

Floats = NDArray[np.float64]

RECENT_VISITS = 10  # which a reason tells of
_SLOW, _FAST = 0.97, 0.8  # what a visit weighs beside the next one
_RECENT_SHARE = 0.1  # of all baskets, over which a sale's weight in an item's rate falls to 1 / e
_PRIOR_VISITS = 30  # by which an item's rate of repurchase is drawn toward that of all items
_PENALTY, _MOST_PAIRS_FITTED, _MOST_STEPS = 30, 300_000, 25


@attrs.frozen(eq=False)
class Histories:
    """Each customer's items, ascending, and beside those their chances and counts of visits.

    The chance of any other item is its rate times the customer's appetite. With a basket, an item
    scores `influence` times its chance, and `loyalty` multiplies its rules if it was bought before.
    """

    items: ItemLists
    chances: NDArray[np.float32]
    n_bought: Items
    n_recent: Items
    n_visits: Counts
    appetites: NDArray[np.float32]
    rates: NDArray[np.float32]
    influence: float = 0.3
    loyalty: float = 1

    def __attrs_post_init__(self) -> None:
        """The kernels trust these, and they may come from a file."""
        numbers = self.chances, self.appetites, self.rates, np.r_[self.influence, self.loyalty]
        if not all((each >= 0).all() and np.isfinite(each).all() for each in numbers):
            raise ValueError("its chances are out of range")
        if not len(self.items) == len(self.appetites) == len(self.n_visits):
            raise ValueError("its customers do not add up")


@attrs.frozen(eq=False, slots=False)
class Purchases:
    """Baskets in order of time, each with its customer or -1."""

    rows: ItemLists
    customers: Codes
    n_customers: int
    n_items: int

    def take(self, positions: Positions) -> Purchases:
        rows, customers = self.rows.take(positions), self.customers[positions]
        return attrs.evolve(self, rows=rows, customers=customers)

    @cached_property
    def by_customer(self) -> ItemLists:
        """The positions of each customer's baskets."""
        everyone = ItemLists(*group(self.customers + 1, self.n_customers + 1))
        return everyone.take(np.arange(1, len(everyone)))


class _Past:
    """What is known of each pair of a customer and an item that they have bought."""

    def __init__(self, purchases: Purchases) -> None:
        rows, visits, n_items = purchases.rows, purchases.by_customer, purchases.n_items
        self.n_visits, self._owners = visits.sizes, visits.owners()
        self._ages = visits.offsets[1:][self._owners] - 1 - np.arange(len(visits.items))
        self._sizes = rows.sizes[visits.items].clip(1)
        by_item = rows.take(visits.items).transposed(n_items)
        self._visits, items = by_item.items, by_item.owners()
        customers = self._owners[self._visits]
        self._firsts = np.flatnonzero(starts_run(items) | starts_run(customers))
        self.customers, self.items = customers[self._firsts], items[self._firsts]
        self.n_bought = np.diff(self._firsts, append=len(items))
        self._shares = (rows.item_counts(n_items) + 0.1) / len(rows)
        weights = np.exp(np.linspace(-1, 0, len(rows)) / _RECENT_SHARE)
        recent = np.bincount(rows.items, weights.repeat(rows.sizes), n_items) / weights.sum()
        self.rates = (10 * recent + self._shares) / 11

    def _sums(self, by_visit: NDArray[Any]) -> Floats:
        """Over the visits of each pair."""
        if not len(self._firsts):
            return np.empty(0)
        return np.add.reduceat(by_visit[self._visits], self._firsts, dtype=float)

    def _totals(self, by_visit: Floats) -> Floats:
        """Over the visits of each customer."""
        return np.bincount(self._owners, by_visit, len(self.n_visits)).astype(float)

    def n_recent(self) -> Floats:
        return self._sums(self._ages < RECENT_VISITS)

    @cached_property
    def customer_terms(self) -> Floats:
        """A line for each customer: the logs of their number of visits and their usual size."""
        weights = _SLOW**self._ages
        sizes = self._totals(weights * self._sizes) / self._totals(weights).clip(1)
        return np.asarray(np.log(np.column_stack([self.n_visits, sizes]).clip(1)))

    def terms(self, some: Positions | slice) -> Iterator[Floats]:
        """For these pairs, one at a time to save memory. The first is a guess at the log odds."""
        customers, items = self.customers[some], self.items[some]
        slow, fast = _SLOW**self._ages, _FAST**self._ages
        share = self._sums(slow)[some] / (self._totals(slow)[customers] + 2)
        yield np.log((share + 0.002) / (1 - share))
        yield np.log(self._sums(fast)[some] / self._totals(fast)[customers] + 0.02)
        yield (count := np.log(self.n_bought[some]))
        yield (visits := self.customer_terms[customers, 0])
        yield self.customer_terms[customers, 1]
        yield np.log1p(self._ages[self._visits[(self._firsts + self.n_bought - 1)[some]]])
        n_since_first = self._ages[self._visits[self._firsts]]
        yield np.log((self.n_bought[some] - 0.5) / (n_since_first[some] + 1))

        def by_item(values: NDArray[Any]) -> Floats:
            return np.bincount(self.items, values, len(self.rates)).astype(float)

        again, chances = by_item(self.n_bought - 1), by_item(n_since_first)
        usual = (again.sum() + 1) / (chances.sum() + 1)
        repurchase = np.log((again + _PRIOR_VISITS * usual) / (chances + _PRIOR_VISITS))[items]
        yield repurchase
        yield np.log(self.rates)[items]
        yield (sales := np.log(self._shares)[items])
        # Some items are bought on their own, and others only on a big trip.
        alone = (by_item(self._sums(self._sizes**-0.5)) + 0.1) / (by_item(self.n_bought) + 0.3)
        yield np.log(alone)[items]
        yield from (count * repurchase, count * sales, visits * sales)


@attrs.frozen(eq=False)
class HistoryModel:
    """The coefficients of the two regressions, each with its intercept last."""

    of_own: Floats
    of_new: Floats

    @classmethod
    def fit(cls, purchases: Purchases) -> HistoryModel | None:
        """None if no customer came back."""
        visits = purchases.by_customer
        returning = np.flatnonzero(visits.sizes > 1)
        if not len(returning):
            return None
        lasts = visits.items[visits.offsets[1:][returning] - 1]
        past = _Past(purchases.take(np.delete(np.arange(len(purchases.rows)), lasts)))
        place = np.full(purchases.n_customers, -1, np.int64)
        place[returning] = np.arange(len(returning))
        pairs, last = np.flatnonzero(place[past.customers] >= 0), purchases.rows.take(lasts)
        owners = place[past.customers[pairs]]
        keys = owners * purchases.n_items + past.items[pairs]
        is_bought = np.isin(keys, last.owners() * purchases.n_items + last.items, kind="sort")
        # Otherwise the biggest baskets would decide, and most visits are small.
        weights = last.sizes.clip(1) ** -0.5
        weights /= weights.mean()

        some = np.random.default_rng(0).permutation(len(pairs))[:_MOST_PAIRS_FITTED]
        terms = np.array(list(past.terms(pairs[some]))).T
        of_own = _fitted(terms, is_bought[some], weights[owners[some]], terms[:, 0], True)
        of_own[0] += 1
        unbought = past.rates.sum() - np.bincount(owners, past.rates[past.items[pairs]], len(last))
        n_new = last.sizes - np.bincount(owners, is_bought, len(last))
        offsets = np.log(unbought.clip(1e-9))
        return cls(of_own, _fitted(past.customer_terms[returning], n_new, weights, offsets, False))

    def histories(self, purchases: Purchases) -> Histories:
        past = _Past(purchases)
        log_odds = np.full(len(past.items), self.of_own[-1])
        for coefficient, term in zip(self.of_own, past.terms(slice(None)), strict=False):
            log_odds += coefficient * term
        appetites = np.exp(past.customer_terms @ self.of_new[:-1] + self.of_new[-1])
        order = group(past.customers.astype(np.int32), purchases.n_customers)[1]
        sizes = np.bincount(past.customers, minlength=purchases.n_customers)
        return Histories(
            ItemLists(offsets_of(sizes), past.items[order]),
            _logistic(log_odds[order]).astype(np.float32),
            past.n_bought[order].astype(np.int32),
            past.n_recent()[order].astype(np.int32),
            past.n_visits,
            np.minimum(appetites, 1 / past.rates.max()).astype(np.float32),
            past.rates.astype(np.float32),
        )


def _logistic(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(-30, 30))))


def _fitted(
    terms: Floats, outcomes: NDArray[Any], weights: Floats, offsets: Floats, is_binary: bool
) -> Floats:
    """A logistic or Poisson regression by Newton's method, with a ridge on the scaled terms."""
    if not len(terms):
        return np.zeros(terms.shape[1] + 1)
    means, scales = terms.mean(axis=0), terms.std(axis=0).clip(0.1)
    scaled = np.column_stack([(terms - means) / scales, np.ones(len(terms))])
    penalties, found = np.append(np.full(len(means), _PENALTY), 0.1), np.zeros(len(means) + 1)
    for _ in range(_MOST_STEPS):
        linear = offsets + scaled @ found
        expected = _logistic(linear) if is_binary else np.exp(linear)
        variances = weights * expected * (1 - is_binary * expected)
        slope = scaled.T @ (weights * (outcomes - expected)) - penalties * found
        step = np.linalg.solve((scaled.T * variances) @ scaled + np.diag(penalties), slope)
        found += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 0.01:
            break
    return np.append(found[:-1] / scales, found[-1] - found[:-1] @ (means / scales))
