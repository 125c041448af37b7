"""The tests, for a reader who knows no statistics."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from orangish.findings.sentences import Namer, all_of
from orangish.rules.tested import SignificanceTest, in_words

NO_CAUSE = "A link is not a cause. Things can go together for a reason that the data does not show."


def claim(tests: Iterable[SignificanceTest | None]) -> tuple[str, str]:
    """What may be said of rules with these tests, and then any warning."""
    tests = list(tests)
    if None in tests:
        return "", "They were not tested against luck, so some may not hold."
    if all(test and test.is_guaranteed for test in tests):
        return "Luck does not explain any of these.", ""
    return "", "Some may be luck: see the notes below."


def paragraphs(test: SignificanceTest | None, noun: str, name: Namer) -> Iterator[str]:
    if test is None:
        yield (
            "Among rules that were not tested, some look strong by luck, or only because big "
            f"{noun}s hold more of everything."
        )
    elif not test.is_guaranteed:
        yield "The rules were compared with chance, but that test carries no guarantee."
    elif test.kind == "window":
        yield (
            "The visits soon after an item was bought were compared with the same customer's other "
            "visits, and with those just before. So people who simply like both items make "
            "no finding."
        )
    elif test.kind == "substitutes":
        yield (
            "For substitutes, each customer's baskets with one item were compared with their own "
            "other baskets. So items that different people buy make no finding."
        )
    elif test.kind in ("change", "difference"):
        yield (
            f"A link counts as {'changed' if test.since else 'different'} only if each of its "
            "items comes with the other more often, or each less often, beyond what their own "
            "sales and luck explain. So a launch, a withdrawal or an empty shelf makes no finding."
        )
    elif test.kind == "subgroup":
        yield (
            f"Each subgroup was compared with as many {noun}s picked at random. It was kept only "
            "if each of its conditions moves the mean by more than luck is likely to, even among "
            "so many subgroups. A few extreme values make no finding."
        )
    elif test.kind == "sign":
        yield (
            "Each pair of steps was compared with the same steps the other way round. A rule was "
            "kept only if its order is so much commoner that luck is very unlikely to be why."
        )
    else:
        yield (
            "Every possible rule was compared with what chance would give. A rule was kept only if "
            "each of its items makes a difference that luck is very unlikely to produce, even "
            "among so many rules."
        )
        if test.kind == "bundle":
            yield "In a bundle, every two of the items passed that test."
        if test.size == "allowed for":
            yield (
                f"Big {noun}s hold more of everything, so each {noun} was compared only with "
                "others of its size."
            )
        if test.within:
            groups = all_of(test.within, name)
            yield f"Each {noun} was compared only with others of the same {groups}."
        if test.by_customer:
            yield "Each customer had one vote, so the habits of a few regulars make no finding."
    if test and test.is_guaranteed and test.allow_for:
        yield (
            f"A rule also had to beat the sales of the same {in_words(test.allow_for)}, so things "
            "that only sell at the same time or place make no finding."
        )
