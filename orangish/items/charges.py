"""Items that are no products, such as postage, which go with everything."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable

from orangish.common.wording import listed, shown
from orangish.errors import option

_CHARGE = re.compile(
    r"\b(postage|shipping|carriage|freight|surcharge|fees?|gratuity|bottle deposit|pfand|porto"
    r"|versand(kosten)?|frais de port|(delivery|service|bag) charge|(carrier|checkout) bags?)\b"
    r"|^(\w+ )?(delivery|deposit)$|^((plastic|paper|shopping|reusable) )?bags?$|^tips?$",
    re.IGNORECASE,
)


def is_charge(label: Hashable) -> bool:
    """Whether its name says that it is postage, a fee or a bag to carry things in."""
    return bool(_CHARGE.search(shown(label).strip()))


def notes_on_charges(labels: Iterable[Hashable]) -> list[str]:
    if not (charges := list(filter(is_charge, dict.fromkeys(labels)))):
        return []
    be, them = ("look", "them") if charges[1:] else ("looks", "it")
    return [
        f"{listed(charges)} {be} like a charge or a bag, and no product. To leave {them} out, give "
        + option("excluding", charges)
        + "."
    ]
