"""The built-in workloads. `device` may be a team, and by default is that of the arrays."""

from __future__ import annotations

import os
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import choice, count, text
from ._array import Array
from ._devices import Device, DeviceLike, FilePath, TeamLike, device_among, device_or_default, team
from ._dtypes import DTypeLike, dtype_of, float64, optional_dtype
from ._errors import InputOverflowError
from ._exchange import Operand
from ._interrupt import interruptibly

__all__ = [
    "LifePattern", "Neighbours", "Transform", "draw_fractal", "fractal", "fractal_counts", "fractal_picture",
    "gemm", "knn", "life", "load_life", "save_fractal", "sht",
]  # fmt: skip

Edges = Literal["torus", "dead"]


def _members(device: TeamLike | None, *operands: object) -> tuple[Device, ...]:
    return (device_among(operands),) if device is None else team(device).members


def _view(
    name: str,
    width: int,
    height: int,
    iterations: int,
    center: complex,
    span: float,
    c: complex | None,
    precision: DTypeLike | None,
) -> _core.FractalView:
    if count(iterations, "iterations") >= 2**32:
        raise InputOverflowError("iterations does not fit in 32 bits")
    return _core.FractalView(
        text(name, "a fractal's name"),
        count(width, "width"),
        count(height, "height"),
        iterations,
        complex(center),
        float(span),
        None if c is None else complex(c),
        optional_dtype(precision),
    )


def fractal(
    name: str = "mandelbrot",
    /,
    *,
    width: int = 1024,
    height: int = 1024,
    iterations: int = 500,
    center: complex = 0,
    span: float = 4,
    c: complex | None = None,
    precision: DTypeLike | None = None,
    device: TeamLike | None = None,
) -> Array:
    """The steps of each pixel's orbit, as uint32 of shape (height, width), the same on every device.

    `span` is the width of the view, and `c` a Julia set's parameter. `precision` is float32 unless that
    cannot tell neighbouring pixels apart.
    """
    view = _view(name, width, height, iterations, center, span, c, precision)
    return interruptibly(lambda stop: _core.fractal(stop, _members(device), view))


def save_fractal(
    path: FilePath,
    name: str = "mandelbrot",
    /,
    *,
    width: int = 1024,
    height: int = 1024,
    iterations: int = 500,
    center: complex = 0,
    span: float = 4,
    c: complex | None = None,
    precision: DTypeLike | None = None,
    palette: str = "",
    device: TeamLike | None = None,
) -> None:
    """As `fractal`, written band by band to a .png picture or as .npy counts."""
    view = _view(name, width, height, iterations, center, span, c, precision)
    interruptibly(
        lambda stop: _core.save_fractal(
            stop, _members(device), os.fspath(path), view, text(palette, "palette")
        )
    )


def _setting(name: str, value: object) -> str:
    if isinstance(value, (tuple, list)):
        return ("x" if name == "size" else ",").join(_setting(name, part) for part in value)
    if isinstance(value, (complex, np.complexfloating)):
        return f"{value.real},{value.imag}"
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def _settings(name: str | None, settings: dict[str, object]) -> list[tuple[str, str]]:
    given = {"name": name} | settings
    return [
        (key.removesuffix("_"), _setting(key, value)) for key, value in given.items() if value is not None
    ]


def fractal_picture(
    name: str | None = None, /, *, device: TeamLike | None = None, **settings: object
) -> Array:
    """Any fractal as sRGB of shape (height, width, 3): uint8, or uint16 with `bits=16`.

    The settings are the flags of `polykern fractal`, such as `size=(1920, 1080)`, `smooth=True`,
    `file=path` and `from_=path`. Give a deep zoom's `center` and `span` as strings.
    """
    return interruptibly(
        lambda stop: _core.fractal_picture(stop, _members(device), _settings(name, settings))
    )


def fractal_counts(
    name: str | None = None, /, *, device: TeamLike | None = None, **settings: object
) -> Array:
    """The counts for such settings, of shape (height, width): uint32, or float32 with `smooth=True`."""
    return interruptibly(lambda stop: _core.fractal_counts(stop, _members(device), _settings(name, settings)))


def draw_fractal(
    path: FilePath, name: str | None = None, /, *, device: TeamLike | None = None, **settings: object
) -> None:
    """As `fractal_picture`, written band by band to a .png that keeps its settings, or as .npy counts."""
    interruptibly(
        lambda stop: _core.draw_fractal(stop, _members(device), os.fspath(path), _settings(name, settings))
    )


def life(
    cells: Operand,
    /,
    generations: int = 1,
    *,
    rule: str = "B3/S23",
    edges: Edges = "torus",
    device: TeamLike | None = None,
) -> Array:
    """What a board becomes, as booleans. It is a matrix whose cells are alive where it is not zero."""
    steps, has_dead_edges = count(generations, "generations"), bool(choice(edges, ("torus", "dead"), "edges"))
    return interruptibly(
        lambda stop: _core.life(
            stop, _members(device, cells), cells, steps, text(rule, "rule"), has_dead_edges
        )
    )


class LifePattern(NamedTuple):
    """A board, with what its file says of it."""

    cells: Array
    rule: str
    edges: Edges


def load_life(
    path: FilePath, /, *, width: int = 0, height: int = 0, device: DeviceLike | None = None
) -> LifePattern:
    """Reads RLE, plaintext, Life 1.05 or 1.06. The board is by default the file's, else 1024 by 1024."""
    os.stat(path)  # raises FileNotFoundError
    cells, rule, has_dead_edges = _core.load_life(
        device_or_default(device), path, count(width, "width"), count(height, "height")
    )
    return LifePattern(cells, rule, "dead" if has_dead_edges else "torus")


class Neighbours(NamedTuple):
    """A row for each query, nearest first. For "cosine" and "dot", the distances are similarities."""

    indices: Array
    distances: Array


def knn(
    references: Operand,
    queries: Operand,
    /,
    k: int,
    *,
    metric: Literal["euclidean", "cosine", "dot"] = "euclidean",
    device: TeamLike | None = None,
) -> Neighbours:
    """Each query's k nearest references, exactly. They are (n, d) and (q, d), of float32 or float64."""
    members = _members(device, references, queries)
    measure = choice(metric, ("euclidean", "cosine", "dot"), "metric")
    return Neighbours(
        *interruptibly(lambda stop: _core.knn(stop, members, references, queries, count(k, "k"), measure))
    )


def gemm(
    a: Operand,
    b: Operand,
    /,
    *,
    alpha: float = 1,
    math: Literal["exact", "tf32x3", "tf32"] = "exact",
    device: TeamLike | None = None,
) -> Array:
    """alpha * a @ b for reals of one type: on a team, or streamed if they outsize the device.

    With `math`, float32 products use tensor cores: "tf32x3" is nearly as accurate, and "tf32" has 11 bits.
    """
    mode = choice(math, ("exact", "tf32x3", "tf32"), "math")
    return interruptibly(lambda stop: _core.gemm(stop, _members(device, a, b), a, b, float(alpha), mode))


class Transform:
    """A spherical harmonic transform of one size, from `sht`. Arrays may leave out a single level."""

    def __init__(
        self, members: tuple[Device, ...], sizes: tuple[int, int, int, int], dtype: DTypeLike
    ) -> None:
        self._members = members
        self._options = sizes, dtype
        self._native = _core.sht_plan(members, *sizes, dtype_of(dtype))

    @property
    def coefficient_shape(self) -> tuple[int, ...]:
        """(levels, (T + 1)(T + 2) / 2). Degree n of order m is at m (2T + 1 - m) / 2 + n."""
        return tuple(self._native.coefficient_shape())

    @property
    def grid_shape(self) -> tuple[int, ...]:
        """(levels, nlat, nlon)."""
        return tuple(self._native.grid_shape())

    @property
    def latitudes(self) -> NDArray[np.float64]:
        """In radians, from north to south."""
        return np.array(self._native.latitudes())

    @property
    def weights(self) -> NDArray[np.float64]:
        """The Gauss weights, which sum to 2."""
        return np.array(self._native.weights())

    def synthesis(self, coefficients: Operand, /) -> Array:
        """The real grid of these complex coefficients."""
        return interruptibly(lambda stop: self._native.synthesis(stop, self._members, coefficients))

    def analysis(self, grid: Operand, /) -> Array:
        """The complex coefficients of this real grid."""
        return interruptibly(lambda stop: self._native.analysis(stop, self._members, grid))

    def __reduce__(self) -> tuple[Any, ...]:
        return Transform, (self._members, *self._options)


def sht(
    truncation: int,
    /,
    *,
    nlat: int = 0,
    nlon: int = 0,
    levels: int = 1,
    dtype: DTypeLike = float64,
    device: TeamLike | None = None,
) -> Transform:
    """Plans an orthonormal spherical harmonic transform. The grid is Gaussian, and by default quadratic."""
    sizes = count(truncation, "truncation"), count(nlat, "nlat"), count(nlon, "nlon"), count(levels, "levels")
    return Transform(_members(device), sizes, dtype)
