"""Functions of each element of arrays that broadcast together."""

from __future__ import annotations

from collections.abc import Callable

from . import _core
from ._array import Array
from ._exchange import Operand

__all__ = [
    "abs", "acos", "acosh", "add", "asin", "asinh", "atan", "atan2", "atanh", "bitwise_and", "bitwise_invert",
    "bitwise_left_shift", "bitwise_or", "bitwise_right_shift", "bitwise_xor", "ceil", "clip", "conj",
    "copysign", "cos", "cosh", "divide", "equal", "exp", "expm1", "floor", "floor_divide", "greater",
    "greater_equal", "hypot", "imag", "isfinite", "isinf", "isnan", "less", "less_equal", "log", "log10",
    "log1p", "log2", "logaddexp", "logical_and", "logical_not", "logical_or", "logical_xor", "maximum",
    "minimum", "multiply", "negative", "nextafter", "not_equal", "positive", "pow", "real", "reciprocal",
    "remainder", "round", "sign", "signbit", "sin", "sinh", "sqrt", "square", "subtract", "tan", "tanh",
    "trunc", "where",
]  # fmt: skip


def _unary(name: str, meaning: str) -> Callable[[Operand], Array]:
    def function(x: Operand, /) -> Array:
        return _core.elementwise(name, (x,))

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{meaning}, for each element."
    return function


def _binary(name: str, meaning: str) -> Callable[[Operand, Operand], Array]:
    def function(x1: Operand, x2: Operand, /) -> Array:
        return _core.elementwise(name, (x1, x2))

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{meaning}, for each pair of elements."
    return function


abs = _unary("abs", "The magnitude")
acos = _unary("acos", "The inverse cosine")
acosh = _unary("acosh", "The inverse hyperbolic cosine")
asin = _unary("asin", "The inverse sine")
asinh = _unary("asinh", "The inverse hyperbolic sine")
atan = _unary("atan", "The inverse tangent")
atanh = _unary("atanh", "The inverse hyperbolic tangent")
bitwise_invert = _unary("bitwise_invert", "~x")
ceil = _unary("ceil", "The least whole number that is not less")
conj = _unary("conj", "The complex conjugate")
cos = _unary("cos", "The cosine")
cosh = _unary("cosh", "The hyperbolic cosine")
exp = _unary("exp", "e to the power of x")
expm1 = _unary("expm1", "exp(x) - 1, accurate near 0")
floor = _unary("floor", "The greatest whole number that is not greater")
imag = _unary("imag", "The imaginary part")
isfinite = _unary("isfinite", "Whether x is neither infinite nor NaN")
isinf = _unary("isinf", "Whether x is infinite")
isnan = _unary("isnan", "Whether x is NaN")
log = _unary("log", "The natural logarithm")
log1p = _unary("log1p", "log(1 + x), accurate near 0")
log2 = _unary("log2", "The logarithm to base 2")
log10 = _unary("log10", "The logarithm to base 10")
logical_not = _unary("logical_not", "Whether x is false")
negative = _unary("negative", "-x")
positive = _unary("positive", "+x")
real = _unary("real", "The real part")
reciprocal = _unary("reciprocal", "1 / x")
round = _unary("round", "The nearest whole number, ties to even")
sign = _unary("sign", "x / abs(x), or 0 for 0")
signbit = _unary("signbit", "Whether the sign bit is set")
sin = _unary("sin", "The sine")
sinh = _unary("sinh", "The hyperbolic sine")
sqrt = _unary("sqrt", "The square root")
square = _unary("square", "x * x")
tan = _unary("tan", "The tangent")
tanh = _unary("tanh", "The hyperbolic tangent")
trunc = _unary("trunc", "x without its fraction")

add = _binary("add", "x1 + x2")
atan2 = _binary("atan2", "The angle of the point (x2, x1)")
bitwise_and = _binary("bitwise_and", "x1 & x2")
bitwise_left_shift = _binary("bitwise_left_shift", "x1 << x2")
bitwise_or = _binary("bitwise_or", "x1 | x2")
bitwise_right_shift = _binary("bitwise_right_shift", "x1 >> x2")
bitwise_xor = _binary("bitwise_xor", "x1 ^ x2")
copysign = _binary("copysign", "The magnitude of x1 with the sign of x2")
divide = _binary("divide", "x1 / x2")
equal = _binary("equal", "x1 == x2")
floor_divide = _binary("floor_divide", "x1 // x2")
greater = _binary("greater", "x1 > x2")
greater_equal = _binary("greater_equal", "x1 >= x2")
hypot = _binary("hypot", "sqrt(x1**2 + x2**2), without overflow")
less = _binary("less", "x1 < x2")
less_equal = _binary("less_equal", "x1 <= x2")
logaddexp = _binary("logaddexp", "log(exp(x1) + exp(x2)), without overflow")
logical_and = _binary("logical_and", "Whether both are true")
logical_or = _binary("logical_or", "Whether either is true")
logical_xor = _binary("logical_xor", "Whether exactly one is true")
maximum = _binary("maximum", "The greater, or NaN if either is")
minimum = _binary("minimum", "The lesser, or NaN if either is")
multiply = _binary("multiply", "x1 * x2")
nextafter = _binary("nextafter", "The next number after x1 towards x2")
not_equal = _binary("not_equal", "x1 != x2")
pow = _binary("pow", "x1 ** x2")
remainder = _binary("remainder", "x1 % x2, with the sign of x2")
subtract = _binary("subtract", "x1 - x2")


def clip(x: Operand, /, min: Operand | None = None, max: Operand | None = None) -> Array:
    """Each element, held between the bounds, in x's type."""
    return _core.clip(x, min, max)


def where(condition: Operand, x1: Operand, x2: Operand, /) -> Array:
    """x1 where the condition is true, and x2 elsewhere."""
    return _core.where(condition, x1, x2)
