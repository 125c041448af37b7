cpdef bint is_missing(value) except -1
