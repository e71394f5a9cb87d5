"""Sorting, searching, taking and counting."""

from __future__ import annotations

from typing import Literal, NamedTuple

from . import _core
from ._arguments import axis_in, choice, count
from ._array import Array
from ._errors import InputError
from ._exchange import Operand, asarray, together
from ._interrupt import interruptibly

__all__ = [
    "argsort", "bincount", "histogram", "isin", "nonzero", "searchsorted", "sort", "take", "take_along_axis",
    "unique_all", "unique_counts", "unique_inverse", "unique_values",
]  # fmt: skip


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


def sort(x: Operand, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """A sorted copy. It is always stable, and NaNs come last in either direction."""
    keys = asarray(x)
    return interruptibly(
        lambda stop: _core.sort(stop, keys, axis_in(axis, keys.ndim), bool(descending)), keys.size
    )


def argsort(x: Operand, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """The indices that would sort x, as `sort` does."""
    keys = asarray(x)
    return interruptibly(
        lambda stop: _core.argsort(stop, keys, axis_in(axis, keys.ndim), bool(descending)), keys.size
    )


def searchsorted(
    x1: Operand, x2: Operand, /, *, side: Literal["left", "right"] = "left", sorter: Operand | None = None
) -> Array:
    """Where each of x2 would go in the vector x1, which ascends, or does in the order of `sorter`."""
    ascending = x1 if sorter is None else take(x1, sorter)
    return _core.searchsorted(ascending, x2, bool(choice(side, ("left", "right"), "side")))


def isin(x1: Operand, x2: Operand, /, *, invert: bool = False) -> Array:
    """Whether each element of x1 equals any of x2, or with `invert` none."""
    found = interruptibly(
        lambda stop: _core.isin(stop, x1, x2), getattr(x1, "size", 0) + getattr(x2, "size", 0)
    )
    return ~found if invert else found


def nonzero(x: Operand, /) -> tuple[Array, ...]:
    """For each axis, the indices of the elements that are not zero."""
    return _core.nonzero(x)


def take(x: Operand, indices: Operand, /, *, axis: int | None = None) -> Array:
    """The slices at these indices along an axis, which only a vector may leave out."""
    x, indices = together([x, indices])
    if axis is None and x.ndim != 1:
        raise InputError(f"take needs an axis for an array of shape {x.shape}")
    return _core.take(x, indices, axis_in(axis or 0, x.ndim))


def take_along_axis(x: Operand, indices: Operand, /, *, axis: int = -1) -> Array:
    """For each index, the element at it along one axis and at its own place along the others."""
    x, indices = together([x, indices])
    return _core.take_along_axis(x, indices, axis_in(axis, x.ndim))


def unique_values(x: Operand, /) -> Array:
    """The distinct elements, ascending. Each NaN counts as one of its own."""
    keys = asarray(x)
    return interruptibly(lambda stop: _core.unique_values(stop, keys), keys.size)


def unique_all(x: Operand, /) -> UniqueAll:
    """The distinct elements, where each first stands, each element's place among them, and their counts."""
    keys = asarray(x)
    return UniqueAll(*interruptibly(lambda stop: _core.unique_all(stop, keys), keys.size))


def unique_counts(x: Operand, /) -> UniqueCounts:
    """The distinct elements, and how often each occurs."""
    found = unique_all(x)
    return UniqueCounts(found.values, found.counts)


def unique_inverse(x: Operand, /) -> UniqueInverse:
    """The distinct elements, and each element's place among them."""
    found = unique_all(x)
    return UniqueInverse(found.values, found.inverse_indices)


def bincount(x: Operand, /, weights: Operand | None = None, minlength: int = 0) -> Array:
    """How often each integer from 0 to the greatest occurs, or the sum of its weights."""
    return _core.bincount(x, count(minlength, "minlength"), [] if weights is None else [weights])


def histogram(x: Operand, edges: Operand, /) -> Array:
    """Counts between ascending edges. A bin holds its lower edge, and the last its upper one too."""
    return _core.histogram(x, edges)
