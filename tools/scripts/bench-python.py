#!/usr/bin/env python3
"""Times polykern from Python, beside its C++ and those of numpy, PyOpenCL, CuPy and PyTorch that are here.

The work is that of `polykern bench arrays`, and a launch of a small kernel. Each result is checked against
numpy. Each time is that of one of many back-to-back calls with a single final wait, and the libraries take
turns.
"""

import argparse
import importlib
import importlib.util
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import polykern as pk

Call = Callable[[], Any]
SMALL = 1000
OPENCL_SOURCE = """kernel void scale(global const float* x, global float* y, float by) {
  y[get_global_id(0)] = by * x[get_global_id(0)]; }"""
CUDA_SOURCE = """extern "C" __global__ void scale(const float* x, float* y, float by) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x; y[i] = by * x[i]; }"""


@dataclass
class Library:
    name: str
    calls: dict[str, Call]
    wait: Call
    to_numpy: Callable[[Any], Any]


def array_work(xp: Any, a: Any, b: Any, keys: Any) -> dict[str, Call]:
    x, y = xp.reshape(a, (-1,))[:SMALL], xp.reshape(b, (-1,))[:SMALL]
    scan = getattr(xp, "cumsum", None) or xp.cumulative_sum
    return {
        "small": lambda: x + y,
        "fused": lambda: a * b + xp.sin(a) * 2,
        "transposed": lambda: a + b.T,
        "column-sums": lambda: xp.sum(a, axis=0),
        "row-sums": lambda: xp.sum(a, axis=1),
        "argmin": lambda: xp.argmin(xp.reshape(a, (-1, 16)), axis=1),
        "scan": lambda: scan(xp.reshape(a, (-1,)), axis=0),
        "select": lambda: a[a > 0.5],
        "bincount": lambda: xp.bincount(keys),
        "stencil": lambda: 0.2 * (a[1:-1, 1:-1] + a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]),
    }


def polykern_on(device: pk.Device, inputs: list[Any]) -> Library:
    calls = array_work(pk, *(pk.asarray(values, device=device, copy=True) for values in inputs))
    calls |= {work: pk.fuse(calls[work]) for work in ("fused", "select", "stencil")}
    scale = device.build(OPENCL_SOURCE).kernel("scale")
    x = pk.asarray(inputs[0].ravel()[:SMALL], device=device, copy=True)
    y = pk.empty_like(x)
    calls["launch"] = lambda: (scale(x, y, 0.5, global_size=SMALL, local_size=250), y)[1]
    return Library(device.id, calls, device.finish, np.asarray)


def torch_on_gpu(torch: Any, inputs: list[Any]) -> Library:
    calls = array_work(torch, *(torch.from_numpy(values).cuda() for values in inputs))
    return Library("PyTorch", calls, torch.cuda.synchronize, lambda result: result.cpu().numpy())


def torch_on_cpu(torch: Any, inputs: list[Any]) -> Library:
    return Library("PyTorch", array_work(torch, *map(torch.from_numpy, inputs)), lambda: None, np.asarray)


def cupy_on_gpu(cupy: Any, inputs: list[Any]) -> Library:
    calls = array_work(cupy, *map(cupy.asarray, inputs))
    scale, half = cupy.RawKernel(CUDA_SOURCE, "scale"), np.float32(0.5)
    x = cupy.asarray(inputs[0].ravel()[:SMALL])
    y = cupy.empty_like(x)
    calls["launch"] = lambda: (scale((SMALL // 250,), (250,), (x, y, half)), y)[1]
    return Library("CuPy", calls, cupy.cuda.Device().synchronize, cupy.asnumpy)


def pyopencl_on(same: Any, cl: Any, inputs: list[Any]) -> Library:
    """Its arrays have no broadcasting, strided arithmetic or sums along an axis."""
    arrays, math, tools = (
        importlib.import_module(f"pyopencl.{part}") for part in ("array", "clmath", "tools")
    )
    queue = cl.CommandQueue(cl.Context([same]))
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    a, b, x, y, scaled = (
        arrays.to_device(queue, values, allocator=pool)
        for values in (*inputs[:2], *(inputs[index].ravel()[:SMALL] for index in (0, 1, 0)))
    )
    scale = cl.Program(queue.context, OPENCL_SOURCE).build().scale
    scale.set_scalar_arg_dtypes([None, None, np.float32])
    calls: dict[str, Call] = {
        "small": lambda: x + y,
        "fused": lambda: a * b + math.sin(a) * 2,
        "launch": lambda: (scale(queue, (SMALL,), (250,), x.data, scaled.data, 0.5), scaled)[1],
    }
    return Library("PyOpenCL", calls, queue.finish, lambda result: result.get())


def peers_of(devices: list[pk.Device], inputs: list[Any]) -> list[Library]:
    found = {
        name: importlib.import_module(name)
        for name in ("torch", "cupy", "pyopencl")
        if importlib.util.find_spec(name)
    }
    on_cuda = any(device.info.backend == "cuda" for device in devices)
    peers = [Library("numpy", array_work(np, *inputs), lambda: None, np.asarray)] if not on_cuda else []
    if "torch" in found:
        peers.append((torch_on_gpu if on_cuda else torch_on_cpu)(found["torch"], inputs))
    if "cupy" in found and on_cuda:
        peers.append(cupy_on_gpu(found["cupy"], inputs))
    if "pyopencl" in found:
        # It brings a loader of its own, which may find other drivers than ours does.
        cl, names = found["pyopencl"], [device.name for device in devices if device.info.backend == "opencl"]
        same = [
            one
            for platform in cl.get_platforms()
            for one in platform.get_devices()
            if one.name.strip() in names
        ]
        peers += [pyopencl_on(one, cl, inputs) for one in same[:1]]
    return peers


def verify(libraries: list[Library], inputs: list[Any]) -> None:
    reference = array_work(np, inputs[0].astype("f8"), inputs[1].astype("f8"), inputs[2])
    reference["launch"] = lambda: inputs[0].ravel()[:SMALL] / 2
    for work, call in reference.items():
        expected = call()
        for library in libraries:
            # numpy scans in order, so in float32 its sum stalls at 2**24.
            if work in library.calls and (work != "scan" or library.name != "numpy"):
                actual = library.to_numpy(library.calls[work]())
                if actual.shape != expected.shape or not np.allclose(actual, expected, rtol=1e-3, atol=0):
                    sys.exit(f"{library.name} is wrong in {work}")


def batch_seconds(call: Call, wait: Call, calls: int) -> float:
    call()  # the card changes contexts when the turn passes to another library
    wait()
    start = time.perf_counter()
    for _ in range(calls):
        call()
    wait()
    return (time.perf_counter() - start) / calls


def calls_in_batch(call: Call, wait: Call) -> int:
    calls = 1
    for _ in range(3):  # the wait weighs less in each estimate
        calls = max(1, round(0.01 / batch_seconds(call, wait, calls)))
    return calls


def seconds_in_turns(libraries: list[Library], work: str) -> dict[str, float]:
    """The median of batches of 10 ms, as in `polykern bench`."""
    able = [library for library in libraries if work in library.calls]
    counts = [calls_in_batch(one.calls[work], one.wait) for one in able]
    rounds = [
        [batch_seconds(one.calls[work], one.wait, count) for one, count in zip(able, counts, strict=True)]
        for _ in range(25)
    ]
    return {
        one.name: statistics.median(times) for one, times in zip(able, zip(*rounds, strict=True), strict=True)
    }


def cpp_seconds(device: pk.Device, work: str, size: int) -> float | None:
    if work == "launch":
        return None
    (row,) = pk.bench("arrays", devices=device, work=work, size=size).rows
    return float(row["call_seconds"])


def import_seconds() -> float:
    script = (
        "import numpy, time; start = time.perf_counter(); import polykern; print(time.perf_counter() - start)"
    )
    return statistics.median(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(7))


def growth_of_memory(library: Library) -> int:
    """Resident bytes gained over a million small operations, after a warm-up."""

    def resident_after(calls: int) -> int:
        batch_seconds(library.calls["small"], library.wait, calls)
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    before = resident_after(50_000)
    return resident_after(1_000_000) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", default="auto", help="such as cuda:0,opencl:1")
    parser.add_argument(
        "--size", type=int, default=8192, help="the side of the matrices, a multiple of 4 from 32"
    )
    options = parser.parse_args()
    devices = pk.devices(options.devices)
    random = np.random.default_rng(1)
    inputs: list[Any] = [random.random((options.size, options.size), dtype="f4") for _ in range(2)]
    inputs.append(random.integers(0, 256, options.size**2, dtype="i4"))
    ours = [polykern_on(device, inputs) for device in devices]
    libraries = ours + peers_of(devices, inputs)
    verify(libraries, inputs)

    columns = [library.name for library in libraries] + [f"C++ {device.id}" for device in devices]
    print(f"{'us':12}" + "".join(f"{name:>14}" for name in columns))
    for work in ours[0].calls:
        times = seconds_in_turns(libraries, work)
        row = [times.get(library.name) for library in libraries] + [
            cpp_seconds(device, work, options.size) for device in devices
        ]
        print(
            f"{work:12}" + "".join(f"{seconds * 1e6:14.1f}" if seconds else f"{'-':>14}" for seconds in row),
            flush=True,
        )
    print(f"import polykern: {import_seconds() * 1e3:.0f} ms beyond numpy")
    for library in ours:
        print(f"a million small operations on {library.name}: {growth_of_memory(library) // 1024:+} KiB")


if __name__ == "__main__":
    main()
