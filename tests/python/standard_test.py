"""The main namespace against array-api-strict, the standard's reference, on drawn arguments.

A drawn call that the reference accepts must give the same type, shape and values.
"""

import inspect
import operator
import warnings

import array_api_strict as strict
import numpy as np
import pytest
from hypothesis import assume, given, reject
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import polykern as pk

pytestmark = pytest.mark.usefixtures("one_device")

with warnings.catch_warnings(action="ignore"):
    strict.set_array_api_strict_flags(api_version="2025.12")

SIGNED = ["int8", "int16", "int32", "int64"]
INTEGERS = SIGNED + ["uint8", "uint16", "uint32", "uint64"]
REALS = ["float32", "float64"]
FLOATING = REALS + ["complex64", "complex128"]
ORDERED = INTEGERS + REALS
NUMERIC = INTEGERS + FLOATING
ALL = ["bool", *NUMERIC]
NOT_IN_THE_MAIN_NAMESPACE = {"fft", "linalg", "ArrayAPIStrictFlags", "Device"}
NAMES = [name for name in strict.__all__ if name not in NOT_IN_THE_MAIN_NAMESPACE and "_flags" not in name]


def elements(dtype, tame):
    """Tame values keep sums exact. Complex ones are always tame: numpy is no reference for the others."""
    dtype = np.dtype(dtype)
    quarters = st.integers(-12, 12).map(lambda n: n / 4)
    if dtype.kind == "c":
        return st.builds(complex, quarters, quarters)
    if dtype.kind == "f":
        return quarters if tame else quarters | hnp.from_dtype(dtype)
    return st.integers(0, 3) if tame and dtype.kind in "iu" else hnp.from_dtype(dtype)


def shapes(least=0, most=3, side=0):
    return hnp.array_shapes(min_dims=least, max_dims=most, min_side=side, max_side=4)


@st.composite
def arrays(draw, dtypes=ALL, shape=None, tame=False):
    dtype = draw(st.sampled_from(dtypes))
    shape = draw(shapes()) if shape is None else shape
    values = draw(hnp.arrays(dtype, shape, elements=elements(dtype, tame)))
    return values.copy(order="F") if draw(st.booleans()) else values


def like(x):
    """The types that promote with x's."""
    return {"b": ["bool"], "f": FLOATING, "c": FLOATING}.get(x.dtype.kind, INTEGERS)


def axis_of(x, extra=0):
    rank = x.ndim + extra
    return st.integers(-rank, rank - 1) if rank else st.nothing()


def axes_of(x):
    return st.none() | axis_of(x) | hnp.valid_tuple_axes(x.ndim)


def converted(xp, value):
    if isinstance(value, np.ndarray):
        return xp.asarray(value.copy(order="K"))
    if isinstance(value, np.dtype):
        return getattr(xp, value.name)
    return type(value)(converted(xp, item) for item in value) if isinstance(value, list | tuple) else value


def assert_same(actual, expected, close):
    if isinstance(expected, tuple | list):
        assert isinstance(actual, tuple) and len(actual) == len(expected)
        assert getattr(actual, "_fields", None) == getattr(expected, "_fields", None)
        for one, other in zip(actual, expected, strict=True):
            assert_same(one, other, close)
    elif not hasattr(expected, "__dlpack__"):
        assert actual == expected and type(actual) is type(expected)
    else:
        assert isinstance(actual, pk.Array)
        actual, expected = np.asarray(actual), np.from_dlpack(expected)
        if close and expected.dtype.kind in "fc":
            limits = np.finfo(expected.dtype)
            slack = (
                limits.smallest_normal
                if expected.dtype.kind == "f" and close == "relative"
                else 100 * limits.eps
            )
            with np.errstate(all="ignore"):
                np.testing.assert_allclose(actual, expected, rtol=100 * limits.eps, atol=slack, strict=True)
        else:
            np.testing.assert_array_equal(actual, expected, strict=True)


def check(function, /, *arguments, close=None, **options):
    """`function` is a name in the namespace, or a callable for both."""

    def call(xp):
        target = getattr(xp, function) if isinstance(function, str) else function
        return target(
            *converted(xp, arguments), **{name: converted(xp, value) for name, value in options.items()}
        )

    try:
        with warnings.catch_warnings(action="ignore"):
            expected = call(strict)
    except (TypeError, ValueError, IndexError, OverflowError):
        reject()
    assert_same(call(pk), expected, close)


def positional_names(name):
    function = getattr(strict, name)
    return list(inspect.signature(function).parameters) if inspect.isfunction(function) else []


ELEMENTWISE = [
    name
    for name in NAMES
    if getattr(getattr(strict, name), "__module__", "").endswith("_elementwise_functions")
]
UNARY = [name for name in ELEMENTWISE if positional_names(name) == ["x"]]
BINARY = [name for name in ELEMENTWISE if positional_names(name) == ["x1", "x2"]]


def accepted_types(name, operands):
    def accepts(dtype):
        try:
            with warnings.catch_warnings(action="ignore"):
                getattr(strict, name)(*[strict.ones(1, dtype=getattr(strict, dtype))] * operands)
        except TypeError:
            return False
        return True

    return [dtype for dtype in ALL if accepts(dtype)]


def test_every_name_is_there_with_its_parameters():
    assert len(UNARY) + len(BINARY) == 66
    assert pk.__array_api_version__ == strict.__array_api_version__
    for name in NAMES:
        ours, theirs = getattr(pk, name), getattr(strict, name)
        if inspect.isfunction(theirs):
            described = [
                [(one.name, one.kind) for one in inspect.signature(f).parameters.values()]
                for f in (ours, theirs)
            ]
            assert described[0] == described[1], name
            assert ours.__doc__, name
    dunders = [name for name in vars(type(strict.asarray(1))) if name.endswith("__") or name[0] != "_"]
    assert {name for name in dunders if not hasattr(pk.Array, name)} <= {
        "__buffer__",
        "__annotations__",
        "__dict__",
        "__weakref__",
        "__firstlineno__",
        "__static_attributes__",
    }


@pytest.mark.parametrize("name", UNARY)
@given(data=st.data())
def test_unary(name, data):
    x = data.draw(arrays(accepted_types(name, 1)))
    check(name, x, close="relative")


@st.composite
def operand_pairs(draw, name):
    first, second = draw(
        hnp.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_side=3, max_dims=3)
    ).input_shapes
    types = accepted_types(name, 2)
    # The standard leaves open large shifts and powers, and lets numpy's floor division of infinities differ.
    tame = name in ("pow", "bitwise_left_shift", "bitwise_right_shift", "floor_divide")
    x = draw(arrays(types, first, tame))
    y = draw(arrays([dtype for dtype in like(x) if dtype in types], second, tame))
    if name in ("divide", "pow") and "c" in (x.dtype.kind, y.dtype.kind):
        x, y = np.where(x == 0, 1, x), np.where(y == 0, 1, y)
    if "c" in (x.dtype.kind, y.dtype.kind):
        assume(np.all(np.abs(x) < 1e3) and np.all(np.abs(y) < 1e3) and np.all((np.abs(y) > 1e-3) | (y == 0)))
    if y.size and draw(st.booleans()):
        y = y.flat[0].item()
    return (y, x) if draw(st.booleans()) else (x, y)


@pytest.mark.parametrize("name", BINARY)
@given(data=st.data())
def test_binary(name, data):
    check(name, *data.draw(operand_pairs(name)), close="absolute" if name == "logaddexp" else "relative")


OPERATORS = {
    "add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "floordiv": "floor_divide",
    "mod": "remainder", "pow": "pow", "and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor",
    "lshift": "bitwise_left_shift", "rshift": "bitwise_right_shift", "lt": "less", "le": "less_equal",
    "gt": "greater", "ge": "greater_equal", "eq": "equal", "ne": "not_equal",
}  # fmt: skip


@pytest.mark.parametrize("name", OPERATORS)
@given(data=st.data())
def test_operators(name, data):
    forms = [getattr(operator, form) for form in (f"__{name}__", f"__i{name}__") if hasattr(operator, form)]
    check(data.draw(st.sampled_from(forms)), *data.draw(operand_pairs(OPERATORS[name])), close="relative")


@given(
    x=arrays(),
    function=st.sampled_from(
        [
            operator.neg,
            operator.pos,
            operator.abs,
            operator.invert,
            lambda x: x.T,
            lambda x: x.mT,
            lambda x: (x.ndim, x.size, x.shape),
        ]
    ),
)
def test_attributes_and_unary_operators(x, function):
    check(function, x, close="relative")


@given(x=arrays(shape=(), tame=True), function=st.sampled_from([bool, int, float, complex, operator.index]))
def test_python_numbers(x, function):
    check(function, x)


@pytest.mark.parametrize(
    "name", ["sum", "prod", "min", "max", "mean", "var", "std", "any", "all", "count_nonzero"]
)
@given(data=st.data(), keepdims=st.booleans())
def test_reductions(name, data, keepdims):
    types = {
        "min": ORDERED,
        "max": ORDERED,
        "mean": FLOATING,
        "var": REALS,
        "std": REALS,
        "sum": NUMERIC,
        "prod": NUMERIC,
    }
    x = data.draw(arrays(types.get(name, ALL), tame=name in ("sum", "prod", "mean", "var", "std")))
    options = {}
    if name in ("sum", "prod"):
        options["dtype"] = data.draw(st.sampled_from([None, x.dtype]))
    if name in ("var", "std"):
        assume(min(x.shape, default=0) > 1)
        options["correction"] = data.draw(st.sampled_from([0, 0.5]))
    check(name, x, axis=data.draw(axes_of(x)), keepdims=keepdims, close="absolute", **options)


@given(x=arrays(ORDERED), name=st.sampled_from(["argmin", "argmax"]), keepdims=st.booleans(), data=st.data())
def test_places_of_extremes(x, name, keepdims, data):
    check(
        name, x + 0 if x.ndim else np.abs(x)[...], axis=data.draw(st.none() | axis_of(x)), keepdims=keepdims
    )


@given(
    x=arrays(NUMERIC, tame=True),
    name=st.sampled_from(["cumulative_sum", "cumulative_prod"]),
    initial=st.booleans(),
    data=st.data(),
)
def test_scans(x, name, initial, data):
    assume(x.ndim > 0)
    dtype = data.draw(st.sampled_from([None, x.dtype]))
    check(
        name,
        x,
        axis=data.draw(st.none() | axis_of(x)),
        dtype=dtype,
        include_initial=initial,
        close="absolute",
    )


@given(x=arrays(NUMERIC, tame=True), n=st.integers(0, 3), data=st.data())
def test_diff(x, n, data):
    edges = st.sampled_from([None, x])
    assume(n > 0 or x.ndim > 0)
    joined = {"prepend": data.draw(edges), "append": data.draw(edges)} if n > 0 else {}
    check("diff", x, axis=data.draw(axis_of(x)), n=n, **joined)


@given(x=arrays(ORDERED), name=st.sampled_from(["sort", "argsort"]), descending=st.booleans(), data=st.data())
def test_sorting(x, name, descending, data):
    assume(not (descending and np.isnan(x).any()))  # the standard leaves their place open
    check(name, x, axis=data.draw(axis_of(x)), descending=descending)


@given(
    x=arrays(tame=True), name=st.sampled_from(["unique_all", "unique_counts", "unique_inverse", "nonzero"])
)
def test_data_dependent_shapes(x, name):
    check(name, x)
    assert_same(pk.unique_values(pk.asarray(x)), np.unique(x), None)  # the reference's need not be sorted


@given(
    x=arrays(ORDERED, (5,), tame=True),
    side=st.sampled_from(["left", "right"]),
    invert=st.booleans(),
    data=st.data(),
)
def test_searching(x, side, invert, data):
    values = data.draw(arrays([x.dtype.name], tame=True) | st.just(x[0].item()))
    check("searchsorted", np.sort(x), values, side=side)
    check("searchsorted", x, values, side=side, sorter=np.argsort(x))
    check("isin", values, x)
    # The reference ignores `invert`.
    assert_same(pk.isin(x, values, invert=invert), np.isin(x, values, invert=invert), None)


@given(data=st.data())
def test_where_and_clip(data):
    first, second, third = data.draw(
        hnp.mutually_broadcastable_shapes(num_shapes=3, min_side=0, max_dims=3)
    ).input_shapes
    x = data.draw(arrays(ORDERED, first))
    least, most = (
        data.draw(
            st.none()
            | st.just(bound)
            | arrays([x.dtype.name], shape, tame=True).map(lambda a, b=bound: a + b if a.ndim else b)
        )
        for bound, shape in ((1, second), (9, third))
    )
    check("clip", x, least, most)
    check("where", data.draw(arrays(["bool"], second)), x, data.draw(st.just(1) | arrays(like(x), third)))


@given(x=arrays(), data=st.data())
def test_views(x, data):
    order = tuple(data.draw(st.permutations(range(x.ndim))))
    moved = data.draw(st.integers(0, x.ndim))
    ones = tuple(axis for axis, extent in enumerate(x.shape) if extent == 1)
    check("permute_dims", x, order)
    check("moveaxis", x, order[:moved], tuple(range(-moved, 0)))
    check("flip", x, axis=data.draw(axes_of(x)))
    check("squeeze", x, ones[: data.draw(st.integers(0, 3))])
    check("expand_dims", x, data.draw(axis_of(x, 1) | st.just((0, -1))))
    check(
        "reshape",
        x,
        data.draw(st.sampled_from([(-1,), x.shape[::-1], (1, x.size)])),
        copy=data.draw(st.sampled_from([None, True])),
    )
    other = data.draw(hnp.broadcastable_shapes(x.shape, min_side=0, max_dims=4))
    check("broadcast_shapes", x.shape, other)
    check("broadcast_to", x, np.broadcast_shapes(x.shape, other))
    check("broadcast_arrays", x, np.zeros(other, "int8"))
    check("unstack", x, axis=data.draw(axis_of(x)))
    check("matrix_transpose", x)


@given(x=arrays(), data=st.data())
def test_joining_and_repeating(x, data):
    y = data.draw(arrays(like(x), x.shape))
    axis = data.draw(axes_of(x))
    shift = data.draw(
        st.tuples(*[st.integers(-9, 9)] * len(axis)) if isinstance(axis, tuple) else st.integers(-9, 9)
    )
    check("roll", x, shift, axis=axis)
    check("tile", x, data.draw(shapes()))
    along = data.draw(st.none() | axis_of(x))
    counts = hnp.arrays(
        "int64",
        st.sampled_from([(1,), (x.size if along is None else x.shape[along],)]),
        elements=st.integers(0, 3),
    )
    check("repeat", x, data.draw(st.integers(0, 3) | counts), axis=along)
    check("stack", [x, y], axis=data.draw(axis_of(x, 1)))
    check("concat", (x, y, x), axis=along)
    check(data.draw(st.sampled_from(["tril", "triu"])), x, k=data.draw(st.integers(-5, 5)))


@given(x=arrays(shape=(3, 2, 4)), data=st.data())
def test_take(x, data):
    axis = data.draw(axis_of(x))
    indices = st.integers(-x.shape[axis], x.shape[axis] - 1)
    check(
        "take", x, data.draw(hnp.arrays(st.sampled_from(SIGNED), shapes(1, 1), elements=indices)), axis=axis
    )
    shape = [
        data.draw(st.integers(0, 3) if other == axis % 3 else st.sampled_from([1, x.shape[other]]))
        for other in range(3)
    ]
    check("take_along_axis", x, data.draw(hnp.arrays("int64", tuple(shape), elements=indices)), axis=axis)


@given(data=st.data())
def test_products(data):
    first, second = data.draw(
        hnp.mutually_broadcastable_shapes(signature=np.matmul.signature, min_side=0, max_side=3, max_dims=2)
    ).input_shapes
    a = data.draw(arrays(NUMERIC, first, tame=True))
    b = data.draw(arrays(like(a), second, tame=True))
    assume({a.dtype.kind, b.dtype.kind} != {"i", "u"} or np.result_type(a, b).kind == "i")
    check(data.draw(st.sampled_from(["matmul", operator.matmul])), a, b)
    check(
        "vecdot",
        a,
        a[..., ::-1].astype(b.dtype) if b.dtype.kind == "c" else a,
        axis=data.draw(st.integers(-a.ndim, -1)),
    )
    check("tensordot", a, b, axes=data.draw(st.sampled_from([0, ((-1,), (max(b.ndim - 2, 0),)), 1])))


@given(shape=shapes(), dtype=st.none() | st.sampled_from(ALL).map(np.dtype), x=arrays(), data=st.data())
def test_creation(shape, dtype, x, data):
    for name in ("zeros", "ones"):
        check(name, shape, dtype=dtype)
        check(f"{name}_like", x, dtype=dtype)
    assert (pk.empty(shape, dtype=dtype).shape, pk.empty_like(x).dtype) == (shape, x.dtype)
    check(
        "eye",
        data.draw(st.integers(0, 4)),
        data.draw(st.none() | st.integers(0, 4)),
        k=data.draw(st.integers(-5, 5)),
        dtype=dtype,
    )
    check("asarray", x.tolist())
    check("full", shape, data.draw(st.sampled_from([True, -3, 2**62, 2.5, 1j])))
    check("full_like", x, data.draw(elements(x.dtype, tame=True).map(lambda value: np.asarray(value).item())))
    vectors = data.draw(st.lists(shapes(1, 1).flatmap(lambda one: arrays(["float32"], one)), max_size=3))
    check("meshgrid", *vectors, indexing=data.draw(st.sampled_from(["xy", "ij"])))


@given(data=st.data(), dtype=st.sampled_from([None, np.dtype("float32")]), endpoint=st.booleans())
def test_ranges(data, dtype, endpoint):
    numbers = st.integers(-9, 9) | elements("float64", tame=True)
    start, stop, step = data.draw(numbers), data.draw(numbers), data.draw(numbers.filter(bool))
    check("arange", start, data.draw(st.sampled_from([stop, None])), step, dtype=dtype)
    end = stop if dtype else data.draw(st.sampled_from([stop, stop + 1j]))
    check(
        "linspace", start, end, data.draw(st.integers(0, 9)), dtype=dtype, endpoint=endpoint, close="absolute"
    )


@given(x=arrays(tame=True), dtype=st.sampled_from(ALL).map(np.dtype), copy=st.booleans())
def test_astype(x, dtype, copy):
    check("astype", np.abs(x)[...] if dtype.kind == "u" and x.dtype.kind == "f" else x, dtype, copy=copy)


def test_functions_of_types():
    kinds = [
        "bool",
        "signed integer",
        "unsigned integer",
        "integral",
        "real floating",
        "complex floating",
        "numeric",
    ]
    for name in ALL:
        ours, theirs = getattr(pk, name), getattr(strict, name)
        assert [pk.isdtype(ours, kind) for kind in kinds] == [strict.isdtype(theirs, kind) for kind in kinds]
        info = "finfo" if name in FLOATING else "iinfo"
        for field in (
            ("bits", "min", "max", *(["eps", "smallest_normal"] if name in FLOATING else []))
            if name != "bool"
            else ()
        ):
            assert_same(
                getattr(getattr(pk, info)(ours), field), getattr(getattr(strict, info)(theirs), field), None
            )
        for other in [*like(np.empty(0, name)), True, 1, 1.0, 1j]:
            pair = [getattr(xp, other) if isinstance(other, str) else other for xp in (pk, strict)]
            if isinstance(other, str):
                assert pk.can_cast(ours, pair[0]) == strict.can_cast(theirs, pair[1])
            try:
                expected = strict.result_type(theirs, pair[1])
            except TypeError:
                continue
            assert getattr(strict, pk.result_type(ours, pair[0]).name) == expected


def test_inspection(one_device):
    ours, theirs = pk.__array_namespace_info__(), strict.__array_namespace_info__()
    assert ours.capabilities() == theirs.capabilities() | {"max dimensions": 32}
    assert pk.zeros((1,) * 32).ndim == 32
    assert ours.default_device() == one_device and one_device in ours.devices()
    assert {
        kind: getattr(strict, dtype.name) for kind, dtype in ours.default_dtypes().items()
    } == theirs.default_dtypes()
    for kind in (None, "integral", ("bool", "complex floating")):
        assert ours.dtypes(kind=kind).keys() == theirs.dtypes(kind=kind).keys()
    assert pk.asarray(1).__array_namespace__(api_version="2023.12") is pk
    with pytest.raises(ValueError, match="2099.12"):
        pk.asarray(1).__array_namespace__(api_version="2099.12")
