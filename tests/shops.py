"""Made-up sales. Given a shared cause, all items are independent, unless links are planted."""

import numpy as np
import pandas as pd

import orangish as og

N_ITEMS, N_STORES, N_DAYS = 120, 5, 364
AFFECTED = 12  # the first so many items answer to the cause


def _pairs(rng, n_levels, n_chosen, times):
    """Each pair of affected items sells so many times as well at a few levels."""
    effects = np.ones((n_levels, AFFECTED))
    for first in range(0, AFFECTED, 2):
        effects[rng.choice(n_levels, n_chosen, replace=False), first : first + 2] = times
    return effects


def _launches(rng, day):
    """Half of the items start on some day, when the other half stop."""
    moments = np.repeat(rng.integers(60, 300, AFFECTED // 4), 4)
    return 3 * ((day[:, None] >= moments) == (np.arange(AFFECTED) % 4 < 2))


# Each gives the affected items' factors for visits with these days, hours and stores.
CAUSES = {
    "seasons": lambda rng, day, hour, store: 0.2 + 8 * np.exp(-(((day[:, None] - 330) / 20) ** 2)),
    "promotions": lambda rng, day, hour, store: _pairs(rng, 52, 4, 10)[day // 7],
    "launches": lambda rng, day, hour, store: _launches(rng, day),
    "ranges": lambda rng, day, hour, store: _pairs(rng, N_STORES, 1, 100)[store] / 15,
    "breakfast": lambda rng, day, hour, store: np.where(hour[:, None] < 11, 30, 1),
    "weekends": lambda rng, day, hour, store: np.where(day[:, None] % 7 >= 5, 6, 0.5),
    "market days": lambda rng, day, hour, store: np.where((day % 7 == store)[:, None], 10, 0.5),
    "brunch": lambda rng, day, hour, store: np.where(
        ((day % 7 > 4) & (hour < 12))[:, None], 15, 0.5
    ),
    "one-day sales": lambda rng, day, hour, store: _pairs(rng, N_DAYS, 8, 30)[day],
    "one store's promotions": lambda rng, day, hour, store: _pairs(rng, 52 * N_STORES, 8, 20)[
        day // 7 * N_STORES + store
    ],
}


def visits(rng, cause, n_customers):
    """Who came when and where, and which items each visit holds."""
    who = np.repeat(np.arange(n_customers), rng.geometric(1 / 15, n_customers))
    day, hour = rng.integers(N_DAYS, size=len(who)), rng.integers(8, 20, len(who))
    store = rng.integers(N_STORES, size=n_customers)[who]
    rates = rng.uniform(0.005, 0.04, N_ITEMS) * rng.gamma(1, size=(n_customers, N_ITEMS))[who]
    rates *= rng.gamma(3, 1 / 3, (len(who), 1))  # big and small baskets
    if cause:
        rates[:, :AFFECTED] *= CAUSES[cause](rng, day, hour, store)
    about = pd.DataFrame({"customer": who, "store": store})
    about["time"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(24 * day + hour, "h")
    return about, rng.poisson(rates) > 0


def table_of(about, bought, **options):
    basket, item = np.nonzero(bought)
    lines = about.iloc[basket].assign(basket=basket, item=item)
    return og.Table.from_long(lines, "basket", "item", **{"time": "time", **options})


def shop(seed, cause, n_customers=1500, **options):
    return table_of(*visits(np.random.default_rng(seed), cause, n_customers), **options)


def repeating(rng, about, bought, share=0.5):
    """So many of the visits are a copy of the customer's last one.

    Items that answer to the cause are not copied. A breakfast that is ordered again in the
    afternoon would be a real link, which the hour no longer explains.
    """
    order = np.lexsort([about.time, about.customer])
    about, bought = about.iloc[order], bought[order]
    is_copy = (rng.random(len(about)) < share) & (about.customer.diff() == 0).to_numpy()
    copies = bought[np.maximum.accumulate(np.where(is_copy, 0, np.arange(len(about))))]
    return about, np.hstack([bought[:, :AFFECTED], copies[:, AFFECTED:]])


def link(rng, bought, left, right, chance):
    bought[:, right] |= bought[:, left] & (rng.random(len(bought)) < chance)


ANSWERS = {
    "together": [("gin", "tonic")],
    "bundles": [("cup", "saucer", "teapot", "spoon")],
    "substitutes": [("whole milk", "skimmed milk")],
    "new": [("salmon", "dill")],
    "gone": [("ham", "melon")],
    "in store 2": [("beer", "nuts")],
}


def shop_with_answers(seed, cause=None, n_customers=1200):
    """Purchase lines with money, in which `ANSWERS` are planted, and four more plain links."""
    rng = np.random.default_rng(seed)
    about, bought = visits(rng, cause, n_customers)
    named = [name for groups in ANSWERS.values() for each in groups for name in each]
    names = np.array([*(f"item {n}" for n in range(N_ITEMS - len(named))), *named])
    at, n = {name: place for place, name in enumerate(names)}, len(about)
    bought[:, -len(named) :] = rng.random((n, len(named))) < 0.006 * (1 + bought.sum(axis=1))[
        :, None
    ] * rng.uniform(1, 2, len(named))
    is_recent = (about.time >= "2024-09-29").to_numpy()
    chances = {
        "together": 0.5,
        "new": 0.5 * is_recent,
        "gone": 0.5 * ~is_recent,
        "in store 2": 0.6 * (about.store == 2).to_numpy(),
    }
    for kind, chance in chances.items():
        link(rng, bought, *map(at.get, ANSWERS[kind][0]), chance)
    for left in range(20, 28, 2):
        link(rng, bought, left, left + 1, 0.4)
    bought[np.ix_(rng.random(n) < 0.015, list(map(at.get, ANSWERS["bundles"][0])))] = True
    wants_milk, is_whole = rng.random(n) < 0.08 * bought.sum(axis=1), rng.random(n) < 0.5
    bought[:, at["whole milk"]], bought[:, at["skimmed milk"]] = (
        wants_milk & is_whole,
        wants_milk & ~is_whole,
    )
    basket, item = np.nonzero(bought)
    prices = rng.uniform(1, 9, N_ITEMS).round(2)
    return about.iloc[basket].assign(
        order=basket, product=names[item], quantity=1, price=prices[item]
    )


def menu(seed, n_orders=3000):
    """Every order has one of five dishes, and sides that have nothing to do with it."""
    rng = np.random.default_rng(seed)
    dishes = rng.choice(5, n_orders, p=[0.4, 0.25, 0.15, 0.12, 0.08])
    sides = rng.random((n_orders, 10)) < rng.uniform(0.03, 0.3, 10)
    return [
        [f"dish {dish}", *np.flatnonzero(own).tolist()]
        for dish, own in zip(dishes, sides, strict=True)
    ]
