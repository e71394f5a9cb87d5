"""Indices with arrays among them, by numpy's rules. The library indexes leading axes, so they move there."""

from __future__ import annotations

import operator
from types import EllipsisType
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, TypeAlias, cast

import numpy as np

from . import _core
from ._dtypes import int64
from ._errors import InputIndexError
from ._exchange import Operand, asarray

if TYPE_CHECKING:
    from ._array import Array

Item: TypeAlias = "SupportsIndex | slice | EllipsisType | Operand | None"
Key: TypeAlias = "Item | tuple[Item, ...]"


class _Selection(NamedTuple):
    view: Array  # with the indexed axes first
    arrays: list[Array]  # integers or masks, for those axes in order
    place: int  # of the indices' own axes in the result


def _item_of(item: Any, x: Array) -> Any:
    """None, Ellipsis, a slice, an int or an Array."""
    if item is None or item is Ellipsis or isinstance(item, slice):
        return item
    if isinstance(item, _core.Array | np.ndarray | list | tuple | range | bool | np.bool_) or hasattr(
        item, "__dlpack__"
    ):
        array = asarray(item, device=x.device)
        if array.size == 0 and isinstance(item, list | tuple | range):
            return _core.astype(array, int64)
        if array.dtype.kind not in "biu":
            raise InputIndexError(f"an array of indices holds integers or booleans, not {array.dtype}")
        return array
    try:
        return operator.index(item)
    except TypeError:
        raise InputIndexError(
            f"an index is an integer, a slice, None, ... or an array, not {type(item).__name__}"
        ) from None


def _is_mask(item: Any) -> bool:
    return isinstance(item, _core.Array) and item.dtype.kind == "b"


def _select(x: Array, key: tuple[Any, ...]) -> _Selection:
    items = [_item_of(item, x) for item in key]
    used = sum(item.ndim if _is_mask(item) else item is not None and item is not Ellipsis for item in items)
    basic: list[Any] = []
    arrays: list[Array] = []
    axes: list[int] = []  # of the view, that the arrays index
    kept = 0  # axes of the view so far
    places = [place for place, item in enumerate(items) if isinstance(item, _core.Array | int)]
    leading = 0
    for place, item in enumerate(items):
        if places and place == places[0]:
            leading = kept
        if isinstance(item, _core.Array):
            # A lone boolean makes a new axis, and then keeps it or not.
            is_flag = _is_mask(item) and item.ndim == 0
            width = item.ndim if _is_mask(item) and not is_flag else 1
            basic += [None if is_flag else slice(None)] * width
            arrays.append(_core.expand_dims(item, [0]) if is_flag else cast("Array", item))
            axes += range(kept, kept + width)
            kept += width
        else:
            basic.append(item)
            kept += x.ndim - used if item is Ellipsis else not isinstance(item, int)
    view = _core.slice(x, tuple(basic))
    assert view is not None
    view = _core.permute_dims(view, axes + [axis for axis in range(view.ndim) if axis not in axes])
    # Indices that stand together keep their place in the result. Otherwise they come first.
    return _Selection(view, arrays, leading if places and places[-1] - places[0] < len(places) else 0)


def _require_fit(mask: Array, extents: tuple[int, ...]) -> None:
    if mask.shape != extents[: mask.ndim]:
        raise InputIndexError(
            f"a mask of shape {mask.shape} does not match axes of shape {extents[: mask.ndim]}"
        )


def _integers_of(selection: _Selection) -> tuple[list[Array], tuple[int, ...]]:
    """An array of integers for each indexed axis, and the shape that they broadcast to."""
    indices: list[Array] = []
    for array in selection.arrays:
        if _is_mask(array):
            _require_fit(array, selection.view.shape[len(indices) :])
        indices += _core.nonzero(array) if _is_mask(array) else [array]
    try:
        return indices, np.broadcast_shapes(*(index.shape for index in indices))
    except ValueError:
        shapes = " and ".join(str(index.shape) for index in indices)
        raise InputIndexError(f"indices of shapes {shapes} do not broadcast together") from None


def _swap_blocks(x: Array, first: int, second: int) -> Array:
    """Exchanges x's `first` leading axes with the `second` that follow them."""
    both = first + second
    return _core.permute_dims(x, [*range(first, both), *range(first), *range(both, x.ndim)])


def read(x: Array, key: tuple[Any, ...]) -> Array:
    selection = view, arrays, place = _select(x, key)
    if not arrays:
        return view
    if len(arrays) == 1 and _is_mask(arrays[0]):
        return _swap_blocks(_core.select(view, arrays[0]), 1, place)
    indices, of_indices = _integers_of(selection)
    return _swap_blocks(_core.gather(view, indices), len(of_indices), place)


def write(x: Array, key: tuple[Any, ...], values: Operand) -> None:
    selection = view, arrays, place = _select(x, key)
    if not arrays:
        return _core.assign(view, values)
    if not isinstance(values, int | float | complex):
        values = asarray(values, device=None if isinstance(values, _core.Array) else x.device)
    if len(arrays) == 1 and _is_mask(mask := arrays[0]) and getattr(values, "ndim", 0) == 0:
        _require_fit(mask, view.shape)
        return _core.assign_where(view, _core.expand_dims(mask, list(range(mask.ndim, view.ndim))), values)
    indices, of_indices = _integers_of(selection)
    if not isinstance(values, int | float | complex):
        values = asarray(values)
        rest = view.shape[len(indices) :]
        while values.ndim > len(rest) + len(of_indices) and values.shape[0] == 1:
            values = values[0]
        spread = _core.broadcast_to(values, [*rest[:place], *of_indices, *rest[place:]])
        values = _swap_blocks(spread, place, len(of_indices))
    _core.assign_at(view, indices, values)
