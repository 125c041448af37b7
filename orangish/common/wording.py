"""Numbers, labels and rules as they are written in messages and tables."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Literal

# Control codes, and the marks that break a line or reorder what follows them.
_UNPRINTABLE = [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {code: repr(chr(code))[1:-1] for code in _UNPRINTABLE}


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 row" and "2,201 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[object], most: int = 3) -> str:
    """A few names, as in "'a', 'b', 'c' and 2 more"."""
    first = ", ".join(shortened(repr(name), 60) for name in names[:most])
    return first if len(names) <= most else f"{first} and {len(names) - most:,} more"


def suggestion(wrong: object, known: Iterable[object]) -> str:
    """A sentence to append to a message, offering the nearest known names; empty if none is."""
    from rapidfuzz import fuzz, process  # only mistakes need it

    names = list(known)
    texts = list(map(str.casefold, map(str, names)))
    found = process.extract(
        str(wrong).casefold(), texts, scorer=fuzz.ratio, limit=3, score_cutoff=60
    )
    near = dict.fromkeys(repr(names[place]) for _, _, place in found)
    return f" Did you mean {' or '.join(near)}?" if near else ""


def numbered_repeats(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that repeats an earlier one."""
    taken, seen, distinct = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def printable(text: str) -> str:
    """The text with escapes in place of whatever a terminal would act on."""
    return text.translate(_ESCAPES)


def text_width(text: str) -> int:
    """The columns of a terminal that the text fills."""
    if text.isascii():
        return len(text)
    from wcwidth import wcwidth  # its tables are slow to load

    return sum(max(wcwidth(letter), 0) for letter in text)


def shortened(text: str, width: int) -> str:
    """The text, cut in the middle if it is too wide. Labels often differ only near their end."""
    if len(text) <= 3 * width and text_width(text) <= width:
        return text
    tail = width // 3
    return f"{_start(text, width - tail - 1).rstrip()}…{_start(text[::-1], tail)[::-1].lstrip()}"


def _start(text: str, width: int) -> str:
    return text[: sum(used <= width for used in accumulate(map(text_width, text[:width])))]


def number_text(number: float, use: Literal["sentence", "column", "plot"] = "sentence") -> str:
    """A rounded number.

    In a column all numbers have three decimals, so that they line up. A plot has room for about
    three digits. A sentence has up to three decimals, and more close to 1, since it matters on
    which side of 1 a lift lies.
    """
    if isinstance(number, int):
        return f"{number:,}"
    if use == "column":
        return f"{number:.1e}" if 0 < abs(number) < 0.001 else f"{number:.3f}"
    if math.isinf(number):
        return "∞" if use == "plot" else "infinite"
    if use == "plot":
        return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"
    if round(number, 3) == 1:
        return f"{number:.9g}"
    return f"{number:.3g}" if abs(number) < 0.1 else f"{number:,.3f}".rstrip("0").rstrip(".")


class ShownAs(str):
    """A label that tables and pictures write in another way, such as a bin's."""

    shown: str

    def __new__(cls, label: str, shown: str = "") -> "ShownAs":
        made = super().__new__(cls, label)
        made.shown = shown
        return made


def shown(label: object) -> str:
    """A label as people read it: ``0 < age <= 30`` for ``age=0 < x <= 30``."""
    return label.shown if isinstance(label, ShownAs) else str(label)


def percent(share: float) -> str:
    """Rounded, but never to a false 0% or 100%."""
    if 0.99 < share < 1:
        return "over 99%"
    return f"{100 * share:.0f}%" if share >= 0.1 else f"{100 * share:.2g}%"


def times_text(ratio: float) -> str:
    """A lift, with two decimals where one would hide on which side of 1 or 0 it lies."""
    return f"{ratio:,.1f}" if abs(ratio - 1) >= 0.25 and not 0 < ratio < 0.1 else f"{ratio:.2f}"


def days_text(days: float) -> str:
    """A length of time, in the greatest unit of which it has one."""
    for unit, per_day in (("day", 1), ("hour", 24), ("minute", 24 * 60)):
        if days * per_day >= 1:
            return counted(round(days * per_day), unit)
    return counted(round(days * 24 * 3600), "second")


def items_text(labels: Iterable[object], name: Callable[[object], str] = shown) -> str:
    """Items between commas. One that could be read as two is quoted as a cell of CSV would be.

    Examples
    --------
    >>> print(items_text(["fish", "salt, coarse", '5" nail']))
    fish, "salt, coarse", 5" nail
    """
    return ", ".join([_quoted_if_unclear(name(label)) for label in labels])


def _quoted_if_unclear(text: str) -> str:
    if "," in text or "->" in text or text.startswith('"') or text != text.strip():
        return '"' + text.replace('"', '""') + '"'
    return text


def events_text(events: Iterable[Iterable[object]], name: Callable[[object], str] = shown) -> str:
    return " -> ".join(items_text(event, name) for event in events)


def rule_text(left: Iterable[Iterable[object]], right: Iterable[object], arrow: str = "->") -> str:
    """`left` has the events of the left side."""
    return f"{events_text(left)} {arrow} {items_text(right)}"


def extent(shown: int, total: int, by: str) -> str:
    """Such as "15 rules", or "The best 20 of 5,668 rules by lift"."""
    if shown == total:
        return counted(total, "rule")
    return f"The best {shown:,} of {total:,} rules by {by}"
