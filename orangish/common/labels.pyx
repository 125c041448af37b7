"""What counts as a missing label, and an order for labels of mixed types."""

from numbers import Real


cpdef bint is_missing(value) except -1:
    """Whether this is None, empty text, or one of the NaNs, which differ from themselves."""
    if isinstance(value, str):
        return not value
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA has no truth value
        return True


def label_order(label):
    """A sort key for labels of any mix of types. It does not depend on the hash seed."""
    if isinstance(label, str):
        return 1, label
    if isinstance(label, (int, Real)) and label == label:
        return 0, label
    if isinstance(label, tuple):
        return 2, [label_order(part) for part in label]
    if isinstance(label, frozenset):
        return 3, sorted([label_order(part) for part in label])
    return 4, repr(label)


def sorted_labels(labels):
    """The labels in their own order if they have one, and otherwise by `label_order`."""
    labels = list(labels)
    for label in labels:
        if isinstance(label, frozenset):  # `<` means "is a subset of", which is no total order
            return sorted(labels, key=label_order)
    try:
        return sorted(labels)
    except TypeError:
        return sorted(labels, key=label_order)
