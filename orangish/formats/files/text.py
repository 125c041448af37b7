"""Paths and streams to text."""

from __future__ import annotations

import codecs
import io
import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import attrs

from orangish.engine.running import Runner
from orangish.errors import FormatError, InvalidValue, option, warn
from orangish.formats import limits
from orangish.formats.files.blocks import Block, Chunk, blocks_of
from orangish.formats.files.scanner import count_lines
from orangish.formats.files.stored import Stored

_EVIDENCE_BYTES = 1 << 14
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")
_FENCE = re.compile(rb"(?<![^\r\n])```\w*")  # around a table that was copied from Markdown
_SEPARATOR_HINT = re.compile(rb'"?sep=([\t;,|])"?[\t;,]*(?=[\r\n])', re.IGNORECASE)  # Excel's


def first_lines(text: str, count: int) -> list[str]:
    """Lines that end in LF, CRLF or CR, without their ends."""
    return [match[1] for match in islice(_LINE.finditer(text), count)]


def undecodable(name: str, line: int, error: UnicodeDecodeError, encoding: str) -> FormatError:
    return FormatError(
        f"{name}, line {line} is not {encoding} text ({error.reason}). If the file is text, name "
        "its right " + option("encoding") + "."
    )


@attrs.define
class Allowance:
    """The bytes of text that the files of one source may still hold in memory between them."""

    bytes_left: int = attrs.field(factory=lambda: limits.MAX_TEXT_BYTES)


@attrs.define(slots=False)
class File:
    """A path or a stream, with the options for reading it as text.

    If `encoding` was not given, it is set once a byte beyond ASCII has been read. A first line such
    as `sep=;` sets `sep`.
    """

    name: str = attrs.field(converter=os.fsdecode)
    encoding: str | None = None
    sep: str | None = attrs.field(default=None)
    skip: int = 0
    allowance: Allowance = attrs.field(factory=Allowance)
    stream: Any = None  # read in place of the path
    runner: Runner = attrs.field(factory=Runner)
    notes: list[str] = attrs.field(factory=list, init=False)  # what reading it assumed
    _text: str | None = attrs.field(default=None, init=False)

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

    @cached_property
    def stored(self) -> Stored:
        return Stored(self.name, self.stream)

    def open(self) -> io.BufferedReader:
        return self.stored.open()

    @cached_property
    def first_block(self) -> Block:
        return next(self._read_blocks())

    @cached_property
    def head(self) -> str:
        """The start of the text, for guessing."""
        return self.first_block.text.decode(errors="replace")

    def blocks(self) -> Iterator[Block]:
        """The text, unpacked if it is gzipped. The lines to `skip` are left empty."""
        yield self.first_block
        if not self.first_block.is_last:
            yield from islice(self._read_blocks(), 1, None)

    def text(self) -> str:
        """The whole text, for the formats that are not read block by block."""
        if self._text is None:
            self._check_size(self.stored.size)
            self._text = "".join(map(self._decoded, self.blocks()))
        return self._text

    def _decoded(self, block: Block) -> str:
        self.spend(len(block.text))
        try:
            return block.text.decode()
        except UnicodeDecodeError as error:
            line = block.line + count_lines(block.text[: error.start])
            raise undecodable(self.name, line, error, "utf-8") from None

    def _read_blocks(self) -> Iterator[Block]:
        is_fenced = False
        for block in blocks_of(self._in_utf8(self.stored.chunks()), self.name):
            text = block.text.removeprefix(codecs.BOM_UTF8) if block.line == 1 else block.text
            if (n_skipped := self.skip - block.line + 1) > 0:
                lines = text.splitlines(keepends=True)
                text = b"".join([b"\r\n" * min(n_skipped, block.n_lines), *lines[n_skipped:]])
            if is_fenced := is_fenced or (block.line == 1 and text.startswith(b"```")):
                text = _FENCE.sub(b"", text)
            if block.line == 1 and (hint := _SEPARATOR_HINT.match(text)):
                text, self.sep = text[hint.end() :], self.sep or hint[1].decode()
            yield block._replace(text=text)

    def _in_utf8(self, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        """UTF-8 itself passes unchecked. Its faults show when a cell's text is first decoded."""
        decoder, position = None, 0
        try:
            for number, (content, position) in enumerate(chunks):  # noqa: B007
                if self.encoding is None and not content.isascii():
                    self.encoding = self._guessed_encoding()
                if decoder is None and self.encoding is not None:
                    decoder = self._decoder(self.encoding)
                yield Chunk(decoder.decode(content).encode() if decoder else content, position)
            if decoder is not None and (rest := decoder.decode(b"", final=True)):
                yield Chunk(rest.encode(), position)
        except UnicodeDecodeError as error:
            line = 1 + error.object.count(b"\n", 0, error.start)
            line += sum(each.content.count(b"\n") for each in islice(self.stored.chunks(), number))
            raise undecodable(self.name, line, error, str(self.encoding)) from None
        except UnicodeError as error:  # such as UTF-16 with no byte order mark
            raise FormatError(
                f"{self.name} is not {self.encoding} text ({error}). Name its right "
                + option("encoding")
                + "."
            ) from None

    def _decoder(self, encoding: str) -> codecs.IncrementalDecoder | None:
        """None for UTF-8."""
        try:
            b"a".decode(encoding, "ignore")  # which refuses the codecs that are not for text
        except (LookupError, TypeError, UnicodeError):
            raise InvalidValue(
                option("encoding", encoding)
                + " is unknown. Give a name such as 'utf-8' or 'cp1250'."
            ) from None
        codec = codecs.lookup(encoding)
        return None if codec.name.startswith("utf-8") else codec.incrementaldecoder()

    def _guessed_encoding(self) -> str:
        import chardet  # only text beyond ASCII needs it

        evidence, era = _lines_beyond_ascii(self._stored_blocks()), chardet.EncodingEra.MODERN_WEB
        detect = partial(chardet.detect, encoding_era=era, prefer_superset=True)
        found = detect(evidence)
        if not (found["encoding"] or "utf").lower().startswith("utf"):
            # Tills write capitals, which chardet does not know. Most code pages pair them with
            # small letters as Latin-1 does.
            small = detect(evidence.decode("latin-1").lower().encode("latin-1"))
            if "\ufffd" not in evidence.decode(small["encoding"] or "ascii", "replace"):
                found = max(found, small, key=itemgetter("confidence"))
        guess = (found["encoding"] or "utf-8").lower().removesuffix("-sig")
        if not guess.startswith("utf"):
            self.notes.append(
                f"Read {self.name} as {guess}, which is a guess, since it is not UTF-8. If letters "
                "look wrong, name its " + option("encoding") + "."
            )
            warn(self.notes[-1])
        return codecs.lookup(guess).name

    def _stored_blocks(self) -> Iterator[bytes]:
        return (block.text for block in blocks_of(self.stored.chunks(), self.name))

    def spend(self, n_bytes: int) -> None:
        """Count so much text against the allowance."""
        self._check_size(n_bytes)
        self.allowance.bytes_left -= n_bytes

    def _check_size(self, n_bytes: int) -> None:
        if n_bytes > self.allowance.bytes_left:
            raise FormatError(
                f"{self.name}, with any files before it, holds more text than this format's limit, "
                f"{limits.MAX_TEXT_BYTES:,} bytes. Save it as CSV or Parquet."
            )


def _lines_beyond_ascii(blocks: Iterable[bytes]) -> bytes:
    """The first different lines that have any other byte. The rest say nothing of an encoding."""
    found: list[bytes] = []
    size = 0
    for content in blocks:
        start = len(content) if content.isascii() else 0
        while start < len(content) and size < _EVIDENCE_BYTES:
            end = content.find(b"\n", start + _EVIDENCE_BYTES) + 1 or len(content)
            piece, start = content[start:end], end
            if not piece.isascii():
                found += [line for line in dict.fromkeys(piece.splitlines()) if not line.isascii()]
                size = sum(map(len, found))
        if size >= _EVIDENCE_BYTES:
            break
    return b"".join(line + b"\n" for line in dict.fromkeys(found))
