"""What a teacher writes on the board for each kind of step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from orangish.common.wording import counted
from orangish.rules import AssociationRule
from orangish.teach.display import (
    Block,
    FigureCell,
    Heading,
    Mark,
    Shown,
    TableFigure,
    braces,
    label_text,
)
from orangish.teach.tree_figure import TreeFigure

if TYPE_CHECKING:
    from orangish.teach.steps import (
        Covering,
        EquivalenceClass,
        Growth,
        Itemset,
        Level,
        Projection,
        Splitting,
        Step,
    )

_SHOWN_STEPS = 30
_SHOWN_TIDS = 12
_SHOWN_ROW_NUMBERS = 8
SHOWN_TRANSACTIONS = 20


def first_steps(steps: Sequence[Shown]) -> Iterator[Block]:
    for step in steps[:_SHOWN_STEPS]:
        yield from step._board()
    if (hidden := len(steps) - _SHOWN_STEPS) > 0:
        yield Heading(f"... and {counted(hidden, 'more step')}")
        yield f"Show them one at a time, from trace.steps[{_SHOWN_STEPS}] on."


def apriori_level(level: Level) -> Iterator[Block]:
    k = level.k
    yield Heading(f"Level {k}")
    if k == 1:
        yield "Every item is a candidate. One pass over the transactions counts them."
        yield _counts("", "candidate", level, level.counted)
    elif not level.joined:
        yield f"No two itemsets of L{k - 1} differ only in their last item, so the search ends."
        return
    else:
        if k == 2:
            yield "Join every two items of L1, and count the pairs."
        else:
            yield (
                f"Join the itemsets of L{k - 1} that differ only in their last item. Prune those "
                f"with a subset that is not in L{k - 1}, and count the rest."
            )
        rows = [
            (braces(itemset), f"{braces(p)} + {braces(q)}", *_fate(level, itemset))
            for itemset, (p, q) in level.joined.items()
        ]
        marks = [_mark(level, itemset) for itemset in level.joined]
        yield TableFigure("", ["candidate", "joined from", "count", "outcome"], rows, marks)
    tally = f"{len(level.joined):,} joined, {len(level.pruned):,} pruned, " if k > 1 else ""
    ending = "" if level.frequent else " The search ends."
    yield f"{tally}{len(level.counted):,} counted, {len(level.frequent):,} kept as L{k}.{ending}"


def _fate(level: Level, itemset: Itemset) -> tuple[int | None, str]:
    if itemset in level.pruned:
        return None, f"pruned: {braces(level.pruned[itemset])} is not frequent"
    return level.counted[itemset], _mark(level, itemset)


def equivalence_class(step: EquivalenceClass) -> Iterator[Block]:
    marks = [_mark(step, itemset) for itemset in step.tid_lists]
    rows: list[list[FigureCell]] = [
        [braces(itemset), _tids(tids), len(tids), mark]
        for (itemset, tids), mark in zip(step.tid_lists.items(), marks, strict=True)
    ]
    header = ["itemset", "tid-list", "count", "outcome"]
    if step.prefix:
        yield Heading(f"Prefix {braces(step.prefix)}")
        yield f"Intersect its tid-list, [{_tids(step.parents[step.prefix])}], with each later one."
        header[1:2] = ["joined with", "its tid-list", "intersection"]
        for row, itemset in zip(rows, step.tid_lists, strict=True):
            other = (*step.prefix[:-1], itemset[-1])
            row[1:1] = [braces(other), _tids(step.parents[other])]
    else:
        yield Heading("The vertical layout")
        yield "One pass lists the transactions that hold each item. A list's length is the count."
    yield TableFigure("", header, rows, marks)


def _tids(tids: Collection[int]) -> str:
    shown = " ".join(map(str, sorted(tids)[:_SHOWN_TIDS])) or "empty"
    return f"{shown} ..." if len(tids) > _SHOWN_TIDS else shown


def _with_one_more(step: Growth) -> list[Itemset]:
    """The patterns of the suffix and one item, the commonest first."""
    extended = [itemset for itemset in step.counted if len(itemset) == len(step.suffix) + 1]
    return sorted(extended, key=lambda itemset: -step.counted[itemset])


def growth(step: Growth) -> Iterator[Block]:
    yield from (_conditional_tree if step.suffix else _whole_tree)(step)
    if combined := [itemset for itemset in step.counted if len(itemset) > len(step.suffix) + 1]:
        yield "The tree is a single path, so every combination of its nodes is frequent too."
        yield _counts("", "pattern", step, combined)
    elif not step.tree.is_single_path():
        yield "The tree branches, so each of its items joins the suffix in turn, the rarest first."


def first_scan(step: Growth) -> Iterator[Block]:
    yield Heading("The FP-tree")
    yield (
        "The first scan counts the items. The second puts each transaction's frequent items in "
        "that order, the commonest first, and inserts them as a path from the root."
    )
    yield _counts("First scan", "item", step, _with_one_more(step))


def _whole_tree(step: Growth) -> Iterator[Block]:
    yield from first_scan(step)
    if step.frequent:
        yield _second_scan(step)
        yield TreeFigure("FP-tree", step.tree)


def _second_scan(step: Growth) -> TableFigure:
    """Each transaction with its path or, if there are many, each different path with its count."""
    transactions = [held for held, _ in step.base]
    paths = list(map(step.tree.path_of, transactions))
    if len(paths) > SHOWN_TRANSACTIONS:
        counts = [(_path(path), count) for path, count in Counter(paths).most_common() if path]
        return TableFigure("Second scan", ["path", "transactions"], counts)
    rows = [(i + 1, braces(transactions[i]), _path(path)) for i, path in enumerate(paths)]
    return TableFigure("Second scan", ["tid", "items", "path"], rows)


def _conditional_tree(step: Growth) -> Iterator[Block]:
    yield Heading(f"Suffix {braces(step.suffix)}")
    source = f"the tree of {braces(step.suffix[1:])}" if step.suffix[1:] else "the FP-tree"
    item = label_text(step.suffix[0])
    if not step.base:
        yield f"Nothing lies above {item} in {source}, so this suffix grows no further."
        return
    yield f"Collect the paths above {item} in {source}, and count the items on them."
    paths = [(_path(path), count) for path, count in step.base]
    yield TableFigure("Conditional pattern base", ["prefix path", "count"], paths)
    yield _counts("Each item with the suffix", "pattern", step, _with_one_more(step))
    if step.frequent:
        yield TreeFigure("Conditional FP-tree", step.tree)
    else:
        yield "None is frequent, so the conditional FP-tree is empty."


def _path(items: Itemset) -> str:
    return ", ".join(map(label_text, items))


def _counts(caption: str, noun: str, step: Step, itemsets: Collection[Itemset]) -> TableFigure:
    rows = [(braces(itemset), step.counted[itemset], _mark(step, itemset)) for itemset in itemsets]
    return TableFigure(caption, [noun, "count", "outcome"], rows, [mark for _, _, mark in rows])


def _mark(step: Step, itemset: Itemset) -> Mark:
    if itemset not in step.counted:
        return "pruned"
    return "frequent" if itemset in step.frequent else "infrequent"


def splitting(step: Splitting) -> Iterator[Block]:
    yield Heading(f"{braces(step.itemset)}, in {counted(step.count, 'transaction')}")
    rights = [each for n in range(1, len(step.itemset)) for each in combinations(step.itemset, n)]
    marks, rows = zip(*(_rule_fate(step, right) for right in rights), strict=True)
    yield TableFigure("", ["rule", "counts", "confidence", "outcome"], rows, marks)


def _rule_fate(step: Splitting, right: Itemset) -> tuple[Mark, list[FigureCell]]:
    rule = f"{braces(item for item in step.itemset if item not in right)} -> {braces(right)}"
    if right not in step.left_counts:
        failed = next(
            tried
            for tried in step.left_counts
            if tried not in step.confident and set(tried) < set(right)
        )
        return "pruned", [rule, "", None, f"pruned: {braces(failed)} failed on the right"]
    left_count, is_kept = step.left_counts[right], right in step.confident
    cells: list[FigureCell] = [rule, f"{step.count:,} / {left_count:,}", step.count / left_count]
    if right in step.circular:
        return "infrequent", [*cells, "dropped: a column is on both sides"]
    return ("frequent", [*cells, "kept"]) if is_kept else ("infrequent", [*cells, "too low"])


def covering(step: Covering) -> Iterator[Block]:
    yield Heading(class_rule_text(step.rule))
    yield f"Of the rows that are left it reaches {row_numbers(step.reached)}."
    yield (
        f"It is right about {row_numbers(step.right)}, so it is kept. With the default "
        f"{label_text(step.default)}, the list now makes {counted(step.n_errors, 'error')}."
        if step.right
        else "It is right about none, so it is skipped."
    )


def class_rule_text(rule: AssociationRule) -> str:
    return f"{braces(rule.left_items)} -> {label_text(rule.right_items[0])}"


def row_numbers(rows: list[int]) -> str:
    if not rows or len(rows) > _SHOWN_ROW_NUMBERS:
        return counted(len(rows), "row") if rows else "none"
    return f"{'rows' if len(rows) > 1 else 'row'} {', '.join(map(str, rows))}"


def projection(step: Projection) -> Iterator[Block]:
    yield Heading(f"Prefix {pattern_text(step.prefix)}" if step.prefix else "The sequences")
    rows = [
        (number, pattern_text([("_", *rest), *later] if rest else later))
        for number, (rest, later) in step.suffixes.items()
    ]
    if not step.counted:
        yield "Nothing follows it in any sequence."
        return
    caption = "Projected database" if step.prefix else ""
    yield TableFigure(caption, ["sequence", "suffix" if step.prefix else "events"], rows)
    marks: list[Mark] = [
        "frequent" if each in step.frequent else "infrequent" for each in step.counted
    ]
    counts = [
        (pattern_text(pattern), n, mark)
        for (pattern, n), mark in zip(step.counted.items(), marks, strict=True)
    ]
    yield TableFigure("With one more item", ["pattern", "count", "outcome"], counts, marks)


def pattern_text(events: Iterable[Itemset]) -> str:
    texts = ((", ".join(map(label_text, event)), len(event)) for event in events)
    words = (text if size == 1 and " " not in text else f"({text})" for text, size in texts)
    return f"<{' '.join(words)}>"
