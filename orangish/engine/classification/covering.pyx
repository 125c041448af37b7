"""Counting and covering on bitsets of rows.

`bits` has a bitset for each condition. A body is a row of conditions, and holds the rows that meet
them all. The rows of class `c` fill the words from `starts[c]` to `starts[c + 1]`.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t

from orangish.engine.control cimport Control
from orangish.engine.native cimport count_both, lowest_bit


cdef inline void narrow(
    uint64_t *rows, const uint64_t *start, const uint64_t[:, ::1] bits, const int32_t *body,
    int64_t size, int64_t first, int64_t end,
) noexcept nogil:
    """Set these words of `rows` to the rows of `start` that the body holds."""
    cdef int64_t place, word
    cdef const uint64_t *condition
    for word in range(first, end):
        rows[word] = start[word]
    for place in range(size):
        if body[place]:  # condition 0 holds every row
            condition = &bits[body[place], 0]
            for word in range(first, end):
                rows[word] &= condition[word]


cdef inline bint leads(
    const uint64_t *rows, const int64_t[::1] starts, const double[::1] weights, int64_t label,
    int64_t count,
) noexcept nogil:
    """Whether these rows weigh less in every other class than `count` rows of this one."""
    cdef int64_t other, first, own
    for other in range(starts.shape[0] - 1):
        first = starts[other]
        if other != label:
            own = count_both(rows + first, rows + first, starts[other + 1] - first)
            if own * weights[other] >= count * weights[label]:
                return False
    return True


def count_extensions(
    const uint64_t[:, ::1] bits, int64_t first, int64_t end, const int32_t[:, ::1] bodies,
    int64_t least, Control control,
):
    """For each body with each condition added: its rows in one class's words, and all its rows.

    Both are 0 where the first is below `least`.
    """
    cdef int64_t words = bits.shape[1], body, added, count
    counts = np.zeros((2, bodies.shape[0], bits.shape[0]), np.int64)
    cdef int64_t[:, ::1] right = counts[0], covered = counts[1]
    cdef uint64_t[::1] held = np.empty(words, np.uint64)
    cdef uint64_t *rows = &held[0]
    cdef const uint64_t *condition
    with nogil:
        for body in range(bodies.shape[0]):
            if control.should_stop():
                break
            narrow(rows, &bits[0, 0], bits, &bodies[body, 0], bodies.shape[1], 0, words)
            for added in range(bits.shape[0]):
                condition = &bits[added, 0]
                count = count_both(rows + first, condition + first, end - first)
                if count >= least:
                    right[body, added] = count
                    covered[body, added] = (
                        count_both(rows, condition, first)
                        + count
                        + count_both(rows + end, condition + end, words - end)
                    )
    return counts


def cover(
    const uint64_t[:, ::1] bits, const int64_t[::1] starts, const int32_t[:, ::1] bodies,
    const int64_t[::1] classes, const int64_t[::1] least, int32_t depth,
    const double[::1] weights, Control control,
):
    """Go down the rules, and keep each that is right about `least` or more open rows.

    Given the classes' `weights`, its class must also lead among those rows.
    A row is open until `depth` kept rules hold it. Gives -1 for a rule that is dropped; for one
    that is kept, the fewest earlier rules that hold any of the open rows it is right about.
    """
    cdef int64_t words = bits.shape[1], size = bodies.shape[1], rule, first, end, word, row, right
    cdef uint64_t rest
    cdef bint must_lead = weights is not None
    result = np.full(bodies.shape[0], -1, np.int32)
    cdef int32_t[::1] layers = result
    cdef int32_t[::1] times = np.zeros(64 * words, np.int32)
    cdef uint64_t[::1] still_open = np.array(bits[0]), held = np.empty(words, np.uint64)
    cdef uint64_t *rows = &held[0]
    with nogil:
        for rule in range(bodies.shape[0]):
            if control.should_stop():
                break
            first, end = starts[classes[rule]], starts[classes[rule] + 1]
            narrow(rows, &still_open[0], bits, &bodies[rule, 0], size, first, end)
            right = count_both(rows + first, rows + first, end - first)
            if right < least[classes[rule]]:
                continue
            narrow(rows, &still_open[0], bits, &bodies[rule, 0], size, 0, first)
            narrow(rows, &still_open[0], bits, &bodies[rule, 0], size, end, words)
            if must_lead and not leads(rows, starts, weights, classes[rule], right):
                continue
            layers[rule] = depth
            for word in range(words):
                rest = rows[word]
                while rest:
                    row = 64 * word + lowest_bit(rest)
                    rest &= rest - 1
                    if first <= word < end:
                        layers[rule] = min(layers[rule], times[row])
                    times[row] += 1
                    if times[row] == depth:
                        still_open[word] ^= <uint64_t> 1 << (row & 63)
    return result


def count_reached(
    const uint64_t[:, ::1] bits, const int64_t[::1] starts, const int32_t[:, ::1] bodies,
    Control control,
):
    """For each body, the rows that it holds and no earlier body does, by class."""
    cdef int64_t words = bits.shape[1], body, label, word
    result = np.zeros((bodies.shape[0], starts.shape[0] - 1), np.int64)
    cdef int64_t[:, ::1] counts = result
    cdef uint64_t[::1] still_open = np.array(bits[0]), held = np.empty(words, np.uint64)
    cdef uint64_t *rows = &held[0]
    with nogil:
        for body in range(bodies.shape[0]):
            if control.should_stop():
                break
            narrow(rows, &still_open[0], bits, &bodies[body, 0], bodies.shape[1], 0, words)
            for label in range(counts.shape[1]):
                word = starts[label]
                counts[body, label] = count_both(rows + word, rows + word, starts[label + 1] - word)
            for word in range(words):
                still_open[word] ^= rows[word]
    return result


def needed(
    const uint64_t[:, ::1] bits, const int64_t[::1] starts, const int32_t[:, ::1] bodies,
    const int64_t[::1] classes, int64_t default, const double[::1] weights, Control control,
):
    """From the last rule of a list up: does it beat the rest of the list on the rows reaching it?

    The rest is the later rules that do so, and then the default class.
    """
    cdef int64_t words = bits.shape[1], size = bodies.shape[1], rule, first, end, word
    result = np.zeros(bodies.shape[0], np.uint8)
    cdef unsigned char[::1] is_needed = result
    cdef uint64_t[:, ::1] reaching = np.empty((bodies.shape[0], words), np.uint64)
    cdef uint64_t[::1] held = np.array(bits[0]), rest_is_right = np.zeros(words, np.uint64)
    cdef uint64_t *rows
    cdef int64_t label
    cdef double gain
    with nogil:
        for rule in range(bodies.shape[0]):
            narrow(&reaching[rule, 0], &held[0], bits, &bodies[rule, 0], size, 0, words)
            for word in range(words):
                held[word] ^= reaching[rule, word]
        for word in range(starts[default], starts[default + 1]):
            rest_is_right[word] = bits[0, word]
        for rule in reversed(range(bodies.shape[0])):
            if control.should_stop():
                break
            first, end = starts[classes[rule]], starts[classes[rule] + 1]
            rows = &reaching[rule, 0]
            gain = weights[classes[rule]] * count_both(rows + first, rows + first, end - first)
            for label in range(weights.shape[0]):
                word = starts[label]
                gain -= weights[label] * count_both(
                    rows + word, &rest_is_right[word], starts[label + 1] - word)
            is_needed[rule] = gain > 1e-9
            if is_needed[rule]:
                narrow(&held[0], &bits[0, 0], bits, &bodies[rule, 0], size, 0, words)
                for word in range(words):
                    if first <= word < end:
                        rest_is_right[word] |= held[word]
                    else:
                        rest_is_right[word] &= ~held[word]
    return result.view(bool)
