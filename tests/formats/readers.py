"""The readers as `Table` and its `from_*` methods call them, giving what was parsed."""

from orangish.errors import FormatError
from orangish.formats.reading import read_source


def read_baskets(source, **options):
    return read_source(source, "baskets", options, guarded=True)[0]


def read_long(source, basket, item, quantity=None, **options):
    roles = {"basket": basket, "item": item, "quantity": quantity}
    return read_source(source, "long", roles | options, guarded=True)[0]


def read_onehot(source, names=None, **options):
    return read_source(source, "onehot", {"names": names, **options}, guarded=True)[0]


def read_table(source, class_var=None, **options):
    return read_source(source, "table", {"class_var": class_var, **options}, guarded=True)[0]


def evident_layout(source, **options):
    """The layout that `read` finds, or None if it asks for one."""
    try:
        return read_source(source, None, options)[1].layout
    except FormatError as error:
        if "is not evident" not in str(error):
            raise
        return None
