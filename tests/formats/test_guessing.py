"""Each rule of guessing has a file that is read rightly with it, and not without it."""

import pytest

import orangish as og
from orangish.formats.files.page import Page
from orangish.formats.files.text import File
from orangish.formats.guessing import heading, layout, lines, roles, separator
from orangish.formats.names import EXPORTS
from tests.formats.readers import evident_layout

LAYOUT_CASES = {
    layout.exported_baskets: 'Order #,Product(s)\n1,"tea, jam"\n2,tea\n3,jam\n',
    layout.flags_in_every_column: "tea,jam,Remarks\n1,0,ok\n0,1.0e+00,ok\n1,1,late\n",
    layout.counts_beside_basket_key: "order,tea,jam\n1,2,0\n2,0,3\n3,1,1\n",
    layout.joined_cells: 'items\n"tea,jam"\n"bun,tea"\n',
    layout.items_past_the_header: "TID,Items\n1,tea,jam\n2,bun,oil\n",
    layout.exported_lines: "Name,Lineitem name\n#1,tea\n#2,jam\n",
    layout.grouped_purchases: 'tid,id,items\n7,1,"a,b"\n8,1,"c,d"\n9,2,"a,b"\n',
    layout.single_purchases: "order,product,colour\n1,tea,green\n2,jam,red\n",
    layout.keys_before_items: "T1,tea,jam,bun\nT2,oil\nT3,rice,salt\n",
    layout.numbered_items: "Item1,Item2,Item3\ntea,jam,\nbun,,\noil,rice,salt\n",
    layout.first_line_is_a_basket: "tea,jam\nbun\njam,bun,tea\n",
    layout.columns_of_their_own: "age,city,buys\n31,Bonn,yes\n45,Kiel,no\n",
}
SEPARATOR_CASES = {
    separator.spaces_between_codes: ("1 2 3\n2 3\n", " "),
    separator.run_of_marks: ("1::a,b\n2::c,d\n", "::"),
    separator.bars_in_every_line: ("a|b\nx, y|z\n", "|"),
    separator.in_most_lines: ("a;b\n1,5;c\n", ";"),
}
SALES = "order,item,qty\n1,tea,2\n1,jam,1\n2,tea,1\n"
LINE_CASES = [
    (lines, "wider_than_titles", "Sales in March\n" + SALES, {"skip": 1}),
    (lines, "unlike_its_rows", "Sales,March,2024\n\n" + SALES, {"skip": 2}),
    (lines, "gives_units", SALES.replace("qty", "qty\n,,pcs"), {"drop_lines": [2]}),
    (lines, "gives_units", SALES.replace("qty", "qty\n-,,-"), {"drop_lines": [2]}),
    (lines, "header_may_repeat", SALES + "order,item,qty\n3,jam,1\n", {"drop_lines": [5]}),
    (lines, "is_total", SALES + "Total,,4\n", {"drop_lines": [5]}),
    (lines, "is_remark", SALES + "\nMade on Monday\n", {"drop_lines": [6]}),
    (
        heading,
        "has_two_header_lines",
        "id,Drinks,,Town\n,Tea,Jam,\n1,Tea,,A\n2,,Jam,B\n",
        {"header": 2},
    ),
    (roles, "is_header_of_baskets", "Products\ntea,jam\nbun\njam,bun,tea\n", {"header": True}),
]


def decided(path, names):
    try:
        options = og.read(path).plan.options
    except og.OrangishError:
        return None
    return {name: options.get(name) for name in names}


@pytest.mark.parametrize(("rule", "found"), layout.RULES)
def test_each_rule_of_layout_is_needed(write, monkeypatch, rule, found):
    path = write(LAYOUT_CASES[rule])
    assert evident_layout(path) == found
    monkeypatch.setattr(layout, "RULES", [pair for pair in layout.RULES if pair[0] is not rule])
    assert layout.evident_layout(heading.Heading(Page.of_file(File(path), ","), {}).sample) != found


@pytest.mark.parametrize("rule", separator.RULES)
def test_each_rule_of_separators_is_needed(monkeypatch, rule):
    text, sep = SEPARATOR_CASES[rule]
    assert separator.guess_separator(text) == sep
    monkeypatch.setattr(separator, "RULES", [each for each in separator.RULES if each is not rule])
    assert separator.guess_separator(text) != sep


@pytest.mark.parametrize(("module", "rule", "text", "expected"), LINE_CASES)
def test_each_rule_of_lines_and_roles_is_needed(write, monkeypatch, module, rule, text, expected):
    path = write(text)
    assert decided(path, expected) == expected
    monkeypatch.setattr(module, rule, lambda *arguments: False)
    assert decided(path, expected) != expected


@pytest.mark.parametrize("text", [*LAYOUT_CASES.values(), *(case[2] for case in LINE_CASES)])
def test_a_plan_prints_as_a_call_that_needs_no_guess(write, monkeypatch, text):
    table = og.read(write(text))
    monkeypatch.setattr(layout, "RULES", [])
    again = eval(repr(table.plan))
    assert again.plan == table.plan
    assert list(map(str, again)) == list(map(str, table))


@pytest.mark.parametrize("export", [each for each in EXPORTS.values() if "joiner" not in each])
def test_exports_are_known_by_their_names(write, export):
    cells = {
        "basket": "#1",
        "item": "tea",
        "customer": "a@b.c",
        "time": "2024-05-01 10:00:00 -0400",
    }
    line = ",".join(cells.get(role, "2") for role in export)
    plan = og.read(write(",".join(export.values()) + f"\n{line}\n{line}\n")).plan
    assert plan.options.items() >= export.items()


def test_two_baskets_that_start_alike_are_no_survey(write):
    assert len(og.read(write("tea,jam,\ntea,jam,bun\nbun,,\ntea,,\n"))) == 4


def test_what_the_user_gives_wins(write):
    path = write("Sales,March,2024\n" + SALES + "Total,,4\n")
    assert len(og.read(path, "baskets", header=False)) == 6
    assert len(og.read(path, "table", skip=1, header=True)) == 4
    assert list(og.read(path, basket=0, item=1, skip=1, header=True).keys) == ["1", "2"]


def test_a_position_never_costs_a_line(write):
    with pytest.raises(og.OrangishError, match="header=False"):
        og.Table.from_long(write("Ann,tea\nBo,jam\nCy,bun\n"), 0, 1)
