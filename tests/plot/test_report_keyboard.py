"""A manager's way through the report by keyboard alone, at both widths and in two browsers."""

import os

import pytest

import orangish as og
from tests.plot.keyboards import BROWSERS
from tests.shops import shop_with_answers


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "findings.html"
    og.discover(shop_with_answers(0), k=7).save(path)
    return path


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, tmp_path_factory):
    find, start = BROWSERS[request.param]
    if not find():
        is_needed = "ORANGISH_REQUIRE_BROWSER" in os.environ
        (pytest.fail if is_needed else pytest.skip)(f"There is no {request.param} on PATH.")
    with start(tmp_path_factory.mktemp("browser")) as keyboard:
        yield keyboard


@pytest.mark.parametrize("width", [1400, 390])
def test_from_the_top_to_the_table_and_back(browser, report, width):
    browser.open(report, width)
    assert browser.value("document.documentElement.scrollWidth <= innerWidth")
    browser.tab_to("#product-search")
    browser.type("milks")
    assert browser.text("#product-status") == "2 products match."
    browser.tab_to("#product-choices [aria-pressed=false]")
    browser.press("Enter")
    assert browser.text("#product-links").count("milk") == 2
    assert "where customers\u2019 habits would give" in browser.text("#product-links")

    shown = "[...document.querySelectorAll('#findings ol > li')].filter(e => e.offsetParent).length"
    n_before = browser.value(shown)
    browser.tab_to("#findings .unfold")
    browser.press("Enter")
    assert browser.value(shown) == n_before + 2

    browser.tab_to("#search")
    browser.type("tonic")
    browser.until("document.querySelectorAll('#rows tr').length == 2")
    browser.tab_to("#sort-confidence")
    browser.press("Enter")
    browser.tab_to("#rows tr")
    browser.press("Enter")
    assert "also have" in browser.text("#reading")
    row_bottom = "document.activeElement.getBoundingClientRect().bottom"
    assert browser.value(
        f"{row_bottom} < document.querySelector('#picked').getBoundingClientRect().top"
    )
    browser.press("Tab")  # a row must let every other key through
    assert browser.value("document.activeElement.matches('#rows tr:last-child')")
    top = browser.value("scrollY")
    browser.press("PageUp")
    browser.until(f"scrollY < {top}")
    browser.tab_to("#close", most=1)
    browser.press("Enter")
    browser.tab_to("#headings input", "Shift+Tab", most=2)
