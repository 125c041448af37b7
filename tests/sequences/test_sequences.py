import io
import pickle
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import orangish as og
from orangish.cli import main

Inducer, from_items = og.SequentialRulesInducer, og.Sequences.from_items
VISITS = [[["printer", "paper"], ["toner, black"], ["ink"]]] * 2
MONTH = timedelta(days=30)


def purchases(n=40, stagger=3):
    """Ink follows a printer by nine days. Gin and tonic come in either order."""
    lines = []
    for person in range(n):
        first, second = ("gin", "tonic") if person % 2 else ("tonic", "gin")
        days = {"ink": 10, "printer": 1, first: 0, second: 11}
        for item, day in days.items():
            when = date(2024, 3, 1) + timedelta(days=day + stagger * person)
            lines.append((f"{person}-{day}", f"c{person}", when, item))
    return pd.DataFrame(lines, columns=["order", "customer", "date", "item"])


def test_a_table_gives_each_customers_baskets_in_order():
    table = og.Table.from_baskets([["b"], ["a"], ["c"], ["d"], ["e"], ["a", "f"]])
    table.customers, table.times = ["x", "x", "y", None, "y", "x"], [5, 2, 1, 1, None, 2]
    sequences = table.sequences()
    assert [[set(event) for event in each] for each in sequences] == [[{"a", "f"}, {"b"}], [{"c"}]]
    assert (sequences.keys, sequences[::-1].keys) == (["x", "y"], ["y", "x"])
    assert [each.tolist() for each in sequences.times] == [[2, 5], [1]]
    assert Inducer(table).notes == ["Left out 2 rows with no customer or no time."]


@pytest.mark.parametrize(
    "text", ["a b a\nb\n", "a,b,a\r\n\r\nb\r\n", "a; b; a\nb;;\n", "\ufeffa\tb\ta\nb"]
)
def test_files_of_items(text, tmp_path):
    (tmp_path / "s.txt").write_bytes(text.encode())
    assert list(from_items(tmp_path / "s.txt")) == [[("a",), ("b",), ("a",)], [("b",)]]


def test_spmf_files(tmp_path):
    path = tmp_path / "s.txt"
    path.write_text("@CONVERTED_FROM_TEXT\n@ITEM=1=tea\n<0> 1 2 -1 <7> 1 -1 -2\n\n<3> 2 -1 -2 \n")
    sequences = og.Sequences(path)
    assert list(sequences) == [[("tea", "2"), ("tea",)], [("2",)]]
    assert [each.tolist() for each in sequences.times] == [[0, 7], [3]]
    path.write_text("1 -1 -2\n1 -1 2\n")
    with pytest.raises(og.OrangishError, match="line 2"):
        og.Sequences(path)


def test_limits_are_inclusive_for_dates_and_decimals():
    data = og.read(purchases()).sequences()
    nine = timedelta(days=9)
    assert [str(rule) for rule in Inducer(data, min_gap=nine, max_gap=nine)] == ["printer -> ink"]
    data = from_items([["a", "b"], ["a", "b"]], [[0.6, 0.8], [0.1, 0.3]])
    assert Inducer(data, min_gap=0.2, max_gap=0.2)[0].n_applies_both == 2


def test_rules_show_their_steps():
    rules = Inducer(VISITS, min_count=2)
    rule = rules.filter(lambda rule: rule.n_left == 3)[0]
    assert rule.left_events == (("printer", "paper"), ("toner, black",))
    assert rule.left_items == ("printer", "paper", "toner, black")
    for held in (rules[[rules.index(rule)]], og.AssociationRules([rule])):
        assert 'printer, paper -> "toner, black" -> ink' in repr(held)
        assert held.to_pandas().antecedents[0] == ({"printer", "paper"}, {"toner, black"})
        held.save(stream := io.StringIO())
        assert (
            pd.read_csv(io.StringIO(stream.getvalue())).left[0]
            == 'printer, paper -> "toner, black"'
        )
    assert len(set(rules)) == len(rules)
    assert len(rules.families()) == 1


def test_rules_keep_their_limits_when_saved_or_joined(tmp_path):
    data = og.read(purchases()).sequences()
    rules = Inducer(max_gap=MONTH).get_findings(data) + Inducer(data[:9], max_gap=MONTH)
    rules.save(tmp_path / "r.parquet")
    for again in (
        og.AssociationRules.load(tmp_path / "r.parquet"),
        pickle.loads(pickle.dumps(rules)),
    ):
        assert again == rules
        assert again[0].wait == 9
        assert again.evaluate(data)[0] == rules[0]
        late = from_items([["printer", "tea"]], [["2024-01-01", "2024-06-01"]])
        assert again.recommend(late) == []
        assert again.recommend([["printer"]])[0].item == "ink"
        for use, histories in ((again.recommend, VISITS[0]), (again.evaluate, VISITS)):
            with pytest.raises(og.OrangishError, match="no times"):
                use(histories)
    with pytest.raises(og.OrangishError, match="same limits"):
        (rules + Inducer(data)).save(tmp_path / "r.parquet")


def test_measures_of_a_table_that_does_not_exist_are_nan():
    rules = Inducer(from_items([["gin", "tonic"], ["tonic", "gin"]]))
    copy = og.AssociationRule(rules[0])
    assert (copy.confidence, copy.lift) == (0.5, 0.5)
    assert np.isnan([copy.phi, *rules.measure("odds_ratio")]).all()


def test_findings_tell_order_from_taste():
    (rule,) = Inducer().get_findings(og.read(purchases()))
    assert (str(rule), rule.n_visits, rule.wait) == ("printer -> ink", 40, 9)
    assert rule.expected == pytest.approx(20, abs=0.5)  # two of four visits follow the printer


def test_an_order_that_everyone_has_on_the_same_days_is_the_calendars():
    table = og.read(purchases(stagger=0))
    assert not Inducer().get_findings(table)
    assert "printer -> ink" in map(str, Inducer(allow_for=[]).get_findings(table))


def test_times_that_are_numbers_get_the_sign_test():
    frame = purchases().assign(date=lambda lines: lines.date.map(date.toordinal))
    (rule,) = found = Inducer().get_findings(og.read(frame, time="date"))
    assert "plain numbers" in " ".join(found.notes)
    assert (str(rule), rule.expected, rule.excess, rule.wait) == ("printer -> ink", 20, 20, 9)
    assert rule.p_value == pytest.approx(0.5**40)


@pytest.mark.parametrize("options", [{}, {"max_gap": 3}, {"max_size": 3}])
def test_no_findings_where_order_is_chance(options):
    """Customers have tastes, and differ in how often they come, when, and how much they buy."""
    n_false = 0
    for seed in range(30):
        rng, sequences, times = np.random.default_rng(seed), [], []
        for n_trips in rng.geometric(0.15, 150):
            taste, sizes = rng.dirichlet([0.4] * 6), rng.geometric(0.6, n_trips)
            sequences.append([rng.choice(6, size, p=taste).tolist() for size in sizes])
            times.append(np.cumsum(rng.geometric(0.3, n_trips)))
        n_false += bool(Inducer(**options).get_findings(og.Sequences(sequences, times)))
    assert n_false <= 2


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: og.Table.from_baskets([["a"]]).sequences(), "no customer and no time"),
        (lambda: og.Sequences([["printer", "ink"]]), "from_items"),
        (lambda: og.Sequences(["abc"]), "in order of time"),
        (lambda: from_items([{"a", "b"}]), "in order of time"),
        (lambda: og.Sequences(purchases()), "sequences()"),
        (lambda: from_items([["a"], ["a", "b"]], [[9], [2, 2]]), "event 1 of sequence 1"),
        (lambda: from_items([["a", "b"]], [[1, None]]), "must be known"),
        (lambda: from_items([["a", "b"]], [[1]]), "2 events but 1 time"),
        (lambda: from_items([["a", "b"]], [1, 2]), "a list for each"),
        (lambda: Inducer(VISITS, max_gap=MONTH), "no dates"),
        (lambda: Inducer(og.read(purchases()), max_gap=30), "days=30"),
        (lambda: Inducer(VISITS, min_gap=3, max_span=2), "above max_span"),
        (lambda: Inducer(max_gap=-1), "0 or more"),
        (lambda: og.AssociationRules.from_pandas(Inducer(VISITS).to_pandas()), "sequential"),
        (lambda: Inducer(VISITS).non_redundant(), "sequential"),
        (lambda: Inducer(VISITS)[0].applies_left(["printer"]), "sequential"),
        (lambda: Inducer(VISITS).evaluate([[[1]]]), "None of the rules' items"),
        (lambda: og.AssociationRulesSparseInducer(og.Sequences(VISITS)), "SequentialRulesInducer"),
    ],
)
def test_mistakes(mistake, words):
    with pytest.raises(og.OrangishError, match=words):
        mistake()


@pytest.mark.parametrize("data", [[], [[]], [[[]]], [[["a"]]]])
def test_nothing_to_find(data):
    assert len(Inducer(data)) == len(Inducer().get_findings(data)) == 0
    assert Inducer(data).recommend([["a"]]) == []


def test_the_command(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, ["sequences", *map(str, arguments)])

    purchases().to_csv(tmp_path / "sales.csv", index=False)
    shown = run(tmp_path / "sales.csv", "--max-gap", "2w").stdout
    assert " ".join(shown.splitlines()[1].split()) == "40 1.000 2.000 20.000 9 days printer -> ink"
    assert "--max-gap '30d'" in run(tmp_path / "sales.csv", "--max-gap", 30).stderr
    (tmp_path / "s.txt").write_text("1 -1 2 -1 -2\n" * 12)
    assert "1 event  1 -> 2" in run(tmp_path / "s.txt").stdout
    (tmp_path / "s.txt").write_text("a b\n" * 3)
    assert "--by-line" in run(tmp_path / "s.txt").stderr
    assert "a -> b" in run(tmp_path / "s.txt", "--by-line", "--all").stdout


def test_an_inducer_is_rebuilt_from_its_options():
    sales = og.read("bakery")
    assert Inducer(**Inducer().get_params()).get_findings(sales) == Inducer().get_findings(sales)


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"left_from": ["printer"]}, lambda rule: set(rule.left_items) == {"printer"}),
        ({"right_from": ["ink"]}, lambda rule: rule.right_items == ("ink",)),
        (
            {"containing": ["ink", "paper"]},
            lambda rule: {"ink", "paper"} <= {*rule.left_items, *rule.right_items},
        ),
    ],
)
def test_constraints_select_rules(options, wanted):
    found = Inducer(VISITS, min_count=1, **options)
    assert found == Inducer(VISITS, min_count=1).filter(wanted) != []


def test_patterns_are_exported(tmp_path):
    patterns = Inducer().get_patterns(from_items([["a", "b"], ["a"]]))
    assert list(patterns.to_pandas().pattern) == [(("a",),), (("a",), ("b",)), (("b",),)]
    patterns.top(2).save(tmp_path / "p.csv")
    assert pd.read_csv(tmp_path / "p.csv").to_numpy().tolist() == [[1, 2, "a"], [0.5, 1, "a -> b"]]
