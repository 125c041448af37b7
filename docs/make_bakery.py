"""Writes the bundled set "bakery". Every link in it is planted here, and the rest is chance."""

import csv
import gzip
import io
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

TARGET = Path(__file__).parents[1] / "datasets" / "bakery.csv.gz"

# The price, and how popular each product is by itself.
PRODUCTS = {
    "Coffee": (2.8, 16),
    "Sourdough loaf": (4.5, 12),
    "Baguette": (2.2, 10),
    "Tea": (2.2, 8),
    "Croissant": (2.0, 8),
    "Brownie": (2.6, 6),
    "Scone": (2.4, 6),
    "Soup": (5.5, 5),
    "Cinnamon bun": (2.9, 5),
    "Sandwich": (5.2, 5),
    "Orange juice": (3.0, 4),
    "Muffin": (2.5, 4),
    "Seeded roll": (0.9, 3),
    "Quiche": (4.8, 3),
    "Jam": (3.6, 2),
    "Birthday cake": (24.0, 1.5),
    "Starter kit": (12.0, 1.5),
    "Clotted cream": (1.8, 1),
    "Rye flour": (3.9, 0.5),
    "Candles": (2.5, 0.3),
}
# What a product brings with it, and how often at the Market and at the Station.
LINKS = {
    "Scone": {"Clotted cream": (0.55, 0.55), "Jam": (0.4, 0.4)},
    "Croissant": {"Coffee": (0.1, 0.65)},
    "Soup": {"Seeded roll": (0.5, 0.5)},
    "Birthday cake": {"Candles": (0.6, 0.6)},
}
SHOPS = ("Market", "Station")


def orders(random):
    names, popularity = list(PRODUCTS), np.array([rate for _, rate in PRODUCTS.values()])
    for customer in range(1, 451):
        taste, shop = random.dirichlet(popularity / 2), int(random.integers(2))
        has_kit = False
        for day in np.unique(random.integers(366, size=random.geometric(0.16))).tolist():
            basket = dict.fromkeys(random.choice(names, random.geometric(0.42), p=taste).tolist())
            for product in list(basket):
                for other, chances in LINKS.get(product, {}).items():
                    if random.random() < chances[shop]:
                        basket[other] = None
            if has_kit and random.random() < 0.5:  # flour follows the kit, on later visits
                basket["Rye flour"] = None
            has_kit |= "Starter kit" in basket
            yield day, customer, shop, basket
    for day in range(4, 366, 7):  # one office's standing order, which is nobody else's habit
        yield day, 451, 0, ["Quiche", "Muffin"]


def main():
    random, text = np.random.default_rng(0), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["Order", "Date", "Shop", "Customer", "Product", "Quantity", "Price"])
    for number, (day, customer, shop, basket) in enumerate(
        sorted(orders(random), key=lambda order: order[0]), start=1001
    ):
        date = datetime(2024, 1, 1) + timedelta(day)
        for product in basket:
            quantity = -1 if random.random() < 0.005 else random.geometric(0.8)  # a few refunds
            who = [number, f"{date:%Y-%m-%d}", SHOPS[shop], f"C{customer:03}"]
            writer.writerow([*who, product, quantity, f"{PRODUCTS[product][0]:.2f}"])
    TARGET.write_bytes(gzip.compress(text.getvalue().encode(), mtime=0))


if __name__ == "__main__":
    main()
