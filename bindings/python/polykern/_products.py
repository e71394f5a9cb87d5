"""The standard's products of matrices, tensors and vectors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _core
from ._arguments import axes_in, axis_in, count
from ._errors import InputError
from ._exchange import Operand, together
from ._interrupt import interruptibly

if TYPE_CHECKING:
    from ._array import Array

__all__ = ["matmul", "tensordot", "vecdot"]


def matmul(x1: Operand, x2: Operand, /) -> Array:
    """The matrix product, x1 @ x2. The axes before the last two are batches, which broadcast."""
    a, b = together([x1, x2])
    return interruptibly(lambda stop: _core.matmul(stop, a, b), a.size + b.size)


def tensordot(x1: Operand, x2: Operand, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2) -> Array:
    """Sums of products along pairs of axes: those listed, or so many of x1's last and x2's first."""
    a, b = together([x1, x2])
    if not isinstance(axes, Sequence):
        if count(axes, "axes") > min(a.ndim, b.ndim):
            raise InputError(f"the shapes {a.shape} and {b.shape} do not both have {axes} axes")
        axes = range(-axes, 0), range(axes)
    of_a, of_b = axes
    return interruptibly(
        lambda stop: _core.tensordot(stop, a, b, axes_in(of_a, a.ndim), axes_in(of_b, b.ndim)),
        a.size + b.size,
    )


def vecdot(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Array:
    """The sum of conj(x1) * x2 along an axis. One that is not negative needs arrays with as many axes."""
    a, b = together([x1, x2])
    if axis >= 0 and a.ndim != b.ndim:
        raise InputError(f"for the shapes {a.shape} and {b.shape}, vecdot counts its axis from the end")
    rank = min(a.ndim, b.ndim)
    return _core.vecdot(a, b, axis_in(axis, rank) - rank)
