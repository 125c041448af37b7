"""Writing a file whole or not at all."""

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from orangish.errors import FileAccessError, InvalidType, InvalidValue, MissingFile

FilePath = str | os.PathLike[str]


def is_stream(target: object) -> bool:
    return hasattr(target, "write") and not isinstance(target, io.RawIOBase | io.BufferedIOBase)


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InvalidType(f"path must be a file's name, not {type(path).__name__}.")
    return Path(os.path.expanduser(os.fsdecode(path)))


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Open a new file that takes the place of `path` only once it is written in full."""
    target = Path(os.path.realpath(as_path(path)))
    draft = target.parent / f".orangish-{os.urandom(8).hex()}.tmp"
    if not os.path.isdir(target.parent):
        raise MissingFile(f"Cannot write {path}: there is no folder {target.parent}.")
    if os.path.exists(target) and not (target.is_file() and os.access(target, os.W_OK)):
        raise FileAccessError(f"Cannot write {path}: it is read-only or not an ordinary file.")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise FileAccessError(f"Cannot write {path}: {error.strerror or error}.") from error
    except UnicodeEncodeError as error:
        raise InvalidValue(
            f"Cannot write {path}: a label holds {error.object[error.start]!r}, which is no "
            "Unicode character. Read the data with its right encoding."
        ) from error
    finally:
        if os.path.exists(draft):
            draft.unlink()
