"""Remake the manual's pictures from the bundled data: python -m docs.images.remake."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

import orangish as og
from orangish import plot, teach
from tests.plot.browser import offline_browser, open_report

FOLDER = Path(__file__).parent


def main():
    titanic = og.Table("titanic")
    rules = og.AssociationRulesInducer(titanic, support=0.005)
    survival = og.AssociationRulesInducer(titanic, support=0.005, classification_rules=True)
    sales = og.read("bakery")
    found = og.SignificantRulesInducer(sales)
    days = og.Table(pd.DataFrame({"heat": np.random.default_rng(0).normal(21, 5, 365)}))
    pictures = {
        "terms": plot.terms(days.fuzzify({"heat": {"cold": 15, "mild": 21, "hot": 27}}), "heat"),
        "intervals": plot.intervals(found, sales, max_rules=8),
        "scatter": plot.scatter(rules),
        "matrix": plot.matrix(rules),
        "graph": plot.graph(survival.non_redundant(), by="confidence", max_rules=8),
        "lattice": plot.lattice(teach.apriori(og.Table("market-basket.basket"), 0.6)),
    }
    for name, ax in pictures.items():
        ax.figure.savefig(FOLDER / f"{name}.png", dpi=110)

    with tempfile.TemporaryDirectory() as folder, offline_browser() as browser:
        path = Path(folder) / "report.html"
        og.discover("bakery").save(path)
        page, _ = open_report(browser, path)
        page.set_viewport_size({"width": 900, "height": 620})
        page.screenshot(path=FOLDER / "report.png")
        plot.report(rules, path)
        page, _ = open_report(browser, path)
        page.set_viewport_size({"width": 1360, "height": 820})
        page.fill("#search-right", "survived")
        page.wait_for_selector("#matches:has-text(' of ')")
        page.click("#rows tr:nth-child(4)")
        page.locator("#search").evaluate("box => box.scrollIntoView()")
        page.mouse.move(0, 0)
        page.screenshot(path=FOLDER / "explorer.png")

    for path in FOLDER.glob("*.png"):
        Image.open(path).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(
            path, optimize=True
        )


if __name__ == "__main__":
    main()
