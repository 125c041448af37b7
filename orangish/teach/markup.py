"""Plain text as LaTeX and as Markdown, in which it stays the same text."""

from __future__ import annotations

import re

_IN_LATEX = {
    **{each: f"\\{each}" for each in "#$%&_{}"},
    **{each: f"{{{each}}}" for each in "[]*"},  # after a line break, these would be its options
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    " -> ": r" $\rightarrow$ ",
    "√": r"$\surd$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "Σ": r"$\Sigma$",
    "∞": r"$\infty$",
    "\N{MINUS SIGN}": "$-$",
    "₂": r"\textsubscript{2}",
}
_LATEX_SPECIALS = re.compile("|".join(map(re.escape, _IN_LATEX)))
_LIGATURES = re.compile(r"([-<>,'])(?=\1)")
_MARKDOWN_SPECIALS = re.compile(r"[\\`*_\[\]<|#&$~]|^[-+>]|(?<=^\d)[.)]")

LATEX_DOCUMENT = r"""\documentclass{article}
\usepackage{iftex}
\ifPDFTeX \usepackage[T1]{fontenc} \usepackage{lmodern} \else \usepackage{fontspec} \fi
\usepackage[margin=2cm]{geometry}
\usepackage{adjustbox, parskip, tikz}
\raggedbottom
\begin{document}

%s
\end{document}
"""


def latex(text: str) -> str:
    """
    >>> print(latex("{5% off} -> a_b"))
    \\{5\\% off\\} $\\rightarrow$ a\\_b
    """
    return _LIGATURES.sub(r"\1{}", _LATEX_SPECIALS.sub(lambda found: _IN_LATEX[found[0]], text))


def markdown(text: str) -> str:
    return _MARKDOWN_SPECIALS.sub(r"\\\g<0>", text)
