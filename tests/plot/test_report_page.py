"""The report as its reader meets it, in a real browser."""

import csv
import os

import pytest
from playwright.sync_api import expect

import orangish as og
from orangish import plot
from tests.plot.browser import MISSING, find_browser, offline_browser, open_report
from tests.plot.samples import EXTREME, TRICKY, Rule, chain_of, titanic

expect.set_options(timeout=60_000)

ODD = [*TRICKY, '<img src="x" onerror="throw 1">', 'a;@b,"c"', "-2", "male", "牛乳", "long " * 99]
RULES = og.AssociationRules([*titanic(), *chain_of(ODD), *EXTREME]).top(1000)
MEASURES = ["support", "confidence", "lift", "leverage", "conviction"]


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    if not find_browser():
        (pytest.fail if "ORANGISH_REQUIRE_BROWSER" in os.environ else pytest.skip)(MISSING)

    def show(rules, context=None):
        path = tmp_path_factory.mktemp("report") / "rules.html"
        plot.report(rules, path)
        return open_report(context or browser, path)

    with offline_browser() as browser:
        show.phone = browser.browser.new_context(
            offline=True, viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True
        )
        yield show


@pytest.fixture(scope="module")
def opened(show):
    return show(RULES)


@pytest.fixture
def page(opened):
    page, faults = opened
    page.dispatch_event("#reset", "click")
    yield page
    assert not faults


def column(page, place):
    return page.locator(f"#rows td:nth-child({place})").all_text_contents()


def assert_shows(page, test):
    found = RULES.filter(test)
    assert 0 < len(found) < len(RULES)
    expect(page.locator("#matches")).to_have_text(f"{len(found)} of {len(RULES)} rules")
    assert page.locator("#chart .point").count() == len({(r.support, r.confidence) for r in found})
    return found


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    return [header, *([*row[:2], *(cell and float(cell) for cell in row[2:])] for row in rows)]


def assert_downloads(page, rules, folder):
    with page.expect_download() as download:
        page.click("#download")
    rules.save(folder / "saved.csv", MEASURES)
    (header, *lines), saved = read_csv(download.value.path()), read_csv(folder / "saved.csv")
    assert header[:8] == page.locator("#headings button").all_text_contents()
    # The file that Python saves has the count of the whole rule third among the four.
    assert [[*line[:7], *line[8:10], line[7], line[10]] for line in lines] == saved[1:]


def test_the_download_is_what_save_writes(page, tmp_path):
    assert_downloads(page, RULES, tmp_path)


def test_searches_and_bounds_combine(page, tmp_path):
    page.fill("#search", "CHILD, third")
    assert_shows(page, lambda r: {"age=child", "status=third"} <= {*r.left_items, *r.right_items})
    page.fill("#search", "")
    page.fill("#search-right", "survived=yes")
    page.fill("#min-confidence", "0.7")
    page.fill("#max-lift", "3")
    found = assert_shows(
        page, lambda r: "survived=yes" in r.right_items and r.confidence >= 0.7 and r.lift <= 3
    )
    assert_downloads(page, found, tmp_path)


def test_an_exact_name_finds_only_that_item_and_shows_as_text(page):
    for label in ["male", "</script>", ODD[6], ODD[7]]:
        page.fill("#search-left", label)
        expect(page.locator("#rows td:first-child")).to_have_text([label])
    page.fill("#search-left", "no such item")
    expect(page.locator("#page")).to_have_text("No rules to show")
    assert page.inner_text("#hint") == "No rule here has an item with “no such item” in its name."


def test_sorting_and_paging(page):
    page.click("#sort-conviction")
    assert column(page, 7)[0] == "∞"
    page.click("#sort-conviction")
    page.click("#next")
    ascending = sorted(rule.conviction for rule in RULES if rule.n_applies_left)
    assert column(page, 7) == [f"{value:.3f}".replace("inf", "∞") for value in ascending[100:]] + [
        "n/a"
    ]
    page.select_option("#page", "Rules 1 to 100")
    assert column(page, 7)[0] == f"{ascending[0]:.3f}"
    page.click("#sort-right")
    assert column(page, 2)[0] == "_under"
    page.click("#sort-lift")
    assert column(page, 5) == [f"{rule.lift:.3f}" for rule in RULES[:100]]


def test_a_point_leads_to_its_row(page):
    page.fill("#search-left", "<b>")
    assert_shows(page, lambda rule: rule.left_items == (TRICKY[5],))
    page.locator("#chart .point").hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text(f"if {TRICKY[5]}then {ODD[6]}")
    page.locator("#chart .point").click(force=True)
    expect(page.locator("#rows [aria-current=true] td").first).to_have_text(TRICKY[5])
    assert "34 (85%) also have" in page.inner_text("#reading")
    ring, point = (page.locator(name).bounding_box() for name in ("#ring", "#chart .point"))
    for start, length in [("x", "width"), ("y", "height")]:
        assert ring[start] + ring[length] / 2 == pytest.approx(
            point[start] + point[length] / 2, abs=1.5
        )


def test_a_dragged_box_filters(page):
    page.locator("#chart").scroll_into_view_if_needed()
    area = page.locator("#chart .nsewdrag").bounding_box()
    page.mouse.move(area["x"] + area["width"] / 2, area["y"] + area["height"] / 2)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] - 2, area["y"] + 2, steps=3)
    page.mouse.up()
    expect(page.locator("#min-support")).not_to_have_value("")
    support, confidence = (float(page.input_value(f"#min-{name}")) for name in MEASURES[:2])
    assert_shows(
        page,
        lambda rule: rule.support >= support and rule.confidence >= confidence,
    )


def test_infinite_and_undefined_places(page):
    page.select_option("#y", "conviction")
    assert page.locator("#chart .ytick").last.text_content() == "∞"
    assert "Not drawn: 1 rule " in page.inner_text("#remarks")
    page.select_option("#y", "confidence")


def test_no_rules(show):
    page, faults = show([])
    assert "No rule met the thresholds" in page.inner_text("#findings")
    assert not faults


def test_of_many_rules_in_one_place_the_best_is_drawn(show):
    crowd = og.AssociationRules([Rule(["a"], ["b"], 10, 50, 5, 100)]) * 20_000
    page, faults = show([*crowd, Rule(["best"], ["b"], 10, 5, 5, 100), EXTREME[0]])
    assert (page.inner_text("#matches"), faults) == ("20,002 rules", [])
    assert page.locator("#chart .point").count() == 2
    page.locator("#chart .point").last.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("if best")


LONG = "the same beginning " * 4 + "{}" + " and the same end" * 3
LABELS = [
    "LUNCH BAG  BLACK SKULL.",
    "Crème brûlée",
    "50\u2019s tin",
    "salt, coarse",
    "salt",
    "sex=male",
    "sex=female",
    LONG.format(1),
    LONG.format(2),
]


@pytest.fixture(scope="module", params=["desktop", "phone"])
def either(show, request):
    rules = [Rule([label], ["b"], 111, 200, 84 - place, 1000) for place, label in enumerate(LABELS)]
    page, faults = show(rules, show.phone if request.param == "phone" else None)
    yield page
    assert not faults


def assert_lefts(page, box, text, places):
    page.dispatch_event("#reset", "click")
    page.fill(box, text)
    expect(page.locator("#rows tr")).to_have_count(len(places))
    titles = page.locator("#rows td:first-child bdi").evaluate_all("all => all.map(e => e.title)")
    assert titles == [LABELS[place] for place in places]


def test_search_takes_names_as_people_type_them(either):
    for text, place in {
        "LUNCH BAG BLACK SKULL.": 0,
        "creme brulee": 1,
        "50's": 2,
        "salt, coa, b": 3,
        "male": 5,
        "skulls black bags": 0,
    }.items():
        assert_lefts(either, "#search", text, [place])


def test_bounds_take_numbers_as_people_type_them(either):
    for text, places in {
        "0.757": [],
        "0.756": [0],
        "74%": [0, 1],
        "0,74": [0, 1],
        "70": [],
    }.items():
        assert_lefts(either, "#min-confidence", text, places)
    assert "write 70%" in either.inner_text("#hint")
    either.fill("#min-confidence", "high")
    expect(either.locator("#hint")).to_contain_text("no number")


def test_long_labels_stay_apart(either):
    either.dispatch_event("#reset", "click")
    assert len(set(column(either, 1))) == len(LABELS)


def test_back_restores_the_filter(either):
    assert_lefts(either, "#search", "salt", [4])
    either.goto("about:blank")
    either.go_back()
    expect(either.locator("#matches")).to_have_text(f"1 of {len(LABELS)} rules")
    assert either.input_value("#search") == "salt"


def test_a_chosen_rule_is_read_out_in_view_beside_its_lift(either):
    assert_lefts(either, "#search", "salt", [4])
    dot = either.locator("#chart .point")
    dot.scroll_into_view_if_needed()
    (dot.tap if either.viewport_size["width"] < 700 else dot.click)(force=True)
    expect(either.locator("#reading")).to_contain_text("Of the 111 baskets with salt")
    expect(either.locator("#reading")).to_be_in_viewport(ratio=1)
    for name in ("if", "then", "lift"):
        expect(either.locator(f"#rows [data-name={name}]")).to_be_in_viewport(ratio=0.99)
    assert either.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_swipe_over_the_plot_scrolls(show):
    page, faults = show(RULES, show.phone)
    page.locator("#chart").evaluate("chart => chart.scrollIntoView({block: 'center'})")
    before, touch = page.evaluate("scrollY"), page.context.new_cdp_session(page)
    for kind, y in [("Start", 500), *(("Move", y) for y in range(480, 300, -20)), ("End", None)]:
        points = [{"x": 100 + y // 5, "y": y}] if y else []
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_function(f"scrollY > {before} + 50")
    assert (page.inner_text("#matches"), faults) == (f"{len(RULES)} rules", [])


def test_the_axes_cannot_be_dragged_from_under_the_ring(page):
    page.locator("#chart").scroll_into_view_if_needed()
    area, dot = (page.locator(f"#chart {name}").first for name in (".nsewdrag", ".point"))
    box, before = area.bounding_box(), dot.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + 20, box["y"] + box["height"] + 10, steps=3)
    page.mouse.up()
    assert dot.bounding_box() == before


def test_print_has_every_finding_and_the_readers_font_size_counts(show):
    page, faults = show([Rule([f"a{n}"], [f"b{n}"], 10, 10, 9, 100) for n in range(12)])
    assert page.locator("#findings ol > li:visible").count() == 5
    small = page.locator("#findings h3").first.bounding_box()["height"]
    page.evaluate("document.documentElement.style.fontSize = '32px'")
    assert page.locator("#findings h3").first.bounding_box()["height"] > 1.9 * small
    page.emulate_media(media="print")
    assert (page.locator("#findings ol > li:visible").count(), faults) == (12, [])


def test_sequential_rules_are_told_step_by_step(show):
    histories = og.Sequences([[["b"], ["a"], ["c"]]] * 3)
    page, faults = show(og.SequentialRulesInducer(histories, support=1))
    assert "b, then a" in column(page, 1)
    assert ("[1]" not in page.inner_text("body"), faults) == (True, [])


def test_any_product_can_be_looked_up(show):
    page, faults = show(og.discover("bakery", k=1))
    for typed, words in {
        "cakes BIRTHDAY": "Candles: in 59 (68%) of its baskets",
        "starter": "Rye flour: by 22 customers",
        "quiches": "Nothing stands out",
    }.items():
        page.fill("#product-search", typed)
        assert words in page.inner_text("#product-links")
    page.fill("#product-search", "(tea")
    assert ("No product" in page.inner_text("#product"), faults) == (True, [])


def test_the_findings_come_first_as_text_and_print_alone(show):
    page, faults = show(chain_of([ODD[6], TRICKY[0]]))
    assert f"Of the 40 baskets with {ODD[6]}, 39 (98%) also have </script>." in page.inner_text(
        "#findings"
    )
    expect(page.locator("#findings li").first).to_be_in_viewport()
    page.emulate_media(media="print")
    assert (page.is_visible("#method"), page.is_visible("#explorer"), faults) == (True, False, [])
