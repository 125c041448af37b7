"""Paths and streams to text."""

from __future__ import annotations

import contextlib
import io
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import attrs
import chardetng_py
import webencodings
from isal import igzip, isal_zlib

from orangish.common.wording import suggestion
from orangish.errors import FileAccessError, FormatError, InvalidValue, MissingFile, option, warn
from orangish.formats import limits

_GZIP_MARK = b"\x1f\x8b"
_BLOCK_BYTES = 1 << 26
_EVIDENCE_BYTES = 1 << 14  # the detector takes about 85 ms a megabyte
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")


def first_lines(text: str, count: int) -> list[str]:
    """Lines that end in LF, CRLF or CR, without their ends."""
    return [match[1] for match in islice(_LINE.finditer(text), count)]


def line_number(text: str) -> int:
    """The line, counted from 1, on which the text ends."""
    return 1 + text.count("\n") + text.count("\r") - text.count("\r\n")


def without_code_fence(text: str) -> str:
    """A table that was copied from Markdown, without the fence around it."""
    return re.sub(r"(?<![^\r\n])```\w*", "", text) if text.startswith("```") else text


@attrs.define
class Allowance:
    """The bytes of text that the files of one source may still hold between them."""

    bytes_left: int = attrs.field(factory=lambda: limits.MAX_TEXT_BYTES)


@attrs.define
class File:
    """A path or a stream's bytes, with the options for reading it as text.

    Reading it sets `encoding`, if that was not given.
    """

    name: str = attrs.field(converter=os.fsdecode)
    encoding: str | None = None
    sep: str | None = attrs.field(default=None)
    skip: int = 0
    allowance: Allowance = attrs.field(factory=Allowance)
    stream: Any = None  # binary; read in place of the path
    notes: list[str] = attrs.field(factory=list, init=False)  # what reading it assumed
    _text: str | None = attrs.field(default=None, init=False)
    _utf8: bytes | None = attrs.field(default=None, init=False)

    @sep.validator
    def _check_sep(self, _: object, sep: object) -> None:
        if sep is not None and not (
            isinstance(sep, str) and sep and set(sep).isdisjoint('"\r\n\0')
        ):
            raise InvalidValue(
                option("sep", sep) + " is not a separator. Give one such as ';' or '::'."
            )

    @property
    def suffix(self) -> str:
        """The format's suffix in lower case, without any `.gz`."""
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @contextlib.contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        if self.stream is None:
            stream = self._open_path()
        else:
            content = self._read_up_to(self.stream, self.allowance.bytes_left)
            stream = io.BufferedReader(io.BytesIO(content))
        with stream:
            if not stream.peek(1):
                raise FormatError(f"{self.name} is empty: it has no bytes.")
            yield stream

    def _open_path(self) -> Any:
        try:
            return Path(self.name).expanduser().open("rb")
        except (FileNotFoundError, NotADirectoryError):
            raise MissingFile(f"There is no file {self.name!r}.{self._near_names()}") from None
        except (OSError, ValueError, RuntimeError) as error:
            raise FileAccessError(f"{self.name!r:.200} cannot be opened: {error}.") from None

    def _near_names(self) -> str:
        path = Path(self.name)
        try:
            return suggestion(path.name, os.listdir(path.parent))
        except OSError:
            return f" The folder {str(path.parent)!r} does not exist."

    def text(self) -> str:
        """The whole text, unpacked if it is gzipped. The lines to `skip` are left empty."""
        if self._text is None:
            content = self._content()
            text = self._decoded(content)
            if self.encoding == "utf-8" and not self.skip and not content.startswith(BOM_UTF8):
                self._utf8 = content
            skipped = list(islice(_LINE.finditer(text), min(self.skip, len(text))))
            self._text = "\n" * len(skipped) + text[skipped[-1].end() :] if skipped else text
        return self._text

    def in_utf8(self, text: str) -> bytes:
        """The text for the scanner. If it is the file's own, that may need no encoding."""
        return self._utf8 if text is self._text and self._utf8 else text.encode()

    def _decoded(self, content: bytes) -> str:
        try:
            if self.encoding is not None:
                return content.decode(self.encoding).removeprefix("\ufeff")
            guess = chardetng_py.detect(_lines_beyond_ascii(content), allow_utf8=True)
            text, used = webencodings.decode(content, guess, "strict")
        except UnicodeDecodeError as error:
            line = 1 + content.count(b"\n", 0, error.start)
            raise FormatError(
                f"{self.name}, line {line} is not {self.encoding or guess} text ({error.reason}). "
                "If the file is text, name its right " + option("encoding") + "."
            ) from None
        except (LookupError, TypeError, UnicodeError):
            raise InvalidValue(
                option("encoding", self.encoding)
                + " is unknown. Give a name such as 'utf-8' or 'cp1250'."
            ) from None
        self.encoding = used.codec_info.name
        if not used.name.startswith("utf"):
            self.notes.append(
                f"Read {self.name} as {guess}, which is a guess, since it is not UTF-8. If letters "
                "look wrong, name its " + option("encoding") + "."
            )
            warn(self.notes[-1])
        return str(text)

    def _content(self) -> bytes:
        limit = self.allowance.bytes_left
        with self.open() as stream:
            size = stream.seek(0, io.SEEK_END) if stream.seekable() else limit
            if size > limit:
                raise self._too_large(limit)
            if stream.seekable():
                stream.seek(0)
            if stream.peek(2).startswith(_GZIP_MARK):
                content = self._unpacked(stream, min(limit, limits.unpacked_limit(size)))
            else:
                # In one block if the size is known, since joining several copies them all.
                content = self._read_up_to(stream, limit, size if stream.seekable() else 0)
        self.spend(len(content))
        return content

    def spend(self, n_bytes: int) -> None:
        """Count so much text against the allowance."""
        if n_bytes > self.allowance.bytes_left:
            raise self._too_large(self.allowance.bytes_left)
        self.allowance.bytes_left -= n_bytes

    def _unpacked(self, stream: io.BufferedReader, limit: int) -> bytes:
        try:
            with igzip.open(stream) as unpacked:
                return self._read_up_to(unpacked, limit)
        except (OSError, EOFError, isal_zlib.error) as error:
            raise FormatError(
                f"{self.name} is a damaged gzip file ({error}). Copy or pack it again."
            ) from None

    def _read_up_to(self, stream: Any, limit: int, expected: int = 0) -> bytes:
        blocks, size = [], 0
        while block := stream.read(max(_BLOCK_BYTES, expected - size)):
            size += len(block)
            if size > limit:
                raise self._too_large(limit)
            blocks.append(block.encode() if isinstance(block, str) else block)
        return b"".join(blocks)

    def _too_large(self, limit: int) -> FormatError:
        if limit < self.allowance.bytes_left:
            return FormatError(f"{self.name} unpacks to over {limit:,} bytes. Unpack it first.")
        others = " with the files before it" if limit < limits.MAX_TEXT_BYTES else ""
        return FormatError(
            f"{self.name}{others} holds more text than the limit, {limits.MAX_TEXT_BYTES:,} bytes. "
            "Save it as Parquet."
        )


def _lines_beyond_ascii(content: bytes) -> bytes:
    """The first different lines that have any other byte. The rest say nothing of an encoding."""
    found: list[bytes] = []
    start = size = 0
    while start < len(content) and size < _EVIDENCE_BYTES:
        end = content.find(b"\n", start + _EVIDENCE_BYTES) + 1 or len(content)
        block, start = content[start:end], end
        if not block.isascii():
            found += [line for line in dict.fromkeys(block.splitlines()) if not line.isascii()]
            size = sum(map(len, found))
    return b"\n".join(dict.fromkeys(found))
