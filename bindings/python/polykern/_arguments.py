"""Checks of plain arguments, so that a wrong one is named rather than refused by the native half."""

import operator
import os
from collections.abc import Iterable, Sequence
from typing import SupportsFloat, SupportsIndex, TypeAlias, TypeVar, cast

from ._errors import InputError, InputIndexError, InputOverflowError, InputTypeError

Item = TypeVar("Item")
Integers: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


def integer(value: SupportsIndex, name: str) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise InputTypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if not -(2**63) <= number < 2**63:
        raise InputOverflowError(f"{name} does not fit in 64 bits")
    return number


def count(value: SupportsIndex, name: str) -> int:
    number = integer(value, name)
    if number < 0:
        raise InputError(f"{name} cannot be negative, and is {number}")
    return number


def each(values: Integers) -> Iterable[SupportsIndex]:
    """One integer stands for a tuple of one."""
    return values if isinstance(values, Iterable) and getattr(values, "ndim", 1) != 0 else (values,)  # type: ignore[return-value]


def shape_of(shape: Integers) -> list[int]:
    return [count(extent, "an extent") for extent in each(shape)]


def axis_in(axis: SupportsIndex, rank: int) -> int:
    """The axis, counted from the first."""
    number = integer(axis, "an axis")
    if not -rank <= number < rank:
        raise InputIndexError(f"there is no axis {number} among {rank} {'axis' if rank == 1 else 'axes'}")
    return number % rank


def axes_in(axes: Integers, rank: int) -> list[int]:
    return [axis_in(axis, rank) for axis in each(axes)]


def choice(value: str, choices: Sequence[str], name: str) -> int:
    """The index of the value among the choices."""
    if value not in choices:
        raise InputError(f"{name} is one of {', '.join(map(repr, choices))}, not {value!r}")
    return choices.index(value)


def real(value: SupportsFloat, name: str) -> float:
    if not isinstance(value, SupportsFloat):
        raise InputTypeError(f"{name} must be a number, not {type(value).__name__}")
    return float(value)


def optional_real(value: SupportsFloat | None, name: str) -> float | None:
    return None if value is None else real(value, name)


def text(value: str, name: str) -> str:
    if not isinstance(value, str):
        raise InputTypeError(f"{name} must be a str, not {type(value).__name__}")
    return value


def listed(values: Iterable[Item]) -> list[Item]:
    """One text or path stands for a list of one."""
    return [cast(Item, values)] if isinstance(values, str | os.PathLike) else list(values)
