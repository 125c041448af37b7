"""Users' labels as text that stays text, and is drawn in a font that has its letters."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from orangish.errors import warn
from orangish.extras import require
from orangish.plot.canvas import matplotlib

_PLACEHOLDER_FONTS = ("Last Resort", "LastResort", ".LastResort", "Adobe Blank")


def text_style(texts: Iterable[str]) -> dict[str, Any]:
    """Properties under which Matplotlib draws these texts as they are, and not as formulas."""
    fonts = matplotlib("font_manager")
    usual = fonts.FontProperties()
    families = list(usual.get_family())
    letters = {letter for text in texts for letter in text if letter.isprintable()}
    missing = letters - _letters_in(fonts.findfont(usual), letters)
    for font in sorted(fonts.fontManager.ttflist, key=lambda font: (_rank(font), font.name)):
        if not missing:
            break
        if found := _letters_in(font.fname, missing):
            families.append(font.name)
            if font.name.startswith(_PLACEHOLDER_FONTS):
                break  # naming this font spares the user Matplotlib's warning for each letter
            missing -= found
    if missing:
        cache = require("matplotlib", "Drawing a picture").get_cachedir()
        warn(
            f"No font that Matplotlib knows has {''.join(sorted(missing)[:10])!r}, so some labels "
            "show as boxes. Install one that does, such as Noto Sans for that script, and delete "
            f"the font list in {cache}. "
            "plot.report uses the browser's fonts instead."
        )
    return {"fontfamily": families, "parse_math": False, "usetex": False}


def _rank(font: Any) -> tuple[bool, ...]:
    """Plain sans-serif fonts come first, and those that only draw placeholders last."""
    is_plain = font.style == "normal" and font.weight in (400, "normal")
    return font.name.startswith(_PLACEHOLDER_FONTS), not is_plain, "Sans" not in font.name


def _letters_in(path: str, letters: set[str]) -> set[str]:
    try:
        font = matplotlib("ft2font").FT2Font(path)
    except (OSError, RuntimeError):  # Matplotlib's list outlives fonts that were removed
        return set()
    return {letter for letter in letters if font.get_char_index(ord(letter))}
