"""Paths to text."""

import contextlib
import gzip
import os
import re
import zlib
from collections.abc import Iterator
from io import BufferedIOBase, BufferedReader
from itertools import islice
from pathlib import Path
from typing import Any

import attrs

from orangish.common.wording import suggestion
from orangish.errors import FileAccessError, FormatError, InvalidValue, MissingFile, option
from orangish.formats import limits

_GZIP_MARK = b"\x1f\x8b"
_BLOCK_BYTES = 1 << 24
# Judging whether text looks like prose misreads or refuses lists of product names, so that is off.
_FIRST_THAT_DECODES: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "cp1252"],
    "preemptive_behaviour": False,
    "steps": 1,
    "chunk_size": 1,
    "threshold": 10.0,
}
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")


def first_lines(text: str, count: int) -> list[str]:
    """Lines that end in LF, CRLF or CR, without their ends."""
    return [match[1] for match in islice(_LINE.finditer(text), count)]


def without_code_fence(text: str) -> str:
    """A table that was copied from Markdown, without the fence around it."""
    return re.sub(r"(?<![^\r\n])```\w*", "", text) if text.startswith("```") else text


@attrs.frozen
class File:
    """A path, with the options for reading it as text."""

    name: str = attrs.field(converter=os.fsdecode)
    encoding: str | None = None
    sep: str | None = attrs.field(default=None)
    notes: list[str] = attrs.field(factory=list, init=False)  # what reading it assumed

    @sep.validator
    def _check_sep(self, _: object, sep: object) -> None:
        if sep is not None and not (
            isinstance(sep, str) and len(sep) == 1 and sep.isascii() and sep not in '"\r\n\0'
        ):
            raise InvalidValue(
                option("sep", sep) + " is not a separator. Give one character, such as ';'."
            )

    @property
    def suffix(self) -> str:
        """The format's suffix in lower case, without any `.gz`."""
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @contextlib.contextmanager
    def open(self) -> Iterator[BufferedReader]:
        try:
            stream = Path(self.name).expanduser().open("rb")
        except (FileNotFoundError, NotADirectoryError):
            raise MissingFile(f"There is no file {self.name!r}.{self._near_names()}") from None
        except (OSError, ValueError, RuntimeError) as error:
            raise FileAccessError(f"{self.name!r:.200} cannot be opened: {error}.") from None
        with stream:
            if not stream.peek(1):
                raise FormatError(f"{self.name} is empty: it has no bytes.")
            yield stream

    def _near_names(self) -> str:
        path = Path(self.name)
        try:
            return suggestion(path.name, os.listdir(path.parent))
        except OSError:
            return f" The folder {str(path.parent)!r} does not exist."

    def text(self) -> str:
        """The whole text, unpacked if it is gzipped."""
        from charset_normalizer import from_bytes

        content = self._content()
        if self.encoding is None:
            match = from_bytes(content, **_FIRST_THAT_DECODES).best()
            if match is None:
                raise FormatError(
                    f"{self.name} does not look like UTF-8, UTF-16 or Windows-1252. If it is text, "
                    "name its encoding, as in " + option("encoding", "cp1252") + "."
                )
            if match.encoding == "cp1252":
                self.notes.append(
                    "Read the text as Windows-1252, since it is not UTF-8. If letters look wrong, "
                    "name its encoding, as in " + option("encoding", "cp1251") + "."
                )
            return str(match)
        try:
            return content.decode(self.encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            raise FormatError(
                f"{self.name} is not in " + option("encoding", self.encoding) + f": {error}. "
                "Name another, or leave the option out."
            ) from None
        except (LookupError, TypeError):
            raise InvalidValue(
                option("encoding", self.encoding)
                + " is unknown. Give a name such as 'utf-8' or 'cp1250'."
            ) from None

    def _content(self) -> bytes:
        with self.open() as stream:
            size = os.fstat(stream.fileno()).st_size
            if size > limits.MAX_TEXT_BYTES:
                raise self._too_large(limits.MAX_TEXT_BYTES)
            if not stream.peek(2).startswith(_GZIP_MARK):
                return self._read_up_to(stream, limits.MAX_TEXT_BYTES)
            try:
                with gzip.open(stream) as unpacked:
                    return self._read_up_to(unpacked, limits.unpacked_limit(size))
            except (OSError, EOFError, zlib.error) as error:
                raise FormatError(
                    f"{self.name} is a damaged gzip file ({error}). Copy or pack it again."
                ) from None

    def _read_up_to(self, stream: BufferedIOBase, limit: int) -> bytes:
        blocks, size = [], 0
        while block := stream.read(_BLOCK_BYTES):
            size += len(block)
            if size > limit:
                raise self._too_large(limit)
            blocks.append(block)
        return b"".join(blocks)

    def _too_large(self, limit: int) -> FormatError:
        remedy = "Save it as Parquet" if limit == limits.MAX_TEXT_BYTES else "Unpack it first"
        return FormatError(
            f"{self.name} holds more text than the limit, {limit:,} bytes. {remedy}."
        )
