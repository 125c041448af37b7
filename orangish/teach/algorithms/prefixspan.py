"""PrefixSpan (Pei and others, 2001): grow each pattern within what follows it in the sequences.

What follows a pattern's earliest match is its suffix, and all suffixes are its projected database.
An item that is frequent there makes a longer pattern: as a new event, or within the last event.
"""

from collections import Counter
from collections.abc import Iterator

from orangish.teach.steps import Item, Itemset, Pattern, Projection

Events = list[Itemset]  # the items of each are in order


def prefixspan(sequences: list[Events], items: list[Item], min_count: int) -> Iterator[Projection]:
    def grow(prefix: Pattern, ends: dict[int, int]) -> Iterator[Projection]:
        """`ends` has, for each sequence that holds the prefix, the event where its match ends."""
        found = {number: extensions(prefix, sequences[number], end) for number, end in ends.items()}
        counts = Counter(pattern for own in found.values() for pattern in own)
        in_order = sorted(counts, key=lambda each: (-len(each), items.index(each[-1][-1])))
        frequent = {
            pattern: counts[pattern] for pattern in in_order if counts[pattern] >= min_count
        }
        yield Projection(
            prefix=prefix,
            suffixes={n + 1: suffix(prefix, sequences[n], end) for n, end in ends.items()},
            counted={pattern: counts[pattern] for pattern in in_order},
            frequent=frequent,
        )
        for pattern in frequent:
            yield from grow(
                pattern, {n: own[pattern] for n, own in found.items() if pattern in own}
            )

    return grow((), dict.fromkeys(range(len(sequences)), -1))


def extensions(prefix: Pattern, events: Events, end: int) -> dict[Pattern, int]:
    """Each pattern with one more item that a sequence holds, and where its earliest match ends."""
    found: dict[Pattern, int] = {}
    for place in range(max(end, 0), len(events)):
        if place > end:
            for item in events[place]:
                found.setdefault((*prefix, (item,)), place)
        if prefix and set(prefix[-1]) <= set(events[place]):
            for item in after(prefix[-1][-1], events[place]):
                found.setdefault((*prefix[:-1], (*prefix[-1], item)), place)
    return found


def suffix(prefix: Pattern, events: Events, end: int) -> tuple[Itemset, Events]:
    """The rest of the event in which the match ends, and the events after it."""
    return after(prefix[-1][-1], events[end]) if prefix else (), events[end + 1 :]


def after(item: Item, event: Itemset) -> Itemset:
    return event[event.index(item) + 1 :]
