"""The base of every input: immutable, comparable, picklable, with a readable repr."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from .registry import register

ValueT = TypeVar("ValueT", bound="Value")

_MAX_PRINTED_ARRAY = 36  # numbers


class Value:
    """An input that is defined by its constructor's arguments.

    The arguments are kept apart from what is derived from them, so that a copy with another
    mass, say, derives its inertia again.
    """

    _arguments: dict[str, Any]
    _shown_when_changed: tuple[str, ...] = ()  # keyword arguments that would crowd the repr

    def __init_subclass__(
        cls, stored_as: str | None = None, has_call: bool = True, in_toml: tuple[str, ...] = ()
    ) -> None:
        """Registers a class that files can hold. A user's subclass gives no name, and is left out.

        Args:
            stored_as: the public call that makes it, such as "waves.Gerstner.random".
            has_call: False where no public call takes its arguments, such as what was read from a
                path. The class itself then makes it again.
            in_toml: the named constructors and methods that a scenario file may call. Each is a
                part of that format for ever.
        """
        super().__init_subclass__()
        if stored_as is not None:
            register(cls, stored_as, has_call, in_toml)

    def _define(self, arguments: dict[str, Any], **derived: Any) -> None:
        """Set the validated arguments and the derived attributes, which may shadow them."""
        self.__setstate__({**arguments, **derived, "_arguments": arguments})

    def _replace(self: ValueT, **changes: Any) -> ValueT:
        return type(self)(**{**self._arguments, **changes})

    def _in_effect(self) -> dict[str, Any]:
        """The arguments by which it is compared, shown and recognized in a store.

        A subclass may blank one that changes nothing, though it must be kept for `_replace`.
        """
        return self._arguments

    @cached_property
    def _key(self) -> tuple[type, tuple[Hashable, ...]]:
        return type(self), tuple(_hashable(value) for value in self._in_effect().values())

    def _differences_from(self: ValueT, other: ValueT) -> list[str]:
        """The names of the arguments in effect that are not equal in the two."""
        pairs = zip(self._arguments, self._key[1], other._key[1], strict=True)
        return [name for name, own, others in pairs if own is not others and own != others]

    @cached_property
    def _hash(self) -> int:
        return hash(self._key)

    def __getstate__(self) -> dict[str, Any]:
        """A hash holds in one process only."""
        return {name: value for name, value in self.__dict__.items() if name != "_hash"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        values = (*state.values(), *state["_arguments"].values())
        for array in filter(np.ndarray.__instancecheck__, values):
            array.flags.writeable = False
        self.__dict__.update(state)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed; make a new one")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._key == other._key

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        defaults = type(self).__init__.__kwdefaults__ or {}
        given = (
            f"{name}={_describe(value)}"
            for name, value in self._in_effect().items()
            if value is not None
            and not (name in self._shown_when_changed and value == defaults[name])
        )
        return f"{type(self).__name__}({', '.join(given)})"


def _hashable(argument: Any) -> Hashable:
    if isinstance(argument, np.ndarray):
        # Adding 0 turns -0.0 into 0.0.
        return argument.shape, hashlib.blake2b((argument + 0).tobytes(), digest_size=16).digest()
    return argument if isinstance(argument, Hashable) else id(argument)


def _describe(argument: Any) -> str:
    if not isinstance(argument, np.ndarray):
        return repr(argument)
    if argument.size > _MAX_PRINTED_ARRAY:
        return f"<{'×'.join(map(str, argument.shape))} array>"
    return repr(argument.tolist())
