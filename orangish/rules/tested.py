"""The record of the test that a rule passed, and the notes that are written from it."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Literal, cast

import attrs
import numpy as np

from orangish.common.fields import Field
from orangish.common.wording import counted
from orangish.engine.lists import Items
from orangish.errors import option
from orangish.items.vocabulary import Vocabulary
from orangish.rules.names import Quantity

Kind = Literal[
    "together", "window", "sign", "bundle", "substitutes", "change", "difference", "subgroup"
]
Change = Literal["new", "stronger", "weaker", "gone"]
Direction = Literal["positive", "negative"]
Allowance = Literal["week", "hour", "place"]
SizeRule = Literal["allowed for", "fixed", "few items", "ignored"]


@attrs.frozen(kw_only=True, cache_hash=True)
class SignificanceTest:
    """How a rule was tested. It is ``rule.test``, and None for a rule that was not.

    Attributes
    ----------
    kind : str
        "together": the items are in one row more than by chance. "window": the right side follows
        the left more than the customers' own rates give. "sign": without dates, their order beats
        its reverse. "bundle", "substitutes", "change" and "difference" are the tests of
        `discover`'s sections, and "subgroup" is that of the mean of the column `outcome`.
    direction : {"positive", "negative"}
    alpha : float
        The greatest chance that even one rule of the search passed by luck.
    by : str
        What the search ranked the rules by.
    size : {"allowed for", "fixed", "few items", "ignored"}
        The last three say why the size of rows played no part.
    within : tuple of str
        The columns and periods in which compared rows agree.
    allow_for : tuple of {"week", "hour", "place"}
        Those whose rates of the right item the rule had to beat.
    by_customer : bool
        Whether each customer had one vote.
    level : str or None
        The level of a catalogue that `discover` searched.
    across : str or None
        The level of a catalogue in which the two sides had to be of different groups.
    change : {None, "new", "stronger", "weaker", "gone"}
        How the link is in the rows from the time `since` on, or in those whose column `groups` has
        the value `group`, beside how it is in the others.
    caveat : {None, "bins saw class", "other rows"}
        The bins were cut by looking at the class, or the rule has since been counted on other rows.
    """

    kind: Kind
    direction: Direction = "positive"
    alpha: float
    by: Quantity = "excess"
    size: SizeRule = "fixed"
    within: tuple[str, ...] = attrs.field(default=(), converter=tuple[str, ...])
    allow_for: tuple[Allowance, ...] = attrs.field(default=(), converter=tuple[Allowance, ...])
    by_customer: bool = False
    level: str | None = None
    caveat: Literal["bins saw class", "other rows"] | None = None
    across: str | None = attrs.field(default=None, repr=False)
    change: Change | None = attrs.field(default=None, repr=False)
    since: str | None = attrs.field(default=None, repr=False)
    groups: str | None = attrs.field(default=None, repr=False)
    group: str | int | None = attrs.field(default=None, repr=False)
    outcome: str | None = attrs.field(default=None, repr=False)
    # The rest serve only to word the notes, and to repeat the test.
    max_left: int = attrs.field(default=1, repr=False)
    n_tests: int = attrs.field(default=0, repr=False)
    n_heavy: int = attrs.field(default=0, repr=False)  # customers who are each a group apart
    known_class: bool = attrs.field(default=False, repr=False)  # other rows were left out
    excluded: tuple[str, ...] = attrs.field(default=(), converter=tuple[str, ...], repr=False)
    wait_unit: Literal["day", "event"] | None = attrs.field(default=None, repr=False)
    # The notes of an earlier format's file, where they tell of tests that no one record describes.
    said: tuple[str, ...] = attrs.field(default=(), converter=tuple[str, ...], repr=False)

    @property
    def allowed_for(self) -> tuple[str, ...]:
        """All that cannot explain the rule: ``"size"``, ``"customers"``, and the names above."""
        flags = {"size": self.size == "allowed for", "customers": self.by_customer}
        return (*filter(flags.get, flags), *self.within, *self.allow_for)

    @property
    def is_guaranteed(self) -> bool:
        """Whether `alpha` really bounds the chance of a false rule."""
        return self.caveat is None and self.size != "ignored" and not self.said

    def notes(self) -> list[str]:
        if self.said and self.caveat is None:
            return list(self.said)
        calendar = f"the sales of that {in_words(self.allow_for)}"
        simulated = ", by a normal approximation that simulations support"
        if self.kind == "subgroup":
            units = "customers" if self.by_customer else "rows"
            return [
                f"Tested the mean of {self.outcome!r} in subgroups of up to {self.max_left} of "
                f"{counted(self.n_tests, 'condition')}. Each condition had to make a difference, "
                "by a permutation bound that holds for skewed outcomes."
                + (" The test used one row of each customer." if self.by_customer else ""),
                self._guarantee(f"{units} are independent", ""),
                "The intervals do not allow for the choice of the most unusual subgroups.",
            ]
        if self.kind == "substitutes":
            return [
                f"Tested {counted(self.n_tests, 'pair')} as substitutes. Each item had to be in "
                "the other's baskets less often than the customer's own taste for it"
                + (f" and {calendar} give." if self.allow_for else " gives."),
                self._guarantee("customers are independent", simulated),
            ]
        if self.kind in ("change", "difference"):
            between = (
                f"the groups of {self.groups!r}"
                if self.groups
                else f"before {self.since} and since"
            )
            return [
                f"Compared {counted(self.n_tests, 'pair')} between {between}. Both of a pair's "
                "confidences and its adjusted lift had to move the same way, and the link had to "
                "be significant where it is stronger.",
                self._guarantee(
                    f"{'customers' if self.by_customer else 'rows'} are independent",
                    ", by an approximation that simulations support",
                ),
            ]
        if self.kind == "window":
            rates = "the customer's own taste for it" + (f", {calendar}," if self.allow_for else "")
            return [
                f"Tested the order of {counted(self.n_tests, 'possible rule')}. The later item had "
                f"to beat {rates} and its rate just before the earlier one.",
                self._guarantee("customers are independent", simulated),
            ]
        if self.kind == "sign":
            return [
                f"Tested the order of {counted(self.n_tests, 'possible rule')}. "
                + self._guarantee("sequences are independent", "")
                + (" Seasons and new products also put events in order.")
            ]
        assumption = "rows are independent (and not the same customers' again and again)"
        if self.by_customer:
            assumption = "customers are independent"
        if self.size == "few items":
            assumption += " and their size is no cause"
        scope = f", among all with up to {counted(self.max_left, 'item')} on the left"
        scope = ", among all pairs that could be in a bundle" if self.kind == "bundle" else scope
        heavy = (
            f"The rows of {counted(self.n_heavy, 'customer')} with over a tenth of them all were "
            "compared only with that customer's own. If such an id stands for many people, leave "
            "it empty."
        )
        return [
            self._method(),
            *([f"Each row was also compared with {calendar}."] if self.allow_for else []),
            *([heavy] if self.n_heavy else []),
            self._guarantee(assumption, scope),
        ]

    def _method(self) -> str:
        allowed = ["the size of rows"] if self.size == "allowed for" else []
        allowed += map(repr, self.within)
        test = "Fisher's exact test"
        if allowed:
            test = "the exact Cochran-Mantel-Haenszel test, which allows for " + " and ".join(
                allowed
            )
        elif self.size == "fixed":
            test += ", as the rows hardly vary in size"
        if self.by_customer:
            test += ", and by one vote for each customer"
        if self.size != "few items":
            return f"Rules were judged by {test}."
        return (
            f"Rules were judged by {test}. With so few items, size is not allowed for; if they are "
            "baskets, give " + option("stratify", True) + "."
        )

    def _guarantee(self, assumption: str, scope: str) -> str:
        if self.caveat == "other rows":
            return "They passed on other rows than these. Here, only their p-values speak for them."
        if self.caveat == "bins saw class":
            return (
                "The bins were cut by looking at the class, so rules about it may well pass by "
                "luck. Cut them by frequency, or check the rules on other rows."
            )
        if self.size == "ignored":
            return "Size was not allowed for, so rules may pass just because big rows hold more."
        return (
            f"If {assumption}, the chance that any passes by luck is at most {self.alpha:g}{scope}."
        )


def in_words(allowances: Sequence[str], joint: str = "and") -> str:
    """Such as "week, day and place"."""
    *first, last = [
        word for name in allowances for word in ([name, "day"] if name == "week" else [name])
    ] or [""]
    return f"{', '.join(first)} {joint} {last}" if first else last


def fingerprints(vocabulary: Vocabulary, excluding: Sequence[Hashable]) -> list[str]:
    """How a test knows excluded items again, without their names going wherever the rules go."""
    # A whole column is known by its name too, as other data may have further values in it.
    columns = {each.name for each in vocabulary.columns}.intersection(excluding)
    labels = (vocabulary.labels[item] for item in vocabulary.resolve(excluding, "excluding"))
    return sorted(map(_fingerprint, {*columns, *labels}))


def with_fingerprints(vocabulary: Vocabulary, excluded: Sequence[str]) -> Items:
    named = [*vocabulary.labels, *(each.name for each in vocabulary.columns)] if excluded else []
    return vocabulary.resolve(
        [each for each in named if _fingerprint(each) in excluded], "excluding"
    )


def _fingerprint(label: Hashable) -> str:
    return hashlib.blake2b(str(label).encode(errors="replace"), digest_size=8).hexdigest()


def rules_by_test(tests: Field) -> dict[SignificanceTest | None, int]:
    """How many rules passed each test, and how many were not tested. An empty list keeps its."""
    counts = np.bincount(tests.codes + 1).tolist() if tests.values else [len(tests)]
    known = [None, *cast(list[SignificanceTest], tests.values)]
    found = {test: count for test, count in zip(known, counts, strict=False) if count}
    return found or dict.fromkeys(known[1:], 0)


def notes_on_tests(tests: Field) -> list[str]:
    """A guarantee for only a part of the list comes with the number of rules that it covers."""
    notes, total, counts = [], counted(len(tests), "rule"), Counter[SignificanceTest | None]()
    for test, count in rules_by_test(tests).items():
        if test and test.change:  # one search gives every kind of change, in every group
            test = attrs.evolve(test, change=None, group=None, direction="positive")
        counts[test] += count
    for test, count in counts.items():
        if count == len(tests):
            notes += test.notes() if test else []
        elif test is None:
            notes.append(f"Not tested against luck: {count:,} of the {total}.")
        else:
            level = f", at the level {test.level!r}" if test.level else ""
            notes += [f"For {count:,} of the {total}{level}: " + note for note in test.notes()]
    return notes
