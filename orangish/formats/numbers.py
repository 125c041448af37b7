"""Numbers as people write them: `1.5`, `1,5`, `1,234.5`, `1.234,5`, `$2.39`, `12%` and `(3)`."""

import re
from collections.abc import Iterable, Sequence
from unicodedata import normalize

import attrs
import numpy as np
from numpy.typing import NDArray

from orangish.formats.columns import MISSING_WORDS
from orangish.formats.spellings import plain_values

_SPACES = " '\u2019"
_MOST_DECIMALS = 15

NO_NUMBER = MISSING_WORDS | {"-", "--", "\u2013", "\u2014", "None", "none", "na", "NAN"}


def _notation(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands}{_SPACES}]\d{{3}})+"
    number = rf"(?=[{decimal}]?\d)({whole})?(?:[{decimal}](\d*))?(?:[eE]([-+]?\d{{1,3}}))?"
    sign = r"(?:[$€£¥] ?)?(?:([-\u2212])|(\()|\+)?(?:[$€£¥] ?)?"
    unit = r"(?: ?[$€£¥%])?"
    return re.compile(rf"{sign}{number}{unit}(?(2)\))(-)?", re.ASCII)


_NOTATIONS = {".": _notation(".", ","), ",": _notation(",", ".")}


@attrs.frozen(eq=False)
class Numbers:
    """Texts read as numbers, with NaN for those that are none."""

    values: NDArray[np.float64]
    decimals: int
    doubtful: str | None = None  # a text such as "1,234", if nothing shows what its comma means


def _match(text: str, decimal: str) -> re.Match[str] | None:
    # NFKC gives full-width digits and no-break spaces their plain forms.
    return _NOTATIONS[decimal].fullmatch(text if text.isascii() else normalize("NFKC", text))


def is_number(text: str) -> bool:
    return bool(_match(text, ".") or _match(text, ","))


def decimal_mark(texts: Iterable[str], sep: str) -> str | None:
    """The mark that a file's numbers show, or else its separator suggests."""
    numbers = [text for text in texts if ("," in text or "." in text) and is_number(text)]
    fitting = [mark for mark in _NOTATIONS if all(_match(text, mark) for text in numbers)]
    if len(fitting) == 1:
        return fitting[0]
    if sep == ";" and fitting and any("," in text for text in numbers):
        return ","
    return "." if sep == "," else None


def parse_numbers(texts: Sequence[str], decimal: str | None = None) -> Numbers:
    """Read a column's texts in the notation that fits most of them, `decimal` winning a tie."""
    point = _parse(texts, ".")
    with_comma = next((text for text in texts if "," in text), None)
    if with_comma is None and decimal != ",":
        return point
    comma = _parse(texts, ",")
    lead = int(np.isnan(comma.values).sum() - np.isnan(point.values).sum())
    if lead:
        return point if lead > 0 else comma
    if decimal is None:
        return attrs.evolve(point, doubtful=with_comma)
    return comma if decimal == "," else point


def _parse(texts: Sequence[str], decimal: str) -> Numbers:
    values, decimals = plain_values(texts, decimal)
    for index in np.flatnonzero(np.isnan(values)).tolist():
        text = texts[index]
        if match := _match(text, decimal):
            minus, bracket, whole, fraction, exponent, late_minus = match.groups("")
            digits = whole if whole.isdigit() else "".join(filter(str.isdigit, whole))
            number = float(f"0{digits}.{fraction}e{exponent or 0}")
            values[index] = -number if minus or bracket or late_minus else number
            decimals = max(decimals, len(fraction) - int(exponent or 0))
        elif text.lower() in ("inf", "-inf", "infinity", "-infinity"):
            values[index] = float(text)
    return Numbers(values, min(decimals, _MOST_DECIMALS))
