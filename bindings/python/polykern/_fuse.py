"""Several array operations as one kernel."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np

from . import _core
from ._array import Array
from ._devices import device_among
from ._exchange import Operand, borrow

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
            return borrow(given, device_among([*arguments, *keywords.values()]))

        named = {name: adopted(given) for name, given in keywords.items()}
        return _core.call_fused(function, tuple(map(adopted, arguments)), named)

    return fused


def elementwise(source: str, /, name: str = "") -> Callable[..., Array]:
    """Your own function of elements, in OpenCL C: the one called `name` in the source, or else its last.

    It takes up to eight numbers and returns one. Its operands broadcast, and it fuses as any other does.
    """
    function = _core.ElementwiseFunction(source, name)

    def apply(*operands: Operand) -> Array:
        return function.apply(operands)

    return apply
