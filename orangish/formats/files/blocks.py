"""Text as blocks of whole lines, so that no more than a few are in memory at a time."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from orangish.errors import FormatError
from orangish.formats import limits
from orangish.formats.files.scanner import count_lines

# The first block is all that guessing needs. The others should stay in the processor's cache.
FIRST_BLOCK_BYTES = 1 << 18
BLOCK_BYTES = 1 << 21


class Block(NamedTuple):
    """Lines in UTF-8, of which the first is on `line`, counted from 1."""

    text: bytes
    line: int
    n_lines: int  # that end in it
    n_stored: int  # the bytes that it takes in its file, which may be packed
    is_last: bool


class Chunk(NamedTuple):
    """Bytes that may end anywhere, and how far their file has been read."""

    content: bytes
    position: int


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...
    def tell(self) -> int: ...


def chunks_of(stream: Readable, stored: Readable | None = None) -> Iterator[Chunk]:
    """What is left of a stream, which may be unpacking one that is `stored`."""
    size = FIRST_BLOCK_BYTES
    while content := stream.read(size):
        yield Chunk(content, (stored or stream).tell())
        size = BLOCK_BYTES


def blocks_in(text: bytes, name: str) -> Iterator[Block]:
    return blocks_of(chunks_of(io.BytesIO(text)), name)


def blocks_of(chunks: Iterator[Chunk], name: str) -> Iterator[Block]:
    """At least one block. The last is never just a short rest, so it has all the closing lines."""
    pieces: list[bytes | memoryview] = []  # of a line that has not ended yet
    line, taken, held = 1, 0, Chunk(b"", 0)
    for chunk in chunks:
        if len(chunk.content) < FIRST_BLOCK_BYTES // 4:
            if (following := next(chunks, None)) is None:
                held = Chunk(held.content + chunk.content, chunk.position)
                break
            chunk = Chunk(chunk.content + following.content, following.position)
        # A CR at the very end may be the first half of a CRLF.
        cut = held.content.rfind(b"\n") + 1 or held.content.rfind(b"\r", 0, -1) + 1
        if cut:
            text, pieces = b"".join([*pieces, memoryview(held.content)[:cut]]), []
            block = Block(text, line, count_lines(text), held.position - taken, False)
            line, taken = line + block.n_lines, held.position
            check_lines(name, line - 1)
            yield block
        pieces.append(held.content[cut:])
        if sum(map(len, pieces)) > limits.MAX_LINE_BYTES:
            raise FormatError(
                f"{name}, line {line} is longer than the limit, {limits.MAX_LINE_BYTES:,} bytes. "
                "Give each row a line of its own."
            )
        held = chunk
    text = b"".join([*pieces, held.content])
    block = Block(text, line, count_lines(text), held.position - taken, True)
    check_lines(name, line - 1 + block.n_lines)
    yield block


def check_lines(name: str, n_lines: int) -> None:
    if n_lines > limits.MAX_COUNT:
        raise FormatError(
            f"{name} has more lines than the limit, {limits.MAX_COUNT:,}. Read a part of it, or "
            "use Spark."
        )
