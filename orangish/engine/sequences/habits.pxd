from libc.math cimport log1p, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t

from orangish.engine.rates cimport Rates


cdef struct Votes:
    double differences
    double squares
    double variances
    double n_votes
    double n_for


cdef inline void add_vote(Votes *votes, double difference, double variance) noexcept nogil:
    cdef double weight = 1 / (1 + max(variance, 0)), negligible = 1e-6
    votes.differences += difference * sqrt(weight)
    votes.squares += difference * difference * weight
    votes.variances += 1 - weight
    votes.n_votes += variance > negligible or difference * difference > negligible
    votes.n_for += difference > negligible


cdef inline double z_of(const Votes *votes) noexcept nogil:
    cdef double tiny = 1e-9, by_model = votes.differences / sqrt(votes.variances + tiny), explained
    if by_model <= 0 or votes.n_votes < 2:
        return min(by_model, 0)
    explained = min(votes.differences**2 / (votes.n_votes * votes.squares), 1 - tiny)
    return min(by_model, sqrt(min(-(votes.n_votes - 1.5) * log1p(-explained), votes.n_for)))


cdef class Habits:
    cdef Rates rates
    cdef const int64_t[::1] starts, item_starts, sizes
    cdef const int32_t[::1] item_events, sequence_of
    # The buyers of the fitted item, and where each one's visits start in the arrays below, or -1.
    cdef int32_t[::1] buyers
    cdef int64_t n_buyers
    cdef int64_t[::1] place_of
    cdef int32_t[::1] events
    cdef uint8_t[::1] held
    cdef double[::1] odds

    cdef void fit_odds(self, int32_t item) noexcept nogil
