"""Running out of memory as an error that says what to do, from every public function and method."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from orangish.errors import OrangishError, OutOfMemory

Public = TypeVar("Public", bound=Callable[..., Any])

_SPECIAL = ("__init__", "__call__", "__getitem__", "__add__", "__str__", "__repr__")
_REMEDY = "Use fewer rows or items, ask for fewer results, or give the process more memory."


def within_memory(public: Public) -> Public:
    """Wrap a function or, in a class and its bases of this package, the methods that users call."""
    if not isinstance(public, type):
        return cast(Public, _wrapped(public))
    for owner in public.__mro__:
        for name, member in list(vars(owner).items()):
            if owner.__module__.startswith("orangish.") and (name[0] != "_" or name in _SPECIAL):
                if isinstance(member, classmethod):
                    setattr(owner, name, classmethod(_wrapped(member.__func__)))
                elif type(member) is property and member.fget:
                    setattr(owner, name, member.getter(_wrapped(member.fget)))
                elif inspect.isfunction(member):
                    setattr(owner, name, _wrapped(member))
    return public


def _wrapped(function: Callable[..., Any]) -> Callable[..., Any]:
    if hasattr(function, "is_within_memory"):
        return function

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except MemoryError as error:
            if isinstance(error, OrangishError):
                raise
        # Raised out here, the error holds on to none of the arrays that filled the memory.
        raise OutOfMemory("There is not enough memory. " + _REMEDY)

    call.is_within_memory = True  # type: ignore[attr-defined]
    return call
