import csv
import io
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import orangish as og
from orangish.cli.loading import Input
from tests.formats.views import sheets


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def counts(result):
    return {frozenset(row["items"].split(", ")): int(row["count"]) for row in rows(result)}


def test_csv_has_the_librarys_rules_in_its_order(run):
    expected = og.AssociationRulesInducer(og.Table("lenses"), support=0.2, max_left=1)
    found = rows(run("rules lenses --support 0.2 --max-left 1 -o -"))
    assert list(found[0])[:2] == ["left", "right"]
    assert [f"{row['left']} -> {row['right']}".replace(",", "") for row in found] == list(
        map(str, expected)
    )


def test_sort_and_top(run):
    found = rows(run("rules titanic --sort fisher_p --top 3 -o -"))
    every = og.AssociationRulesInducer(og.Table("titanic")).measure("fisher_p")
    assert [float(row["fisher_p"]) for row in found] == sorted(every)[:3]
    assert counts(run("itemsets flags.csv --top 1 -o -")) == {frozenset(["tea"]): 3}


def test_a_long_result_is_cut_and_says_so(run):
    lines = run("rules market-basket.basket").stdout.splitlines()
    assert len(lines) == 23
    assert "20 of 40 rules" in lines[-1]
    assert "20 left out" in lines[-1]
    assert len(run("rules market-basket.basket --top 99").stdout.splitlines()) == 43


@pytest.mark.parametrize(
    ("line", "said", "tea_and_jam"),
    [
        ("flags.csv", "--layout onehot", 2),
        ("lines.csv", "--basket 'order' --item 'product'", 1),
        ("lines.csv --no-quantity", "3 baskets", 2),
        ("visits.csv --basket who --basket DAY --item what", "3 baskets", 1),
    ],
)
def test_layouts(run, line, said, tea_and_jam):
    result = run(f"itemsets {line} --min-count 1 -o -")
    assert said in result.stderr
    assert counts(result)[frozenset(["tea", "jam"])] == tea_and_jam


def test_encoding_and_separator(run):
    Path("odd.txt").write_bytes("čaj|džem\nčaj\n".encode("cp1250"))
    found = counts(run("itemsets odd.txt --layout baskets --encoding cp1250 --sep '|' -o -"))
    assert found[frozenset(["čaj"])] == 2


def test_a_tab_file_of_baskets(run):
    Path("b.tab").write_text("items\nbasket\n\ntea jam\ntea\n")
    assert counts(run("itemsets b.tab -o -"))[frozenset(["tea"])] == 2


def test_kind_exclude_and_right(run):
    found = counts(run("itemsets baskets.csv --kind maximal --exclude lemon -o -"))
    assert found == {frozenset(["ice tea"]): 30, frozenset(["bread", "jam"]): 20}
    assert [row["left"] for row in rows(run("rules baskets.csv --right jam -o -"))] == ["bread"]


def test_class_bins_numbers_and_drops_columns_that_say_nothing(run):
    result = run("rules people.csv --class buys -o -")
    assert {(row["left"], row["right"]) for row in rows(result)} == {
        ("age=x <= 40.5", "buys=no"),
        ("age=x > 40.5", "buys=yes"),
    }
    assert "Cut 'age'" in result.stderr
    assert "Left out 'noise'" in result.stderr


def test_numbers_need_no_bins_if_they_are_excluded(run):
    assert len(rows(run("itemsets people.csv --exclude AGE --exclude noise -o -"))) == 2
    assert "  age <= 40" in run("itemsets people.csv --bins 2").stdout


def test_discover_joins_directions_and_reads_its_first_rule_out(run):
    printed = run("discover baskets.csv -k 1").stdout
    assert re.findall(r"  (\w[\w ]* <?-> [\w ]+)\n", printed) == ["ice tea <-> lemon"]
    assert "Of the 30 baskets with 'ice tea', 30 (100%) also have 'lemon'." in printed
    assert "1.3 times as often as in all baskets of that size" in printed
    assert {row["finding"] for row in rows(run("discover baskets.csv -k 2 -o -"))} == {"1", "2"}
    assert "too little data" in run("discover flags.csv").stdout


def test_recommend(run):
    og.AssociationRulesSparseInducer([[7, "é"], [7, "é"], [8]]).save("r.parquet")
    assert run("recommend r.parquet 7").stdout.splitlines()[1].startswith("é ")
    assert run("recommend r.parquet e\u0301").stdout.splitlines()[1].startswith("7 ")
    nothing = run("recommend r.parquet 77")
    assert "do not know '77'" in nothing.stderr
    assert not nothing.stdout


def test_recommend_puts_numbers_into_saved_bins(run):
    run("rules people.csv --class buys -o r.parquet")
    assert "buys=yes" in run("recommend r.parquet age=41").stdout


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("command", ["rules", "itemsets", "discover"])
def test_files(run, command, suffix):
    result = run(f"{command} baskets.csv -o out.{suffix}")
    assert not result.stdout
    path = f"out.{suffix}"
    saved = (
        next(iter(sheets(path).values()))
        if suffix == "xlsx"
        else getattr(pd, f"read_{suffix}")(path)
    )
    expected = [float(row["support"]) for row in rows(run(f"{command} baskets.csv -o -"))]
    assert expected
    assert list(saved["support"]) == pytest.approx(expected)


def test_a_report_is_named_for_the_file_but_not_its_folder(run, tmp_path):
    pytest.importorskip("plotly")
    run(f"discover {(tmp_path / 'baskets.csv').as_posix()} -o out.HTML")
    page = Path("out.HTML").read_text("utf-8")
    assert "Findings in baskets.csv" in page
    assert tmp_path.name not in page


@pytest.mark.parametrize(
    ("name", "text", "layout", "advice"),
    [
        ("a.log", "a,b\n", "baskets", "give --sep."),
        ("a.csv", "1,0\n0,0\n1,1\n", "onehot", "Give --no-header if"),
    ],
)
def test_the_readers_advice_names_options(run, name, text, layout, advice):
    Path(name).write_text(text)
    assert advice in run(f"rules {name} --layout {layout}", 2).stderr


def test_labels_are_told_apart_and_harmless(run):
    Path("odd.csv").write_text('"a,b",c\x1b[2J\u202e\n' * 2, "utf-8")
    result = run("itemsets odd.csv --layout baskets")
    assert "c\\x1b[2J" in result.stdout
    assert ', "a,b"' in result.stdout
    assert "\x1b" not in run("rules \x1b.csv", 2).stderr


@pytest.mark.parametrize(
    "line",
    [
        "rules baskets.csv --support 0.9",
        "rules baskets.csv --min-count 31",
        "rules lenses --support 0.3 --confidence 0.99 --right astigmatic",
        "rules lenses --class lenses --support 0.6 --confidence 0",
        "itemsets baskets.csv --support 0.9",
        "itemsets baskets.csv --min-size 3",
    ],
)
def test_the_advice_after_an_empty_result_works(run, line):
    empty = run(line)
    assert not empty.stdout
    advice = re.search(r"Try (--[\w-]+ [\d.]*\d)", empty.stderr)[1]
    assert run(f"{line} {advice}").stdout


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("rules baskets.csv --max-size 1", "--max-size 2"),
        ("itemsets baskets.csv --min-size 9", "9 or more items"),
        ("itemsets baskets.csv --kind generators --min-size 2", "--kind generators"),
        ("rules baskets.csv --support 0.4 --right jam --right butter", "item of --right"),
        ("rules lines.csv --min-count 2", "more than one basket"),
    ],
)
def test_other_empty_results_say_why(run, line, words):
    assert words in run(line).stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("rules basket.csv", "Did you mean 'baskets.csv'"),
        ("rules 'new max_size data.csv'", "'new max_size data.csv'"),
        ("rules baskets.csv --support 10", "--min-count 10."),
        ("rules baskets.csv --confidence 2", "--confidence must"),
        ("rules baskets.csv --support 0.1 --min-count 2", "not both"),
        ("rules baskets.csv --sort lfit", "'lift'"),
        ("rules baskets.csv --layout table", "use --layout baskets."),
        ("rules baskets.csv --exclude lemn", "--exclude: the data has no item 'lemn'"),
        ("rules baskets.csv --encoding nope", "--encoding 'nope'"),
        ("rules baskets.csv --layout baskets --price x", "cannot go with --layout baskets"),
        ("rules baskets.csv -o out.doc", ".xlsx"),
        ("rules baskets.csv -o no/out.csv", "no folder"),
        ("rules baskets.csv -o ./baskets.csv", "overwrite"),
        ("rules lines.csv --item prodct", "--item 'prodct'"),
        ("rules lines.csv --item qty --quantity product", "--no-quantity"),
        ("rules lines.csv --quantity qty --no-quantity", "not both"),
        ("rules people.csv --layout baskets --sep ''", "--sep ''"),
        ("itemsets baskets.csv -o out.html", ".parquet. For CSV"),
        ("rules visits.csv --layout long", "'who', 'day', 'what'"),
        ("rules people.csv", "--bins"),
        ("rules people.csv --class byus", "--class 'byus'"),
        ("rules lenses --layout long", "--basket and --item"),
        ("discover baskets.csv --alpha 0", "--alpha must"),
        ("recommend baskets.csv tea --by lift", "saved rules"),
    ],
)
def test_mistakes_name_options(run, line, words):
    result = run(line, 2)
    assert words in result.stderr
    assert not re.search(r"Table|from_|[^']\b(min_count|class_var|\w+=)", result.stderr)
    assert not result.stdout


def test_an_unclear_layout_is_not_guessed(run):
    Path("two.csv").write_text("a,b\nc,d\nc,b\n")
    assert "--layout" in run("rules two.csv", 2).stderr


def test_too_many_results_name_options(run):
    Path("wide.dat").write_text(" ".join(map(str, range(60))))
    assert re.search("Raise --support .* --max-size 2", run("itemsets wide.dat", 2).stderr)


def test_ctrl_c_is_quiet(run, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(Input, "load", interrupt)
    assert not run("rules baskets.csv", 130).output


def test_a_closed_pipe_is_quiet_and_csv_needs_no_extra(run):
    Path("wide.csv").write_text("a,b,c,d,e,f,g,h,i\na\n")
    command = shlex.split("-X importtime -m orangish rules wide.csv --layout baskets -o -")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *command], **pipes) as child:
        child.stdout.close()
        errors = child.stderr.read()
    assert "orangish.cli" in errors
    assert not re.search("Traceback|Exception| (pyarrow|pandas|scipy|matplotlib)", errors)


def test_several_files_a_filter_and_a_catalogue(run):
    Path("1.csv").write_text("order,sku,shop,date\n1,7,N,2024-01-05\n1,8,N,2024-01-05\n")
    Path("2.csv").write_text("order,sku,shop,date\n2,7,S,2024-02-05\n3,9,N,2024-03-05\n")
    Path("c.csv").write_text("name,code,kind\nBrie,7,Cheese\nFeta,8,Cheese\nTea,9,Drink\n")
    line = "itemsets 1.csv 2.csv --catalogue c.csv --max-size 1 -o - "
    assert counts(run(line + "--since 2024-02-01")) == {
        frozenset(["Brie"]): 1,
        frozenset(["Tea"]): 1,
    }
    by_kind = counts(run(line + "--where shop=N --level kind"))
    assert by_kind == {frozenset(["Cheese"]): 1, frozenset(["Drink"]): 1}
    assert "No row has 'W'" in run(line + "--where shop=W", 2).stderr
    assert "overwrite" in run("itemsets '[12].csv' -o 2.csv", 2).stderr


def test_standard_input():
    command = [sys.executable, "-m", "orangish", "itemsets", "-", "--no-header", "-o", "-"]
    flags = ["--basket", "column1", "--item", "column2", "--min-count", "2"]
    done = subprocess.run(command + flags, input=b"1,tea\n1,jam\n2,tea\n", capture_output=True)
    assert done.stdout.splitlines()[1:] == [b'"tea",1.0,2']


def test_discover_within_negative_and_compare(run):
    plain = "discover titanic --class survived --max-left 1"
    assert "status=crew" in run(plain).stdout
    assert "status=crew -> survived=no" not in run(f"{plain} --within sex").stdout
    assert "sex=male -> survived=yes" in run(f"{plain} --negative").stdout
    table = rows(run("compare titanic --by status --class survived -o -"))
    assert float(table[0]["p_value"]) < 0.001 < float(table[0]["status=crew"])
    assert "no column" in run("compare titanic --by deck", 2).stderr


def test_discover_gives_each_level_in_turn(run):
    Path("c.csv").write_text(
        "item,kind\nlemon,fruit\nice tea,drink\njam,other\nbread,other\nbutter,other\n"
    )
    result = run("discover baskets.csv --catalogue c.csv")
    assert re.search(r"(?s)== By item ==.*lemon.*== By kind ==.*fruit", result.stdout)
    assert "at most 0.025" in result.stderr


def test_classify(run):
    printed = run("classify titanic --class survived --exclude age --max-rules 3").stdout
    assert "sex = " in printed
    assert "age" not in printed
    assert re.search(r"unseen rows: 7\d\.\d% .* gives 67\.7%", printed)


def test_recommend_from_sales_with_names(run):
    Path("s.csv").write_text(
        "order,sku\n" + "".join(f"{n},{n % 2 * 2}\n{n},{n % 2 * 2 + 1}\n" for n in range(40))
    )
    Path("c.csv").write_text("sku,name\n0,Gin\n1,Tonic\n2,Bread\n3,Jam\n")
    learnt = run("recommend s.csv Gin --catalogue c.csv -n 2 -o r.parquet").stdout
    assert re.search(
        r"Tonic .* 20 of the 20 baskets with Gin also have it \(lift 2.0\)\n.*a best seller", learnt
    )
    assert run("recommend r.parquet Gin -n 2").stdout == learnt
