"""Views, and arrays put together from others."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

import numpy as np

from . import _core
from ._arguments import Integers, axes_in, axis_in, count, each, integer, shape_of
from ._array import Array
from ._errors import InputError
from ._exchange import Operand, asarray, together

__all__ = [
    "broadcast_arrays", "broadcast_shapes", "broadcast_to", "concat", "expand_dims", "flip",
    "matrix_transpose", "moveaxis", "permute_dims", "repeat", "reshape", "roll", "squeeze", "stack", "tile",
    "unstack",
]  # fmt: skip


def broadcast_shapes(*shapes: Sequence[int]) -> tuple[int, ...]:
    """The shape that all of these broadcast to."""
    return tuple(reduce(_core.broadcast_shapes, map(shape_of, shapes), list[int]()))


def broadcast_to(x: Operand, /, shape: Integers) -> Array:
    """A view that repeats x along new axes and those of one element. It cannot be written."""
    return _core.broadcast_to(asarray(x), shape_of(shape))


def broadcast_arrays(*arrays: Operand) -> tuple[Array, ...]:
    """Views of each, in the shape that all broadcast to."""
    each_array = together(arrays)
    shape = broadcast_shapes(*(array.shape for array in each_array))
    return tuple(broadcast_to(array, shape) for array in each_array)


def reshape(x: Operand, /, shape: Integers, *, copy: bool | None = None) -> Array:
    """The elements in another shape, of which one extent may be -1. It is a view if strides allow."""
    x = asarray(x)
    extents = [integer(extent, "an extent") for extent in each(shape)]
    view = None if copy else _core.reshape_in_place(x, extents)
    if view is None and copy is False:
        raise InputError(
            f"this view of shape {x.shape} can become {tuple(extents)} only as a copy, and copy is False"
        )
    return _core.reshape(x, extents) if view is None else view


def expand_dims(x: Operand, /, axis: Integers = 0) -> Array:
    """A view with new axes of one element, at these places in the result."""
    x, axes = asarray(x), list(each(axis))
    return _core.expand_dims(x, axes_in(axes, x.ndim + len(axes)))


def squeeze(x: Operand, /, axis: Integers) -> Array:
    """A view without these axes, which have one element."""
    x = asarray(x)
    return _core.squeeze(x, axes_in(axis, x.ndim))


def flip(x: Operand, /, *, axis: Integers | None = None) -> Array:
    """A view that runs backwards along these axes, or all."""
    x = asarray(x)
    return _core.flip(x, axes_in(range(x.ndim) if axis is None else axis, x.ndim))


def permute_dims(x: Operand, /, axes: Sequence[int]) -> Array:
    """A view with its axes in this order."""
    x = asarray(x)
    return _core.permute_dims(x, axes_in(axes, x.ndim))


def matrix_transpose(x: Operand, /) -> Array:
    """A view with its last two axes swapped."""
    return asarray(x).mT


def moveaxis(x: Operand, source: Integers, destination: Integers, /) -> Array:
    """A view with these axes in new places, and the rest in their order."""
    x = asarray(x)
    sources, places = axes_in(source, x.ndim), axes_in(destination, x.ndim)
    if not len(sources) == len(places) == len(set(sources)) == len(set(places)):
        raise InputError("moveaxis needs as many places as axes, and none twice")
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for place, axis in sorted(zip(places, sources, strict=True)):
        order.insert(place, axis)
    return _core.permute_dims(x, order)


def unstack(x: Operand, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view of each slice along an axis."""
    return tuple(moveaxis(x, axis, 0))


def concat(arrays: Sequence[Operand], /, *, axis: int | None = 0) -> Array:
    """The arrays joined along an axis, or with None flattened and joined."""
    parts = together(list(arrays))
    if axis is None:
        return _core.concat([reshape(part, -1) for part in parts], 0)
    return _core.concat(parts, axis_in(axis, parts[0].ndim) if parts else 0)


def stack(arrays: Sequence[Operand], /, *, axis: int = 0) -> Array:
    """Arrays of one shape, joined along a new axis."""
    parts = together(list(arrays))
    return _core.stack(parts, axis_in(axis, parts[0].ndim + 1) if parts else 0)


def roll(x: Operand, /, shift: Integers, *, axis: Integers | None = None) -> Array:
    """The elements moved round along these axes, or in row-major order."""
    x = asarray(x)
    shifts = [integer(one, "a shift") for one in each(shift)]
    axes = [None] if axis is None else axes_in(axis, x.ndim)
    if len(shifts) not in (1, len(axes)):
        raise InputError(f"roll has {len(shifts)} shifts for {len(axes)} axes")
    rolled = x
    for place, along in enumerate(axes):
        rolled = _core.roll(rolled, shifts[place % len(shifts)], along)
    return rolled if axes else asarray(x, copy=True)


def tile(x: Operand, repetitions: Integers, /) -> Array:
    """The whole array, repeated so many times along each of its last axes."""
    return _core.tile(x, shape_of(repetitions))


def repeat(x: Operand, repeats: int | Operand, /, *, axis: int | None = None) -> Array:
    """Each element so many times, or as often as its own count says. With no axis, x is flattened first."""
    x = asarray(x)
    along = None if axis is None else axis_in(axis, x.ndim)
    if isinstance(repeats, int | np.integer):
        return _core.repeat(x, count(repeats, "repeats"), along)
    return _core.repeat_each(x, repeats, along)
