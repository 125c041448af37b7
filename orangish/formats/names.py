"""What the names of columns say about their roles."""

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from orangish.formats.columns import is_unnamed, loose

# The columns of shops' exports, by role. An export is recognised by its basket and item columns.
EXPORTS: dict[str, dict[str, Any]] = {
    "Shopify orders": {
        "basket": "Name",
        "item": "Lineitem name",
        "quantity": "Lineitem quantity",
        "price": "Lineitem price",
        "discount": "Lineitem discount",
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


# For each role, the names that say so plainly, without case or punctuation, the clearest first.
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
}

# What any other name hints at, by the first pattern that its words fit. A hint only chooses among
# the columns that the data allows. "other" is for what can pass for a role, as a cost does for a
# price. Where values show nothing, as for a place or a discount, other languages' words are here.
_ID = r"( ?(id|no|nr|num|number|code|key|ref|reference|name|uuid))*$"
_HINTS = {
    "void": r"^(is |was )?(line |item |order )?(is )?(void(ed)?|cancell?ed|refunded|storn(o|iert))"
    r"( at| on| date| flag)?$",
    "status": r"status$",
    "currency": r"currency( code)?$",
    "discount": r"^(?!.*(after|before|with|code|name|type|reason|price| id$))"
    r".*(discounts?\b|\bdisc$|rabat|descuento|desconto|remise|sconto|korting|скидк)",
    "other": r"^(?!.*\b(in|ex)(cl?\w*)? |.*\b(after|before|with|without) )(.* )?"
    r"((unit|total)?costs?|cogs|cost[eo]|custo|profit|margin|tax(es)?|vat|ship(ping|ped)?|shipdate"
    r"|freight|fees?|tips?|weight|refund(ed)?|return(ed)?|due|delivery|birth|dob|age|rating|score"
    r"|size|year|month|week|weekday|hour|zip|zipcode|postal|postcode|phone|cashier|employee|staff"
    r"|salesperson|seller|supplier|vendor|in stock|on hand)\b",
    "time": r"(date|datetime|timestamp|datum)( |$)|\b(time|dt|ts|day)$|^(created|ordered) (at|on)$"
    r"|^(date|fecha|data)\b",
    "quantity": r"quantit|qty|\b(units|pieces|pcs)( sold)?$",
    "price": r"price(?!.*(id|code|list|type)$)",
    "amount": r"(total|amount|revenue|turnover|\b(sales?|line|net|gross) ?(value|sales)"
    r"|\bsales)( \w+)?$",
    "item": r"(item|product|article|sku|stock ?code)s?( ?(description|title|desc|list))?" + _ID,
    "customer": r"(customer|\bcust|client|household|member|user|patient|buyer|visitor|shopper"
    r"|loyalty( card)?)( e ?mail)?" + _ID + "|^e ?mail$",
    "place": r"(store|branch|shop|outlet|location|country|filiale?|tienda|sucursal|loja|magasin"
    r"|negozio|sklep|магазин|门店|店舗)" + _ID,
    "basket": r"(basket|transaction|\btrans|\btxn|invoice|order|receipt|bill|cart|session|ticket"
    r"|check)" + _ID,
}
_HINT_PATTERNS = {role: re.compile(pattern) for role, pattern in _HINTS.items()}
_IN_BRACKETS = re.compile(r"[(\[].*?[)\]]")
_BETWEEN_WORDS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")

# Of several columns of money, what was paid is the best, and a price before discounts the worst.
NET, USUAL, OTHER, GROSS = range(4)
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


@lru_cache(maxsize=1024)
def _phrase(name: Hashable) -> str:
    """A name's words in any script, without a unit in brackets: `Price (EUR)` is `price`."""
    bare = _IN_BRACKETS.sub("", normalize("NFKC", str(name)))
    return " ".join(_BETWEEN_WORDS.sub(" ", bare).lower().split())


@lru_cache(maxsize=1024)
def hint_of(name: Hashable) -> str | None:
    """The role that a name speaks for, plainly or by one of its words."""
    phrase = _phrase(name)
    found = (role for role, pattern in _HINT_PATTERNS.items() if pattern.search(phrase))
    return role_of(phrase) or next(found, None)


def rank_of(role: str, name: Hashable) -> int:
    """The plainer a name says that its column has this role, the lower."""
    plain, squeezed = ROLE_NAMES[role], _squeezed(_phrase(name))
    return plain.index(squeezed) if squeezed in plain else len(plain)


def money_rank(name: Hashable) -> int:
    phrase = _phrase(name)
    if re.search(r"\b(net|final|paid|discounted|after)", phrase):
        return NET
    if re.search(r"\b(gross|list|original|regular|base|retail|before)", phrase):
        return GROSS
    is_usual = re.fullmatch(r"(unit|line|item|row)? ?(price|total|amount)|sales|revenue", phrase)
    return USUAL if is_usual else OTHER


def names_a_date(name: Hashable) -> bool:
    """Whether numbers under this name may be dates. Under `time` or `day` they may be any count."""
    return (
        hint_of(name) == "time"
        and _phrase(name) not in ("time", "day")
        and not _phrase(name).endswith((" time", " day"))
    )


def column_for(role: str, names: Sequence[Hashable]) -> int | None:
    """The column whose name most clearly says that it has this role."""
    exported = known_export(names).get(role)
    if isinstance(exported, int):
        return exported
    position = _positions(tuple(names))[1]
    return next((position[name] for name in ROLE_NAMES[role] if name in position), None)


@lru_cache(maxsize=2)  # several rules ask, and there may be thousands of names
def _positions(names: tuple[Hashable, ...]) -> tuple[dict[str, int], dict[str, int]]:
    """The first position of each name, without regard to case; and without punctuation too."""
    backwards = list(enumerate(names))[::-1]
    return {loose(name): i for i, name in backwards}, {_squeezed(name): i for i, name in backwards}


def known_export(names: Sequence[Hashable]) -> dict[str, Any]:
    """For one of `EXPORTS`, the position of each role's column, and any joiner; else nothing."""
    position = _positions(tuple(names))[0]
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
