"""What the names of columns say about their roles."""

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any

from orangish.formats.columns import is_unnamed, loose

# The columns of shops' exports, by role. An export is recognised by its basket and item columns.
EXPORTS: dict[str, dict[str, Any]] = {
    "Shopify orders": {
        "basket": "Name",
        "item": "Lineitem name",
        "quantity": "Lineitem quantity",
        "price": "Lineitem price",
        "customer": "Email",
        "time": "Created at",
    },
    "WooCommerce analytics": {
        "basket": "Order #",
        "item": "Product(s)",
        "joiner": ",",
        "customer": "Customer",
        "time": "Date",
    },
    "WooCommerce order lines": {
        "basket": "Order Number",
        "item": "Item Name",
        "quantity": "Quantity (- Refund)",
        "price": "Item Cost",
        "customer": "Email (Billing)",
        "time": "Order Date",
    },
    "Square item details": {
        "basket": "Transaction ID",
        "item": "Item",
        "quantity": "Qty",
        "amount": "Net Sales",
        "customer": "Customer ID",
    },
}


def _joined(stems: str, endings: str) -> list[str]:
    """Each stem with each ending, where "-" is none. Earlier endings are the better evidence."""
    return [stem + end.strip("-") for end in endings.split() for stem in stems.split()]


# For each role, the names that say so, without case or punctuation, the clearest first.
ROLE_NAMES = {
    "basket": [
        *_joined("basket transaction invoice order receipt bill cart session", "id no - number nr"),
        *["tid", "transactions"],
    ],
    "item": [
        *_joined("item product article", "- name description title s list"),
        *["description", "goods"],
        *_joined("item product article", "id code no number"),
        *["sku", "stockcode"],
    ],
    "quantity": ["quantity", "qty"],
    "customer": _joined(
        "customer client household member user patient", "id no number nr code key - name email"
    ),
    "place": _joined("store branch shop outlet location country", "id no number nr code - name"),
    "time": [
        *["timestamp", "datetime"],
        *_joined(
            "invoice order transaction purchase sale receipt visit", "timestamp datetime date"
        ),
        *["date", "createdat"],
    ],
    "price": ["unitprice", "price", "priceeach", "priceperunit", "itemprice", "productprice"],
    "amount": ["linetotal", "lineamount", "salesvalue", "netsales", "salesamount", "revenue"],
}
_ROLE_OF = {name: role for role, names in ROLE_NAMES.items() for name in names}
_CODE_WORDS = frozenset(
    "id code no nr number key sku zip zipcode postcode store shop branch region department aisle "  # noqa: SIM905
    "category".split()
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NUMBERED = re.compile(r"(\D*?)[ _]?(\d{1,6})")


@lru_cache(maxsize=1024)
def words(name: Hashable) -> list[str]:
    """The words of a name such as `InvoiceNo`, `ID_customer` or `item name`, in lower case."""
    return [word.lower() for word in _WORD.findall(str(name))]


def _squeezed(name: Hashable) -> str:
    """The name as `ROLE_NAMES` has it. `ID_customer` is `customerid`, and `item2` is none."""
    parts = words(name)
    if parts[:1] == ["id"]:
        parts = [*parts[1:], "id"]
    return "" if str(name)[-1:].isdigit() else "".join(parts)


def role_of(name: Hashable) -> str | None:
    return _ROLE_OF.get(_squeezed(name))


def column_for(role: str, names: Sequence[Hashable]) -> int | None:
    """The column whose name most clearly says that it has this role."""
    exported = known_export(names).get(role)
    if isinstance(exported, int):
        return exported
    squeezed = list(map(_squeezed, names))
    return next((squeezed.index(name) for name in ROLE_NAMES[role] if name in squeezed), None)


def known_export(names: Sequence[Hashable]) -> dict[str, Any]:
    """For one of `EXPORTS`, the position of each role's column, and any joiner; else nothing."""
    position = {loose(name): column for column, name in enumerate(names)}
    for export in EXPORTS.values():
        found = {
            role: position[loose(name)] for role, name in export.items() if loose(name) in position
        }
        if "basket" in found and "item" in found:
            return found | {"joiner": export.get("joiner")}
    return {}


def names_a_list(name: Hashable) -> bool:
    """Whether a column of this name may hold all the items of a basket."""
    return role_of(name) == "item" or _squeezed(name) in (
        "basket",
        "baskets",
        "transaction",
        "transactions",
    )


def names_remarks(name: Hashable) -> bool:
    return _squeezed(name).removesuffix("s") in ("remark", "note", "comment")


def may_identify(names: Sequence[Hashable], column: int) -> bool:
    """Whether a column identifies rows, provided that no value in it is repeated."""
    return "id" in words(names[column]) or (column == 0 and is_unnamed(names[0]))


def names_a_code(name: Hashable) -> bool:
    """Whether whole numbers under this name are codes, as for `store`, and not amounts."""
    parts = words(name)
    return bool(parts) and (parts[-1] in _CODE_WORDS or parts[0] == "id")


def stem_of(name: Hashable) -> str | None:
    """The "item" of `Item 2`, and "" for `2`. None if the name does not end in a number."""
    match = _NUMBERED.fullmatch(loose(name))
    return match[1] if match else None
