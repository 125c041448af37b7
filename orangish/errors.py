"""Errors, warnings and their messages. Each error is also the built-in a caller would catch."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self


class Mention(NamedTuple):
    """An option that a message names.

    Attributes
    ----------
    name : str or None
        The option's name in Python. None marks words that are of use only in Python.
    value : object
        The value that the message gives it, or None.
    text : str
        How the message reads at this place.
    """

    name: str | None
    value: object
    text: str


class Message(str):
    """Text that knows which options it names, so that the command line can show its own flags.

    Adding text keeps that knowledge, and an f-string loses it.

    Examples
    --------
    >>> message = "Set " + option("max_size", 2) + "."
    >>> message, message.worded(lambda mention: f"--{mention.name}")
    ('Set max_size=2.', 'Set --max_size.')
    """

    parts: tuple[str | Mention, ...]

    def __new__(cls, *pieces: str | Mention) -> Message:
        parts = tuple(part for piece in pieces for part in getattr(piece, "parts", [piece]))
        texts = (part if isinstance(part, str) else part.text for part in parts)
        message = super().__new__(cls, "".join(texts))
        message.parts = parts
        return message

    def __add__(self, other: str) -> Message:
        return Message(self, other)

    def __radd__(self, other: str) -> Message:
        return Message(other, self)

    def worded(self, word: Callable[[Mention], str]) -> str:
        """The message with `word(mention)` in place of each option."""
        return "".join(part if isinstance(part, str) else word(part) for part in self.parts)


def option(name: str, value: Any = None, *, text: str | None = None) -> Message:
    """The part of a message that names an option, as "max_size" or "max_size=2"."""
    if text is None and value is not None:
        text = f"{name}={value:,}" if type(value) is int else f"{name}={value!r:.200}"
    return Message(Mention(name, value, text or name))


def in_python(text: str) -> Message:
    """The part of a message that the command line leaves out."""
    return Message(Mention(None, None, text))


class OrangishError(Exception):
    """Base of every error that names a mistake and its remedy."""

    @property
    def suggestion(self) -> dict[str, Any]:
        """For a question about a source, the options of the call to `read` that it shows.

        It is empty if there is no good guess, and for other errors.
        """
        return dict(vars(self).get("_suggestion", {}))

    def suggesting(self, options: Mapping[str, Any]) -> Self:
        self._suggestion = dict(options)
        return self

    @property
    def message(self) -> Message:
        """The text of the error."""
        return Message(self.args[0] if self.args and isinstance(self.args[0], str) else str(self))

    @property
    def options(self) -> list[Mention]:
        """The options that the error names, in order."""
        return [part for part in self.message.parts if isinstance(part, Mention) and part.name]


class InvalidValue(OrangishError, ValueError):
    """An argument has a value that cannot be used."""


class InvalidType(OrangishError, TypeError):
    """An argument has the wrong type, or there is no such argument."""


class InvalidAttribute(OrangishError, AttributeError):
    """An attribute does not exist or cannot be set."""


class InvalidIndex(OrangishError, IndexError):
    """A position lies outside a sequence."""


class InvalidKey(OrangishError, KeyError):
    """A name or id is not in a domain."""

    __str__ = Exception.__str__  # KeyError would put the whole message in quotes


class FormatError(OrangishError, ValueError):
    """A file or frame is malformed, or has another layout than the one asked for."""


class MissingFile(OrangishError, FileNotFoundError):
    """A file or folder does not exist."""


class FileAccessError(OrangishError, OSError):
    """A file cannot be read or written."""


class MissingDependency(OrangishError, ImportError):
    """An optional dependency is not installed."""


class TooManyResults(OrangishError, ValueError):
    """A search would give more itemsets or rules than `result_limit`."""


class OutOfMemory(OrangishError, MemoryError):
    """The system would give no more memory."""


class OrangishWarning(UserWarning):
    """A result is valid, but perhaps not all that the caller expects."""


def warn(message: str, category: type[Warning] = OrangishWarning) -> None:
    """Warn at the user's own line, however deep in orangish the call is."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("orangish."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)
