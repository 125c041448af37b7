"""Users' labels as lines of text that fit, and that can be told apart."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from orangish.common.wording import printable, shortened, shown


def short_names(labels: Iterable[Hashable], width: int) -> dict[Hashable, str]:
    """One line for each label, cut in the middle if too wide. No two are the same."""
    names = {label: shortened(_printable(shown(label)), width) for label in labels}
    return dict(zip(names, told_apart(list(names.values())), strict=True))


def told_apart(texts: Sequence[str]) -> list[str]:
    """The texts, with a number after those that occur more than once."""
    totals, seen = Counter(texts), Counter[str]()
    numbered = []
    for text in texts:
        seen[text] += 1
        numbered.append(text if totals[text] == 1 else f"{text} [{seen[text]}]")
    return numbered


def _printable(text: str) -> str:
    return printable(" ".join(text.split())).encode(errors="backslashreplace").decode()
