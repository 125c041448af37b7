"""The bytes of a path or a stream, which can be read from their start any number of times."""

from __future__ import annotations

import io
import os
import tempfile
import weakref
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
from isal import igzip, isal_zlib

from orangish.common.wording import suggestion
from orangish.errors import FileAccessError, FormatError, MissingFile
from orangish.formats import limits
from orangish.formats.files.blocks import BLOCK_BYTES, Chunk, blocks_of, chunks_of

_GZIP_MARK = b"\x1f\x8b"
_MOST_BYTES_IN_MEMORY = 1 << 25


class EmptyFile(FormatError):
    """Among other files, such a one is skipped."""


@attrs.define(slots=False)
class Stored:
    """A pipe can be read only once, so it is copied: if it is long, to a file that has no name."""

    name: str
    stream: Any = None  # read in place of the path

    def open(self) -> io.BufferedReader:
        stream = (
            self._open_path() if self._shared is None else io.BufferedReader(_View(*self._shared))
        )
        if not stream.peek(1):
            stream.close()
            raise EmptyFile(f"{self.name} is empty: it has no bytes.")
        return stream

    @cached_property
    def size(self) -> int:
        with self.open() as stream:
            return stream.seek(0, io.SEEK_END)

    def chunks(self) -> Iterator[Chunk]:
        """The bytes, unpacked if they are gzipped."""
        with self.open() as stream:
            if not stream.peek(2).startswith(_GZIP_MARK):
                yield from chunks_of(stream)
                return
            n_unpacked, limit = 0, limits.unpacked_limit(self.size)
            try:
                with igzip.open(stream) as unpacked:
                    for chunk in chunks_of(unpacked, stream):
                        if (n_unpacked := n_unpacked + len(chunk.content)) > limit:
                            raise FormatError(
                                f"{self.name} unpacks to over {limit:,} bytes. Unpack it first."
                            )
                        yield chunk
            except (OSError, EOFError, isal_zlib.error) as error:
                raise FormatError(
                    f"{self.name} is a damaged gzip file ({error}). Copy or pack it again."
                ) from None

    @cached_property
    def _shared(self) -> tuple[Any, int] | None:
        """A stream that can seek, and where the bytes start in it. None for a file's path."""
        if self.stream is None:
            if os.path.isfile(os.path.expanduser(self.name)):
                return None
            with self._open_path() as pipe:
                return self._copy_of(pipe), 0
        is_file = isinstance(getattr(self.stream, "raw", None), io.FileIO)
        if (is_file or isinstance(self.stream, io.BytesIO)) and self.stream.seekable():
            return self.stream, self.stream.tell()
        return self._copy_of(self.stream), 0

    def _copy_of(self, stream: Any) -> Any:
        copy = tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, copy.close)

        def copied() -> Iterator[Chunk]:
            while content := stream.read(BLOCK_BYTES):
                content = content.encode() if isinstance(content, str) else content
                copy.write(content)
                yield Chunk(content, 0)

        try:
            for _ in blocks_of(copied(), self.name):  # which stops a stream that has no end
                pass
        except OSError as error:
            raise FileAccessError(
                f"{self.name} cannot be copied to {tempfile.gettempdir()}: {error}. Give a file's "
                "path instead."
            ) from None
        return copy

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


class _View(io.RawIOBase):
    """A stream's bytes from `start` on, with a position of its own. It leaves the stream open."""

    def __init__(self, stream: Any, start: int) -> None:
        self._stream, self._start, self._position = stream, start, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        end = self._stream.seek(0, io.SEEK_END) - self._start if whence == io.SEEK_END else 0
        self._position = offset + (self._position if whence == io.SEEK_CUR else end)
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._stream.seek(self._start + self._position)
        size: int = self._stream.readinto(buffer)
        self._position += size
        return size
