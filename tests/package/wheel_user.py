"""An installed package, with no compiler on the path and no OpenCL loader.

With --bundled it is the repaired wheel, which must bring its own libraries, beside NVIDIA's NVRTC 11.8 wheel.
"""

import importlib.metadata
import json
import os
import subprocess
import sys
from pathlib import Path

os.environ["POLYKERN_OPENCL_LIBRARY"] = os.environ["POLYKERN_CUDA_LIBRARY"] = "/no/such/library.so"

import numpy as np  # noqa: E402

import polykern as pk  # noqa: E402

package = Path(pk.__file__).parent
assert (
    package.is_relative_to(sys.prefix)
    and (package / "py.typed").exists()
    and (package / "_core.pyi").exists()
)
assert pk.device().id == "openmp"

values = np.random.default_rng(1).random((50, 50))
x = pk.asarray(values)
np.testing.assert_allclose(pk.fuse(lambda u: pk.exp(-u.T) @ u)(x), np.exp(-values.T) @ values)
assert int(pk.max(pk.fractal(width=8, height=8, iterations=9))) == 9
assert pk.life(np.ones((2, 2)), 5, edges="dead").tolist() == [[True] * 2] * 2
assert pk.knn(x, x, 1).indices[:, 0].tolist() == list(range(50))
assert pk.sht(3).analysis(pk.ones(pk.sht(3).grid_shape)).shape == (1, 10)
assert [tried.works for tried in pk.doctor("openmp").devices] == [True]

# Why there is no GPU, and the file to send with a question about it.
diagnosis = pk.doctor(report="report.json")
assert any("OpenCL" in problem.what and problem.fix for problem in diagnosis.problems), diagnosis
assert json.loads(Path("report.json").read_text())["problems"]

SOURCE = "kernel void one(global int* x) { *x = 1; }"
try:
    pk.device().build(SOURCE)
except pk.UnsupportedError as error:
    assert all(word in str(error) for word in ("C++ compiler", "OpenCL", "CUDA")), error
else:
    raise AssertionError("a kernel was built with no compiler")

assert subprocess.check_output(["polykern", "--version"], text=True).split()[-1] == pk.__version__
subprocess.check_call(["polykern", "fractal", "--size", "16x16", "-o", "picture.png", "--quiet"])
assert Path(sys.prefix, "share/man/man1/polykern.1").exists()

if "--bundled" in sys.argv:
    on_every_system = (
        "ld-linux",
        "libc.",
        "libm.",
        "libdl.",
        "librt.",
        "libpthread.",
        "libstdc++.",
        "libgcc_s.",
        "libz.",
    )
    for binary in [*package.glob("*.so"), package / "bin/polykern", package / "lib/polykern/polykern-worker"]:
        for line in subprocess.check_output(["/usr/bin/ldd", binary], text=True).splitlines():
            name, arrow, place = line.strip().partition(" => ")
            assert not arrow or name.startswith(on_every_system) or place.startswith(sys.prefix), line

    files = importlib.metadata.files("polykern") or []
    licences = [file.name for file in files if "licenses" in file.parts]
    for library in (file.name.split("-")[0] for file in files if file.parts[0] == "polykern.libs"):
        assert any(name.startswith(library) for name in licences), f"{library} has no licence: {licences}"
    assert {"LGPL-3", "GPL-3", "libcli11-dev.txt", "nanobind.txt", "fonts-liberation2.txt"} <= set(
        licences
    ), licences

    Path("one.cl").write_text(SOURCE)
    built = subprocess.run(
        ["polykern", "build", "one.cl", "--for", "sm_80", "--json"], capture_output=True, text=True
    )
    if "built without CUDA" in built.stderr:
        print("skipped NVRTC: built without CUDA")
    else:
        assert json.loads(built.stdout)["compiler"] == "NVRTC 11.8", built
