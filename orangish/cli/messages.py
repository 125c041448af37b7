"""Notes and errors on standard error, with Python's names turned into the command's options."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import click

from orangish.common.wording import printable
from orangish.errors import Mention, Message, OrangishError
from orangish.formats.plan import as_columns

_MISTAKE, _INTERRUPTED = 2, 130
_PARAMETERS = {"key": "catalogue_key", "name": "catalogue_name", "levels": "level"}


def in_flags(message: str) -> str:
    """A message, with the command line's flags in place of the Python options that it names."""
    return Message(message).worded(_as_flag)


def _as_flag(mention: Mention) -> str:
    if mention.name is None:
        return ""
    group = cast(click.Group, click.get_current_context().find_root().command)
    known = {each.name: each for command in group.commands.values() for each in command.params}
    value = mention.value
    flag = known.get(f"no_{mention.name}") if value is False else None
    flag = flag or known.get(_PARAMETERS.get(mention.name, mention.name))
    if flag is None:
        return mention.text
    if value is False and flag.secondary_opts:
        return flag.secondary_opts[0]
    if value is None or isinstance(value, bool):
        return flag.opts[0]
    written = str if isinstance(flag.type, click.Choice) else repr
    return " ".join(f"{flag.opts[0]} {written(each)}" for each in as_columns(value))


def say(*sentences: str) -> None:
    """Write notes, the command's own or the library's."""
    for sentence in sentences:
        click.echo(printable(in_flags(sentence)), err=True)


class Mistake(click.ClickException):
    """A message that names the cause and the remedy."""

    exit_code = _MISTAKE

    def format_message(self) -> str:
        return printable(self.message)


@contextmanager
def ending_plainly() -> Iterator[None]:
    """End with a short message, or after Ctrl-C with none, and never with a traceback."""
    try:
        yield
    except OrangishError as error:
        raise Mistake(in_flags(error.message)) from error
    except MemoryError as error:
        raise Mistake("There is not enough memory. Ask for fewer results.") from error
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        raise  # the reader has seen enough, and Click ends quietly
    except OSError as error:
        raise Mistake(f"The output could not be written: {error.strerror or error}.") from error
