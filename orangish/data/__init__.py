"""Tables, their domains and rows, and the items that rules are made of."""

from orangish.data.domain import Domain
from orangish.data.instance import Instance
from orangish.data.table import Table
from orangish.data.value import Value
from orangish.items.variables import (
    Binned,
    Continuous,
    Descriptor,
    Discrete,
    Fuzzy,
    String,
    new_meta_id,
)

__all__ = [
    "Binned",
    "Continuous",
    "Descriptor",
    "Discrete",
    "Domain",
    "Fuzzy",
    "Instance",
    "String",
    "Table",
    "Value",
    "new_meta_id",
]
