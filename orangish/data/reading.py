"""`read`: any source to a table in one call."""

from __future__ import annotations

from typing import Unpack

from orangish.common.memory import within_memory
from orangish.data.loading import load
from orangish.data.table import Table
from orangish.engine.running import Runner
from orangish.errors import InvalidType
from orangish.formats.options import DataSource, ReadOptions
from orangish.formats.plan import Layout


@within_memory
def read(
    source: DataSource,
    layout: Layout | None = None,
    *,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Unpack[ReadOptions],
) -> Table:
    """Read baskets or a table, with the customers, times and money that it evidently has.

    Whatever is given is obeyed. The rest is guessed where it is evident, and otherwise the error
    shows the call to make, whose options are its `suggestion`. The table's `plan` prints as the
    call that needs no guess.

    A column is given by its name or by its position from 0, and False says that there is none.

    Parameters
    ----------
    source
        A file, folder, pattern such as ``"2024-*.csv"``, list of files, open file, frame, iterable
        of frames, list of baskets, or one-hot array. Parts are joined by their columns' names.
    layout : {"baskets", "long", "onehot", "table"}, optional
        One basket a line, one purchase a line, a column for each item, or attribute values.
    encoding, sep : str, optional
        A text file's encoding and separator.
    sheet : str or int, optional
        A workbook's sheet. By default the first that holds anything.
    skip : int, optional
        How many lines to pass over first.
    header : bool or 2, optional
        Whether the first line names the columns; 2 for a survey's two lines. Without one they are
        ``column1``, ``column2`` and so on. If this is given, no line is dropped as a title, units
        or a total.
    drop_lines : list of int, optional
        Further lines to leave out, counted from 1.
    basket, item : column or list of columns, optional
        What identifies a basket, and where its items are.
    joiner : str, optional
        What stands between the items in one cell.
    item_code, quantity, price, amount, discount, discount_rate : optional
        As for `Table.from_long`, and for that layout alone.
    status, customer, time, place, keep, dayfirst, as_dates : optional
        As for `Table.from_long`. A status is for purchase lines and for baskets.
    weight : column, optional
        The weights of baskets that have a line each.
    names : sequence, optional
        As for `Table.from_onehot`.
    class_var : column, optional
        As for `Table`.
    threads : int, optional
        The most threads to use. By default, one for each core.
    progress : bool, optional
        Whether a long read shows a bar. By default it does in a terminal or a notebook.

    Examples
    --------
    >>> import io
    >>> sales = read(io.StringIO("order,item,customer\\n1,tea,Ann\\n1,jam,Ann\\n2,tea,Bo"))
    >>> sales[0].basket(), sales.customers, sales.plan.layout
    (['tea', 'jam'], ['Ann', 'Bo'], 'long')
    """
    if isinstance(source, Table):
        raise InvalidType("This is a Table already. Mine it as it is.")
    return Table.from_store(
        *load(source, layout, options, runner=Runner.checked(threads, progress))
    )
