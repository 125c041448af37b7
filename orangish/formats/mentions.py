"""How messages name the way to read each layout, in Python and on the command line."""

from orangish.errors import option

AS_BASKETS = option("layout", "baskets", text="Table.from_baskets")
AS_LONG = option("layout", "long", text="Table.from_long")
AS_ONEHOT = option("layout", "onehot", text="Table.from_onehot")
AS_TABLE = option("layout", "table", text="Table")
