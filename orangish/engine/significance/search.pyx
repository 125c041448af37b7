"""Depth-first branch and bound over the left sides of one length.

The test of a left side's last item comes almost free, and rules out most candidates. The few that
remain go to `RuleTest`.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free

from orangish.engine.control cimport Control
from orangish.engine.significance.thresholds cimport (
    ADJUSTED_LIFT, EXCESS, Thresholds, are_apart, best_score, is_wanted, may_be_left,
)
from orangish.engine.significance.dense cimport bitsets_pay, make_dense, project_dense
from orangish.engine.significance.projection cimport (
    Branch, Counter, Projection, SideItems, Tally, branch_of, list_by_row, project, release, tally,
)
from orangish.engine.significance.rule_test cimport RuleTest
from orangish.engine.significance.grouped_rows cimport GroupedRows
from orangish.engine.significance.sieve cimport Sieve, grid_pays
from orangish.engine.significance.tail cimport Bounds, Group, Strata, bounds

import numpy as np

# More than the rounding error in a sum of log factorials.
cdef double EVIDENCE_MARGIN = 1e-3
# With so many times the evidence that is needed, a rule seldom loses the vote, so that can wait.
cdef double SURE_TO_WIN = 10
cdef int64_t BATCH = 256


@cython.final
cdef class CounterSpace:
    """Owns the arrays of a `Counter`."""

    cdef Counter counter
    cdef tuple arrays

    def __init__(self, GroupedRows sample):
        cdef int64_t n_rows = sample.n_rows, n_items = len(sample.item_counts)
        cdef double[::1] row_evidence = np.empty(n_rows)
        cdef uint8_t[::1] tallies = np.zeros(n_items * sizeof(Tally), np.uint8)
        cdef int32_t[::1] seen = np.empty(n_items + 1, np.int32)
        cdef int64_t[::1] ranked = np.empty(n_items, np.int64)
        cdef double[::1] by_customer = np.zeros(sample.n_customers + 1)
        self.arrays = row_evidence, tallies, seen, ranked, by_customer
        self.counter = Counter(
            &row_evidence[0], <Tally *> &tallies[0], &seen[0], &ranked[0], &by_customer[0])


cdef SideItems whole_side(
    const int32_t[::1] items, const int64_t[::1] offsets, const int32_t[::1] entries
):
    return SideItems(
        len(items), <int32_t *> &items[0], NULL, NULL,
        <int64_t *> &offsets[0], <int32_t *> &entries[0], NULL)


cdef int descend(
    const Branch *branch, int64_t more_items, const Thresholds *thresholds, Counter *counter,
    Control control, Projection *child,
) except -1 nogil:
    """Make `child` ready for the search, and return whether there is anything to search."""
    if branch.parent.words:
        return project_dense(branch, more_items, thresholds, child)
    if not project(branch, more_items, thresholds, counter, control, child):
        return False
    if not thresholds.is_grouped and bitsets_pay(child, more_items):
        make_dense(child)
    else:
        list_by_row(&child.rights, child.n_rows)
        if more_items > 1:
            list_by_row(&child.lefts, child.n_rows)
    return True


@cython.final
cdef class Root:
    """What the threads share while they look for rules with `n_left` items on the left.

    `lefts` and `rights` are `sample.rows` with only the items that are allowed on that side.
    `meets` has for each item a bit for each requirement that it meets, and a rule needs `required`.
    """

    cdef GroupedRows sample
    cdef int64_t n_left
    cdef double log_critical
    cdef Thresholds thresholds
    cdef Projection projection
    cdef const int32_t[::1] columns
    cdef const double[::1] prices
    cdef const uint64_t[::1] meets
    cdef uint64_t required
    # The items that a left side can start with, numbered from the rarest.
    cdef readonly int64_t n_starts

    def __init__(
        self, GroupedRows sample, lefts, rights, Control control, *,
        n_left, log_critical, min_count, by, least_score, prices, columns, meets, required,
    ):
        cdef const int64_t[::1] item_counts = sample.item_counts
        cdef const double[::1] log_factorials = sample.log_factorials
        self.sample = sample
        self.n_left = n_left
        self.log_critical = log_critical
        self.prices, self.columns, self.meets, self.required = prices, columns, meets, required
        self.thresholds = Thresholds(
            sample.n_rows, &item_counts[0], &self.columns[0], min_count, by, least_score,
            &self.prices[0], prices.max(initial=0), -log_critical - EVIDENCE_MARGIN, sample.shift,
            sample.is_grouped, sample.n_levels < 2, &log_factorials[0])

        items = np.arange(len(item_counts), dtype=np.int32)
        cdef Projection whole = Projection(
            sample.n_rows, 0, &sample.sizes[0], NULL,
            whole_side(items, lefts.offsets, lefts.items),
            whole_side(items, rights.offsets, rights.items), NULL)
        if sample.n_customers:
            whole.customers = &sample.customers[0]
        cdef const int32_t[::1] rows = np.arange(sample.n_rows, dtype=np.int32)
        cdef Branch every_row = Branch(&whole, &rows[0], NULL, sample.n_rows, -1, -1)
        cdef CounterSpace space = CounterSpace(sample)
        with nogil:
            if descend(
                &every_row, self.n_left, &self.thresholds, &space.counter, control, &self.projection
            ):
                self.n_starts = self.projection.lefts.count - self.n_left + 1

    def __dealloc__(self):
        release(&self.projection)


@cython.final
cdef class ThreadSearch:
    """One thread's search.

    It passes significant rules to `keep` as lines of the left items, the right item, and the
    rows with the left side and with both; and their scores. `keep` returns the least score that is
    still wanted.
    """

    cdef Root root
    cdef Control control
    cdef object keep
    cdef Thresholds thresholds
    cdef RuleTest test
    cdef CounterSpace space
    cdef Sieve sieve
    cdef const Projection *on_grid  # the one whose grid the sieve has
    cdef int64_t n_left
    cdef Projection *projections
    cdef int32_t[::1] left
    cdef int32_t[:, ::1] found
    cdef double[::1] scores
    cdef int64_t n_found
    # Whether any left side of full length was worth counting.
    cdef readonly bint reached_full_length

    # The groups for the test of the left side's last item, and which one each row falls in.
    cdef int64_t[:, ::1] groups
    cdef int32_t[::1] group_of_size
    cdef uint8_t[::1] holds_last
    cdef uint8_t[::1] holds_right

    def __init__(self, Root root, Control control, keep):
        cdef GroupedRows sample = root.sample
        self.root = root
        self.control = control
        self.keep = keep
        self.thresholds = root.thresholds
        self.n_left = root.n_left
        self.test = RuleTest(sample, root.n_left)
        self.space = CounterSpace(sample)
        self.sieve = Sieve(len(sample.item_counts))
        self.left = np.empty(root.n_left, np.int32)
        self.found = np.empty((BATCH, root.n_left + 3), np.int32)
        self.scores = np.empty(BATCH)
        self.groups = np.empty((len(sample.segment_sizes) + 1, 3), np.int64)
        self.group_of_size = np.zeros(len(sample.segment_of_size), np.int32)
        self.holds_last, self.holds_right = np.zeros((2, sample.n_rows), np.uint8)
        self.projections = <Projection *> calloc(root.n_left, sizeof(Projection))
        if not self.projections:
            raise MemoryError
        if root.n_starts and root.n_left == 1:
            self._prepare_last_item(&root.projection)

    def __dealloc__(self):
        if self.projections:
            for depth in range(self.n_left):
                release(&self.projections[depth])
        free(self.projections)

    def explore(self, int64_t start, double least_score, int64_t steps):
        """Search the left sides that begin with this item, and report so many steps on the way."""
        self.thresholds.least_score = least_score
        with nogil:
            self._extend(&self.root.projection, start, 0, steps)
        if self.n_found:
            self._hand_over()

    cdef int _hand_over(self) except -1 with gil:
        self.thresholds.least_score = self.keep(
            np.array(self.found[: self.n_found]), np.array(self.scores[: self.n_found]))
        self.n_found = 0
        return 0

    cdef int _extend(
        self, const Projection *parent, int64_t position, int64_t depth, int64_t steps
    ) except -1 nogil:
        cdef Branch branch = branch_of(parent, position)
        cdef Projection *child = &self.projections[depth]
        cdef int64_t more_items = self.n_left - depth - 1, n_next, i, share
        self.left[depth] = branch.item
        if self.control.should_stop() or not may_be_left(&self.thresholds, branch.n_rows):
            pass
        elif more_items == 0:
            self.reached_full_length = True
            if parent.words:
                self._try_dense_rights(&branch)
            else:
                self._try_rights(&branch)
        elif descend(&branch, more_items, &self.thresholds, &self.space.counter, self.control, child):
            n_next = child.lefts.count - more_items + 1 if self._may_meet(child, depth) else 0
            if more_items == 1 and n_next:
                self._prepare_last_item(child)
            for i in range(n_next):
                share = steps // (n_next - i)
                self._extend(child, i, depth + 1, share)
                steps -= share
        if steps:
            self.control.step(steps)
        return 0

    cdef uint64_t _met_by(self, const int32_t *items, int64_t n) noexcept nogil:
        cdef uint64_t met = 0
        cdef int64_t i
        for i in range(n):
            met |= self.root.meets[items[i]]
        return met

    cdef bint _may_meet(self, const Projection *rows, int64_t depth) noexcept nogil:
        """Whether the items that are taken or left can still meet every requirement."""
        return not self.root.required or self.root.required == (
            self._met_by(&self.left[0], depth + 1)
            | self._met_by(rows.lefts.items, rows.lefts.count)
            | self._met_by(rows.rights.items, rows.rights.count))

    cdef int _prepare_last_item(self, const Projection *rows) except -1 nogil:
        self.on_grid = rows if not rows.words and grid_pays(rows) else NULL
        if rows.words:
            return self.sieve.lay_out_bitsets(rows)
        return self.sieve.lay_out_grid(rows) if self.on_grid else 0

    cdef inline bint _is_candidate(
        self, const Branch *branch, int32_t right, int64_t both
    ) noexcept nogil:
        return (
            is_wanted(&self.thresholds, branch.n_rows, right, both)
            and are_apart(&self.thresholds, branch.item, right)
            and (not self.root.required or self.root.required == (
                self._met_by(&self.left[0], self.n_left) | self.root.meets[right])))

    cdef int _try_rights(self, const Branch *branch) except -1 nogil:
        cdef Counter *counter = &self.space.counter
        cdef Strata strata = self._group_rows(branch)
        cdef int64_t i, right
        cdef Tally both
        if self.on_grid:
            for i in range(self.sieve.sift_grid(branch, &strata, &self.thresholds)):
                right = self.sieve.survivors[i]
                self._try_right(branch, right, self.sieve.both[right], &strata)
        else:
            for i in range(tally(branch, &branch.parent.rights, -1, counter)):
                right = counter.seen[i]
                both, counter.tallies[right] = counter.tallies[right], Tally(0, 0)
                if both.evidence >= self.thresholds.least_evidence:
                    self._try_right(branch, right, both.count, &strata)
        self._ungroup_rows(branch)
        return 0

    cdef inline int _try_right(
        self, const Branch *branch, int64_t right, int64_t both, Strata *strata
    ) except -1 nogil:
        cdef int32_t item = branch.parent.rights.items[right]
        if not self._is_candidate(branch, item, both):
            return 0
        strata.both = both
        self._group_right(branch.parent, right, strata)
        if (
            self.n_left == 1 and self.thresholds.needs_lift
            and self._score(branch, item, strata) < self.thresholds.least_score
        ):
            return 0  # the last item is the whole left side, and its groups alone give the score
        cdef Bounds known = bounds(strata)
        if known.low <= self.root.log_critical and (
            known.high < SURE_TO_WIN * self.root.log_critical or self._wins_vote(branch, right, strata)
        ):
            self._judge(branch, item)
        return 0

    cdef int _try_dense_rights(self, const Branch *branch) except -1 nogil:
        cdef const SideItems *rights = &branch.parent.rights
        cdef Group group = Group(branch.parent.n_rows, branch.n_rows, 0)
        cdef Strata strata = Strata(&group, 1, 0)
        cdef int64_t i, right
        for i in range(self.sieve.sift_bitsets(branch, &self.thresholds)):
            right = self.sieve.survivors[i]
            group.right = rights.list_starts[right + 1] - rights.list_starts[right]
            strata.both = self.sieve.both[right]
            if (
                self._is_candidate(branch, rights.items[right], strata.both)
                and bounds(&strata).low <= self.root.log_critical
            ):
                self._judge(branch, rights.items[right])
        return 0

    cdef bint _wins_vote(self, const Branch *branch, int64_t right, const Strata *strata) noexcept nogil:
        """The customers' vote on the last item, which is far quicker here than in `RuleTest`."""
        cdef const Projection *rows = branch.parent
        cdef const int64_t *starts = rows.rights.list_starts + right
        cdef double critical = self.root.log_critical + EVIDENCE_MARGIN
        cdef const Group *group
        cdef int64_t i, row
        if not rows.customers:
            return True
        for i in range(starts[0], starts[1]):
            self.holds_right[rows.rights.row_lists[i]] = 1
        for i in range(branch.n_rows):
            row = branch.rows[i]
            group = strata.groups + self.group_of_size[rows.sizes[row] - self.thresholds.shift] - 1
            self.test.vote.add_row(
                rows.customers[row], self.holds_right[row], <double> group.right / group.rows)
        for i in range(starts[0], starts[1]):
            self.holds_right[rows.rights.row_lists[i]] = 0
        return self.test.vote.log_p(critical) <= critical

    cdef double _score(self, const Branch *branch, int32_t right, const Strata *whole) noexcept nogil:
        if self.thresholds.by == EXCESS:
            return (whole.both - self.test.expected(whole)) * self.thresholds.prices[right]
        if self.thresholds.by == ADJUSTED_LIFT:
            return whole.both / self.test.expected(whole)
        return self.thresholds.prices[right] * best_score(
            &self.thresholds, branch.n_rows, self.thresholds.item_counts[right], whole.both)

    cdef int _judge(self, const Branch *branch, int32_t right) except -1 nogil:
        """Record the rule if it is significant and good enough."""
        if self.control.should_stop():
            return 0
        cdef Strata whole = self.test.load(&self.left[0], self.n_left, right)
        cdef double score = self._score(branch, right, &whole)
        if score >= self.thresholds.least_score and self.test.passes(whole, self.root.log_critical):
            self._record(right, branch.n_rows, whole.both, score)
        return 0

    cdef Strata _group_rows(self, const Branch *branch) noexcept nogil:
        """Set up the test of the last left item, and bound the evidence of each of its rows.

        The tail is at least the chance that the item falls on the very rows that hold both
        sides. For the j-th row of a group, that chance is at least (left - j) / (rows - j).
        """
        cdef const int32_t *sizes = branch.parent.sizes
        cdef const double *f = self.thresholds.log_factorials
        cdef double *evidence = self.space.counter.row_evidence
        # Group 0 takes the rows of sizes that tell nothing, as none of them holds the item.
        cdef Strata strata = Strata(<Group *> &self.groups[1, 0], 0, 0)
        cdef int64_t first = 0, end, n_rows, n_left = 0, size = -1, j
        while first < branch.n_rows:
            end = first
            while end < branch.n_rows and sizes[branch.rows[end]] == sizes[branch.rows[first]]:
                end += 1
            # Rows with the item join the rows without it that are one item smaller.
            n_rows = -n_left * self.thresholds.shift if sizes[branch.rows[first]] == size + 1 else 0
            size, n_left = sizes[branch.rows[first]], end - first
            n_rows += branch.parent.rows_of_size[size - self.thresholds.shift]
            n_rows += n_left * self.thresholds.shift
            strata.groups[strata.count] = Group(n_rows, n_left, 0)
            strata.count += 1
            self.group_of_size[size - self.thresholds.shift] = <int32_t> strata.count
            for j in range(n_left):
                self.holds_last[branch.rows[first + j]] = <uint8_t> self.thresholds.shift
                evidence[first + j] = (
                    (f[n_rows - j] - f[n_rows - j - 1]) - (f[n_left - j] - f[n_left - j - 1]))
            first = end
        return strata

    cdef void _ungroup_rows(self, const Branch *branch) noexcept nogil:
        cdef int64_t i
        for i in range(branch.n_rows):
            self.holds_last[branch.rows[i]] = 0
            self.group_of_size[branch.parent.sizes[branch.rows[i]] - self.thresholds.shift] = 0

    cdef void _group_right(
        self, const Projection *rows, int64_t right, Strata *strata
    ) noexcept nogil:
        cdef const int64_t *starts = rows.rights.list_starts + right
        cdef const int32_t *group_of_size = &self.group_of_size[0]
        cdef const uint8_t *holds_last = &self.holds_last[0]
        cdef Group *groups = strata.groups - 1
        cdef int64_t i, row
        if self.thresholds.is_grouped:
            for i in range(strata.count + 1):
                groups[i].right = 0
            for i in range(starts[0], starts[1]):
                row = rows.rights.row_lists[i]
                groups[group_of_size[rows.sizes[row] - holds_last[row]]].right += 1
        else:
            groups[1].right = starts[1] - starts[0]

    cdef int _record(
        self, int32_t right, int64_t with_left, int64_t with_both, double score
    ) except -1 nogil:
        cdef int32_t *line = &self.found[self.n_found, 0]
        cdef int64_t i
        for i in range(self.n_left):
            line[i] = self.left[i]
        line[self.n_left] = right
        line[self.n_left + 1] = <int32_t> with_left
        line[self.n_left + 2] = <int32_t> with_both
        self.scores[self.n_found] = score
        self.n_found += 1
        if self.n_found == BATCH:
            self._hand_over()
        return 0
