"""Notes and errors on standard error, with Python's names turned into the command's options."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import cast

import click

from orangish.common.wording import printable
from orangish.errors import InvalidValue, Mention, Message, OrangishError, OrangishWarning, option
from orangish.formats.plan import as_columns

_MISTAKE, _INTERRUPTED = 2, 130
# The flags that say that no column has these roles.
NEGATIONS = {
    **{f"no_{role}": (role,) for role in ("quantity", "status", "customer", "time", "place")},
    "no_money": ("price", "amount"),
    "no_discount": ("discount", "discount_rate"),
}
_PARAMETERS = {"key": "catalogue_key", "name": "catalogue_name"}


def in_flags(message: str) -> str:
    """A message, with the command line's flags in place of the Python options that it names."""
    return Message(message).worded(_as_flag)


def _as_flag(mention: Mention) -> str:
    if mention.name is None:
        return ""
    context = click.get_current_context()
    group = cast(click.Group, context.find_root().command)
    own = group.commands.get(context.find_root().invoked_subcommand or "", group)
    known = {
        each.name: each for command in (*group.commands.values(), own) for each in command.params
    }
    value = mention.value
    negation = next((flag for flag, names in NEGATIONS.items() if mention.name in names), None)
    flag = known.get(negation or f"no_{mention.name}") if value is False else None
    flag = flag or known.get(_PARAMETERS.get(mention.name, mention.name))
    if flag is None:
        return mention.text
    if value is False and flag.secondary_opts:
        return flag.secondary_opts[0]
    if value == ():
        return f"{flag.opts[0]} nothing"
    if value is None or isinstance(value, bool):
        return flag.opts[0]
    written = str if isinstance(flag.type, click.Choice) else repr
    return " ".join(f"{flag.opts[0]} {written(each)}" for each in as_columns(value))


def say(*sentences: str) -> None:
    """Write notes, each once. Results carry on those of their data, which may have been said."""
    said = click.get_current_context().meta.setdefault("orangish.said", set())
    for sentence in sentences:
        if sentence not in said:
            click.echo(printable(in_flags(sentence)), err=True)
            said.add(sentence)


def refuse(names: Iterable[str], situation: str) -> None:
    """An option that cannot be obeyed is a mistake, never ignored."""
    for name in sorted(names):
        raise InvalidValue(option(name) + f" does not apply to {situation}. Leave it out.")


class Mistake(click.ClickException):
    """A message that names the cause and the remedy."""

    exit_code = _MISTAKE

    def format_message(self) -> str:
        return printable(self.message)


@contextmanager
def ending_plainly() -> Iterator[None]:
    """End with a short message, or after Ctrl-C with none, and never with a traceback."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", OrangishWarning)  # each of these is a note too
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
