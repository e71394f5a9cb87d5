"""Several array operations as one kernel."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np

from . import _core
from ._arguments import text
from ._array import Array
from ._devices import device_among
from ._exchange import Operand, borrow, is_shareable

__all__ = ["elementwise", "fuse"]

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def fuse(function: Callable[Parameters, Result], /) -> Callable[Parameters, Result]:
    """Makes a function's elementwise operations, views and indexing run as one kernel for each result.

    The function runs at every call, and computes what it would without `fuse`. Only the arrays that outlive
    it, or that it reads on the host, are stored. A reduction, scan or sort ends a kernel. numpy arguments
    become arrays over the same memory.
    """

    @functools.wraps(function)
    def fused(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        def adopted(given: Any) -> Any:
            if type(given) is not np.ndarray or given.dtype.kind not in "biufc":
                return given
            if not is_shareable(given):
                given = np.array(given, given.dtype.newbyteorder("="))
                given.flags.writeable = False  # or a write to this copy would be lost
            return borrow(given, device_among([*arguments, *keywords.values()]))

        named = {name: adopted(given) for name, given in keywords.items()}
        return _core.call_fused(function, tuple(map(adopted, arguments)), named)

    return fused


class elementwise:
    """Your own function of elements, in OpenCL C: the one called `name` in the source, or else its last.

    It takes up to eight numbers and returns one. Its operands broadcast, and it fuses as any other does.
    """

    def __init__(self, source: str, /, name: str = "") -> None:
        self._definition = text(source, "the source"), text(name, "name")
        self._native = _core.ElementwiseFunction(*self._definition)

    def __call__(self, *operands: Operand) -> Array:
        return self._native.apply(operands)

    def __reduce__(self) -> tuple[Any, ...]:
        return elementwise, self._definition
