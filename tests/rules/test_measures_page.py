"""Run as a script, this prints the tables that docs/measures.md must hold."""

from pathlib import Path

from orangish.rules.measures import MEASURES
from orangish.rules.statistics import STATISTICS

PAGE = Path(__file__).parents[2] / "docs" / "measures.md"


def table():
    rows = [f"| `{m.name}` | {m.formula} | {m.range} | {m.use} |" for m in MEASURES.values()]
    return "\n".join(["| Measure | Formula | Range | Use |", "|---|---|---|---|", *rows])


def statistics():
    rows = [
        f"| `{each.name}` | {each.meaning.format(row='row')} | {each.source.capitalize()} |"
        for each in STATISTICS.values()
    ]
    return "\n".join(["| Statistic | Meaning | Comes from |", "|---|---|---|", *rows])


def test_the_page_holds_the_definitions():
    for text in (table(), statistics()):
        assert f"\n\n{text}\n\n" in PAGE.read_text("utf-8"), f"For the tables, run {__file__}"


if __name__ == "__main__":
    print(table(), statistics(), sep="\n\n")
