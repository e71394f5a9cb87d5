#!/usr/bin/env python3
"""Times the work of `polykern bench arrays` in PyTorch and CuPy on a GPU, or without those in numpy.

Usage: bench-array-libraries.py [SIZE]

Each time is that of one of many back-to-back calls with a single final wait, as `call` is in `bench`.
"""

import importlib
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

Work = dict[str, Callable[[], Any]]


def work_of(library: Any, a: Any, b: Any, keys: Any) -> Work:
    x, y = a.ravel()[:1000], b.ravel()[:1000]
    return {
        "small": lambda: x + y,
        "fused": lambda: a * b + library.sin(a) * 2,
        "transposed": lambda: a + b.T,
        "column-sums": lambda: a.sum(0),
        "row-sums": lambda: a.sum(1),
        "argmin": lambda: a.reshape(-1, 16).argmin(1),
        "scan": lambda: a.ravel().cumsum(0),
        "select": lambda: a[a > 0.5],
        "bincount": lambda: library.bincount(keys),
        "stencil": lambda: 0.2 * (a[1:-1, 1:-1] + a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]),
    }


def seconds_of(call: Callable[[], Any], wait: Callable[[], Any]) -> float:
    def batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        return (time.perf_counter() - start) / calls

    batch(1)  # builds and allocates
    calls = max(1, round(0.01 / batch(2)))
    return statistics.median(batch(calls) for _ in range(7))


def times_in(name: str, inputs: list[Any]) -> dict[str, float]:
    library = importlib.import_module(name)
    if name == "torch":
        arrays, wait = [library.from_numpy(x).cuda() for x in inputs], library.cuda.synchronize
    elif name == "cupy":
        arrays, wait = [library.asarray(x) for x in inputs], library.cuda.Device().synchronize
    else:
        arrays, wait = inputs, lambda: None
    return {work: seconds_of(call, wait) for work, call in work_of(library, *arrays).items()}


def main() -> None:
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 8192
    random = importlib.import_module("numpy").random.default_rng(1)
    inputs = [random.random((size, size), dtype="f4") for _ in range(2)]
    inputs.append(random.integers(0, 256, size * size, dtype="i4"))
    # numpy takes far longer than the others, and is no peer of a GPU.
    names = [name for name in ("torch", "cupy") if importlib.util.find_spec(name)] or ["numpy"]
    times = [times_in(name, inputs) for name in names]
    print(f"{'us':12}" + "".join(f"{name:>12}" for name in names))
    for work in times[0]:
        print(f"{work:12}" + "".join(f"{one[work] * 1e6:12.1f}" for one in times))


if __name__ == "__main__":
    main()
