"""Reductions and scans. `axis` is one, several, or None for all; `keepdims` leaves them an extent of 1."""

from __future__ import annotations

from . import _core
from ._arguments import Integers, axes_in, axis_in, count
from ._array import Array
from ._dtypes import DTypeLike, optional_dtype
from ._exchange import Operand, asarray
from ._manipulation import concat

__all__ = [
    "all", "any", "argmax", "argmin", "count_nonzero", "cumulative_prod", "cumulative_sum", "diff", "max",
    "mean", "min", "prod", "std", "sum", "var",
]  # fmt: skip


def _along(x: Operand, axis: Integers | None, keepdims: bool) -> tuple[Array, list[int] | None, bool]:
    x = asarray(x)
    return x, None if axis is None else axes_in(axis, x.ndim), bool(keepdims)


def _scanning(x: Operand, axis: int | None, include_initial: bool) -> tuple[Array, int | None, bool]:
    x = asarray(x)
    return x, None if axis is None else axis_in(axis, x.ndim), bool(include_initial)


def sum(
    x: Operand, /, *, axis: Integers | None = None, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Array:
    """The sum, taken pairwise. Integers are summed in 64 bits unless `dtype` says otherwise."""
    return _core.sum(*_along(x, axis, keepdims), optional_dtype(dtype))


def prod(
    x: Operand, /, *, axis: Integers | None = None, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Array:
    """The product. Integers are multiplied in 64 bits unless `dtype` says otherwise."""
    return _core.prod(*_along(x, axis, keepdims), optional_dtype(dtype))


def min(x: Operand, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """The least element, or NaN if there is one."""
    return _core.min(*_along(x, axis, keepdims))


def max(x: Operand, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """The greatest element, or NaN if there is one."""
    return _core.max(*_along(x, axis, keepdims))


def argmin(x: Operand, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The first place of the least element, or of a NaN."""
    return _core.argmin(*_along(x, axis, keepdims))


def argmax(x: Operand, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The first place of the greatest element, or of a NaN."""
    return _core.argmax(*_along(x, axis, keepdims))


def mean(x: Operand, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """The arithmetic mean."""
    return _core.mean(*_along(x, axis, keepdims))


def var(
    x: Operand, /, *, axis: Integers | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """The variance. The squared deviations are divided by their number less `correction`, 1 for a sample."""
    return _core.var(*_along(x, axis, keepdims), float(correction))


def std(
    x: Operand, /, *, axis: Integers | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """The standard deviation, the root of `var`."""
    return _core.std(*_along(x, axis, keepdims), float(correction))


def any(x: Operand, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Whether any element is not zero."""
    return _core.any(*_along(x, axis, keepdims))


def all(x: Operand, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Whether no element is zero."""
    return _core.all(*_along(x, axis, keepdims))


def count_nonzero(x: Operand, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """The number of elements that are not zero."""
    return _core.count_nonzero(*_along(x, axis, keepdims))


def cumulative_sum(
    x: Operand, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    """Running sums along an axis, which only a vector may leave out. `include_initial` starts them with 0."""
    return _core.cumulative_sum(*_scanning(x, axis, include_initial), optional_dtype(dtype))


def cumulative_prod(
    x: Operand, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    """As `cumulative_sum`, for products. `include_initial` starts them with 1."""
    return _core.cumulative_prod(*_scanning(x, axis, include_initial), optional_dtype(dtype))


def diff(
    x: Operand,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: Operand | None = None,
    append: Operand | None = None,
) -> Array:
    """Differences of neighbours, taken n times, after joining `prepend` and `append` to x."""
    parts = [part for part in (prepend, x, append) if part is not None]
    joined = concat(parts, axis=axis) if len(parts) > 1 else asarray(x)
    return _core.diff(joined, axis_in(axis, joined.ndim), count(n, "n"))
