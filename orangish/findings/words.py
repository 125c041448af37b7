"""Which items some typed words name. `page/words.js` does the same in the report."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Hashable, Iterable

from orangish.common.wording import shown

# English singulars and plurals: a word with the first ending also stands for one with the second.
ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("y", "ies"), ("ves", "fe?"), ("fe?", "ves"))


def named_by(text: str, labels: Iterable[Hashable]) -> list[Hashable]:
    """The labels that hold all of these words, in any order, case and number, accents or not.

    Words that start a label's words come first, so that "tea" finds a teapot and no steak.
    """
    words, names = _folded(text).split(), {label: _folded(shown(label)) for label in labels}
    forms = [re.compile(rf"(?<!\w)(?:{_forms(word)})") for word in words]
    found = [label for label, name in names.items() if all(each.search(name) for each in forms)]
    return found or [label for label, name in names.items() if all(word in name for word in words)]


def _forms(word: str) -> str:
    stems = ((re.fullmatch(rf"(.{{2,}}?){old}", word), new) for old, new in ENDINGS)
    others = (rf"{re.escape(stem[1])}{new}(?!\w)" for stem, new in stems if stem)
    return "|".join([re.escape(word), *others])


def _folded(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
