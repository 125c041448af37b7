"""Every command obeys each option that it accepts, or refuses it.

Each option is given a value that cannot leave the result as it was. So the command must print
something else, or stop with status 2.
"""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from orangish.cli import main
from orangish.cli.loading import Input

JOBS = {
    "rules": "rules sales.csv --confidence 0.1 --max-size 3 --support 0.05",
    "rules of a table": "rules table.csv --class y --support 0.1",
    "itemsets": "itemsets sales.csv --support 0.05",
    "discover": "discover sales.csv",
    "discover in a table": "discover table.csv",
    "compare": "compare sales.csv --by store",
    "classify": "classify table.csv --class y --max-rules 2",
    "regress": "classify table.csv --class v --max-rules 2",
    "predict": "predict model.json table.csv",
    "sequences": "sequences sales.csv",
    "all sequences": "sequences sales.csv --all",
    "sequences by line": "sequences lines.txt --by-line",
    "recommend": "recommend sales.csv a",
    "recommend by rules": "recommend rules.parquet a",
    "recommend by weights": "recommend model.parquet a",
}
NOTHING = "nothing"  # no such column, item, file, sheet or encoding
VALUES = {
    **dict.fromkeys(["--max-size", "--max-events", "--result-limit", "-k", "-n", "--max-rules"], 1),
    **{"--support": 0.99, "--min-count": 9999, "--confidence": 1, "--alpha": 0.01, "--bins": 2},
    **{"--min-size": 3, "--kind": "maximal", "--only": "later", "--layout": "onehot", "--skip": 9},
    **{"--min-gap": "99d", "--max-gap": "1s", "--max-span": "1s", "--sep": "|", "--joiner": "e"},
    **{"--where": "store=N", "--since": "2024-01-20", "--before": "2024-01-20", "-o": "-"},
    **{"--exclude": "b", "--max-left": 1, "--max-right": 1, "--allow-for": "place"},
}
# What these ask for is so already, in that job.
OF_TABLES = ["--no-customer", "--no-time", "--no-place", "--no-quantity", "--monthfirst"]
MET = {
    "rules of a table": [*OF_TABLES, "--max-right"],
    "discover in a table": [*OF_TABLES, "--no-stratify"],
    "classify": OF_TABLES,
    "regress": OF_TABLES,
    "predict": ["-o"],
    "sequences by line": ["--by-line"],
    "all sequences": ["--all"],
}
ALWAYS_MET = ["--header", "--stratify", "--dayfirst"]
# These need columns that the jobs' files lack, so they have a test of their own.
ALWAYS_MET += ["--no-status", "--no-money", "--no-discount", "--as-dates", "--as-numbers"]


def pairs():
    for job, line in JOBS.items():
        for option in main.commands[line.split()[0]].params:
            for flag in [*option.opts[:1], *option.secondary_opts]:
                if flag.startswith("-") and flag not in [*MET.get(job, ()), *ALWAYS_MET]:
                    value = "" if option.is_flag else VALUES.get(flag, NOTHING)
                    yield pytest.param(line, f"{flag} {value}", id=f"{job} {flag}")


def invoke(line):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    return result.exit_code, result.output


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    """Works in a folder of small files, and gives what each job prints there."""
    rng, lines = np.random.default_rng(0), []
    for order in range(1200):
        customer, visit = divmod(order, 6)
        items = {item for item in "acdfgh" if rng.random() < 0.25}
        items |= {b for a, b in ("ab", "cd") if a in items and rng.random() < 0.9}
        items |= {"x"} if {"f", "g"} <= items else set()
        # Each customer starts at a visit of their own, or the calendar would explain the order.
        steps = "pq" if customer % 3 else "rs"
        items |= {item for at, item in enumerate(steps, customer // 3 % 5) if visit == at}
        items -= {"q"} if customer % 10 == 0 else set()
        day = f"{1 + 5 * visit:02}/01/2024"
        lines += [(order, item, 1, customer, day, "NS"[customer % 2]) for item in sorted(items)]
    columns = ["order", "product", "qty", "customer_id", "date", "store"]
    u, v = rng.integers(100, size=(2, 300))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("options"))
        pd.DataFrame([*lines, (0, "b", -1, 0, "01/01/2024", "N")], columns=columns).to_csv(
            "sales.csv", index=False
        )
        y = np.where((u > 40) & (v > 40), "yes", "no")
        pd.DataFrame({"b": u, "v": v, "y": y}).to_csv("table.csv", index=False)
        Path("lines.txt").write_text("a b\n" * 30 + "c d e\n" * 30 + "a\n")
        invoke("rules sales.csv --support 0.005 -o rules.parquet")
        invoke("recommend sales.csv a -o model.parquet")
        invoke("classify table.csv --class y --max-rules 2 -o model.json")
        yield {line: invoke(line) for line in JOBS.values()}


@pytest.mark.parametrize(("line", "option"), list(pairs()))
def test_an_option_is_obeyed_or_refused(usual, line, option):
    status, printed = invoke(f"{line} {option}")
    assert usual[line][0] == 0
    assert status == 2 or (status == 0 and printed != usual[line][1])


@pytest.mark.parametrize("file", ["sales.csv", "rules.parquet", "model.parquet"])
def test_an_excluded_item_is_not_offered(usual, file):
    assert "\nb " in invoke(f"recommend {file} a")[1]
    assert "\nb " not in invoke(f"recommend {file} a --exclude b")[1]
    assert invoke(f"recommend {file} a --exclude B")[0] == 2


def test_a_statistic_that_ranks_is_computed_or_refused(usual):
    assert "nan" not in invoke("rules bakery --min-count 50 --sort revenue")[1]
    assert invoke("rules sales.csv --support 0.1 --by revenue")[0] == 2
    first = invoke("rules bakery --min-count 50 --by excess_revenue -k 1")[1].splitlines()[-3]
    assert "Candles -> Birthday cake" in first
    assert invoke("rules bakery --min-count 50 --by wait")[0] == 2
    assert "Scone, Clotted cream" in invoke("itemsets bakery --by revenue --min-size 2")[1]
    assert invoke("itemsets sales.csv --by revenue")[0] == 2


@pytest.mark.parametrize(
    ("flags", "name", "expected"),
    [
        ("", "price", "price"),
        ("--no-money", "price", False),
        ("--no-status", "status", False),
        ("--no-discount", "discount", False),
        ("--discount-rate discount --no-status", "discount_rate", "discount"),
        ("--as-dates", "as_dates", True),
        ("--as-numbers", "as_dates", False),
    ],
)
def test_options_for_money_status_and_dates(tmp_path, monkeypatch, flags, name, expected):
    plans = []
    monkeypatch.setattr(Input, "say_how", lambda _, table: plans.append(table.plan))
    path = tmp_path / "sales.csv"
    path.write_text("order,item,price,discount,status,date\n1,a,9,1.5,paid,45365\n")
    assert invoke(f"itemsets {path.as_posix()} {flags}")[0] == 0
    assert getattr(plans[0], name) == expected
