from xml.etree import ElementTree

import pytest

import orangish as og
from orangish import teach

SHOWERS = [
    teach.apriori,
    teach.eclat,
    teach.fpgrowth,
    lambda rows: teach.explain(og.AssociationRulesSparseInducer(rows)[0]),
]


def parsed(shown):
    return ElementTree.fromstring(shown._repr_html_())


def table_rows(shown):
    return [["".join(cell.itertext()) for cell in row] for row in parsed(shown).iter("tr")]


def test_a_pruned_candidate_names_the_missing_subset():
    level = teach.apriori([list("ab"), list("ac")], min_count=1).steps[2]
    row = ["{a, b, c}", "{a, b} + {a, c}", "", "pruned: {b, c} is not frequent"]
    assert table_rows(level)[1:] == [row]
    assert row[-1] in str(level)
    assert "1 joined, 1 pruned, 0 counted, 0 kept as L3." in str(level)


def test_eclat_shows_both_lists_and_their_intersection():
    step = teach.eclat(og.Table("market-basket.basket"), 0.6).steps[3]
    assert "Prefix {Bread, Diapers}" in str(step)
    assert "[2 4 5]" in str(step)
    assert table_rows(step)[1:] == [
        ["{Bread, Diapers, Milk}", "{Bread, Milk}", "1 4 5", "4 5", "2", "infrequent"]
    ]


def test_the_tree_is_drawn_with_its_node_links():
    step = teach.fpgrowth([list("abc"), list("ac"), list("ab"), list("b")], min_count=1).steps[0]
    outline = ["null", "|- a:3", "|  |- b:2", "|  |  `- c:1", "|  `- c:1", "`- b:1"]
    assert "\n  ".join(outline) in str(step)
    [svg] = parsed(step).findall(".//{*}svg")
    names = [text.text for text in svg.findall("{*}text")]
    assert names == ["a:3", "b:3", "c:2", "null", "a:3", "b:2", "c:1", "c:1", "b:1"]
    dashed = ["stroke-dasharray" in path.attrib for path in svg.findall("{*}path")]
    assert dashed.count(True) == 5  # one to each node


@pytest.mark.parametrize("show", SHOWERS)
@pytest.mark.parametrize("label", ["</script><b>", '"&amp;', "$x_{$", "=1+1", "緑茶", "w" * 500])
def test_labels_stay_text(show, label):
    shown = show([[label, "a"], [label], ["a"]])
    assert label in str(shown)
    page = parsed(shown)
    assert "mathjax_ignore" in page.get("class")
    assert label in "".join(page.itertext())
    assert not list(page.iter("b"))


@pytest.mark.parametrize("show", SHOWERS)
def test_control_codes_do_not_reach_the_terminal(show):
    text = str(show([["\x1b[2J\nx", "a"]]))
    assert "\x1b" not in text
    assert r"\x1b[2J\nx" in text


def test_wide_letters_keep_columns_aligned():
    text = str(teach.apriori([["緑茶", "abcd"]]).steps[0])
    assert "{abcd}         1" in text
    assert "{緑茶}         1" in text


@pytest.mark.parametrize("run", SHOWERS[:3])
def test_a_long_trace_says_what_it_leaves_out(run):
    trace = run([[bit for bit in range(8) if row >> bit & 1] for row in range(256)], min_count=1)
    assert "... and 215 more" in str(trace)
    assert "... and 215 more" in trace._repr_html_()
    assert ("from trace.steps[30] on" in str(trace)) == (len(trace.steps) > 30)


def test_many_transactions_are_grouped_by_path():
    step = teach.fpgrowth([["a", "b"]] * 20 + [["a"]] * 5 + [[]]).steps[0]
    assert table_rows(step)[3:6] == [["path", "transactions"], ["a, b", "20"], ["a", "5"]]
