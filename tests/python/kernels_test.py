import ctypes
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import polykern as pk

SOURCE = """
typedef struct { char tag; float gain; } Look;
kernel void scale(global const float* x, global float* y, float by) {
  y[get_global_id(0)] = by * x[get_global_id(0)];
}
kernel void numbers(global long* out, char a, ushort b, int c, ulong d, float e, int3 f,
                    Look g, global const Look* h) {
  const long all[] = {a, b, c, d, e, f.x + f.z, g.tag * g.gain, h ? h[1].gain : -1};
  for (int i = 0; i < 8; ++i) out[i] = all[i];
}
kernel void reverse(global int* x, local int* tile) {
  tile[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
kernel void places(global int* x) { x[get_global_id(1) * 4 + get_global_id(0)] = VALUE; }
"""
IMAGES = """
kernel void sample(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, read_imagef(from, how, (float2)(at.x + 1.5f, at.y + 0.5f)));
}
"""
LOOK = np.dtype([("tag", "i1"), ("gain", "f4")], align=True)


@pytest.fixture
def program(device):
    return device.build(SOURCE, defines={"VALUE": 7})


def test_a_launch_with_arrays_or_numpy(program):
    scale = program.kernel("scale")
    values = np.random.default_rng(1).random(300, dtype="f4")
    x = pk.asarray(values, copy=True)
    for source in (x, values):
        for target in (pk.empty_like(x), np.empty_like(values)):
            scale(source, target, 0.5, global_size=x.size)
            assert_array_equal(target, values / 2)
    end = scale(x, x, 2, global_size=(x.size,), timed=True)
    assert end.seconds() > 0 and end.done()
    assert_array_equal(x, values * 2)


@pytest.mark.parametrize("make", [lambda values: pk.asarray(values, copy=True), np.copy])
def test_views_are_read_and_written(program, make):
    values = np.arange(24, dtype="f4").reshape(4, 6)
    x = make(values)
    program.kernel("scale")(x.T[1], x[2, 1:], -1, global_size=4)
    values[2, 1:5] = -values.T[1]
    assert_array_equal(x, values)


def test_numbers_are_converted_by_the_signature(program):
    class Look(ctypes.Structure):
        _fields_ = [("tag", ctypes.c_byte), ("gain", ctypes.c_float)]

    numbers, out = program.kernel("numbers"), pk.zeros(8, dtype=pk.int64)
    looks = np.array([(2, 3), (4, 5)], LOOK)
    numbers(out, -128, 65535, True, 2**63 - 1, 3, (1, 2, 3), looks[0], looks, global_size=1)
    assert out.tolist() == [-128, 65535, 1, 2**63 - 1, 3, 4, 6, 5]
    numbers(out, np.int64(1), pk.asarray(2), 3, 4, np.float64(5), 6, Look(7, 8), None, global_size=1)
    assert out.tolist() == [1, 2, 3, 4, 5, 12, 56, -1]
    numbers(out, 0, 0, 0, 0, 0, 0, looks[0], looks[::-1], global_size=1)
    assert int(out[7]) == 3
    assert [one.kind for one in numbers.parameters] == ["buffer", *["value"] * 7, "buffer"]


@pytest.mark.parametrize(
    "index, value, error, message",
    [
        (0, pk.zeros(8, device="serial"), ValueError, "is on serial"),
        (0, np.zeros(8), TypeError, "needs i64, not f64"),
        (0, [0] * 8, TypeError, r"argument 1 \(out\) of numbers is a global long\*, and needs an array"),
        (0, np.broadcast_to(np.int64(0), 8), ValueError, "cannot be written"),
        (0, 3, TypeError, "needs an array, not int"),
        (1, 128, OverflowError, r"\(a\) of numbers is a char, and 128 does not fit"),
        (2, -1, OverflowError, "-1 does not fit"),
        (3, 1.0, TypeError, "needs an integer"),
        (5, "1", TypeError, "needs a number, not str"),
        (6, (1, 2), TypeError, "needs 3 integers"),
        (6, (1, 2, 2**40), OverflowError, "does not fit"),
        (7, b"abc", TypeError, "needs 8 bytes, not 3"),
        (8, np.zeros(2, [("tag", "i1"), ("gain", "f4")]), TypeError, "align=True"),
    ],
)
def test_a_wrong_argument_is_named(one_device, index, value, error, message):
    numbers = one_device.build(SOURCE, defines={"VALUE": 7}).kernel("numbers")
    arguments = [np.zeros(8, "i8"), 0, 0, 0, 0, 0, 0, bytes(8), None]
    numbers(*arguments, global_size=1)
    with pytest.raises(TypeError, match="takes 9 arguments, not 8"):
        numbers(*arguments[1:], global_size=1)
    arguments[index] = value
    with pytest.raises(error, match=message):
        numbers(*arguments, global_size=1)


def test_local_memory_and_ranges(program):
    x = pk.arange(8, dtype=pk.int32)
    reverse = program.kernel("reverse")
    reverse(x, pk.local(16), global_size=8, local_size=4)
    assert x.tolist() == [3, 2, 1, 0, 7, 6, 5, 4]
    program.kernel("places")(x, global_size=(2, 1), offset=(1, 1)).wait()
    assert x.tolist() == [3, 2, 1, 0, 7, 7, 7, 4]
    with pytest.raises(TypeError, match=r"needs local\(bytes\)"):
        reverse(x, 16, global_size=8)
    for sizes, message in [
        ({}, "needs the keyword global_size"),
        ({"global_size": 8, "group": 4}, "not group"),
        ({"global_size": -1}, "negative"),
        ({"global_size": ()}, "axes"),
        ({"global_size": 8, "local_size": 3}, "divide"),
    ]:
        with pytest.raises(ValueError, match=message):
            reverse(x, pk.local(16), **sizes)


def test_images(device):
    sample = device.build(IMAGES).kernel("sample")
    pixels = np.random.default_rng(1).integers(0, 256, (3, 5, 4), dtype="u1")
    shifted = pixels[:, [1, 2, 3, 4, 4]] / 255
    result = pk.empty((3, 5, 4), dtype=pk.float32)
    sample(pixels, pk.sampler(), result, global_size=(5, 3))
    assert_allclose(result, shifted, rtol=1e-6)
    sample(pk.image(pixels, order="bgra"), pk.sampler(addressing="clamp"), result, global_size=(5, 3))
    shifted[:, -1] = 0
    assert_allclose(result, shifted[..., [2, 1, 0, 3]], rtol=1e-6)


def test_building(device, tmp_path):
    with pytest.raises(pk.BuildError, match="missing_name"):
        device.build("kernel void k(global int* x) { *x = missing_name; }")
    with pytest.raises(FileNotFoundError):
        device.build_file(tmp_path / "none.cl")
    (tmp_path / "value.h").write_text("#define VALUE 7\n")
    (tmp_path / "é.cl").write_text('#include "value.h"\n' + SOURCE)
    program = device.build_file(tmp_path / "é.cl")
    assert sorted(program.kernel_names) == ["numbers", "places", "reverse", "scale"]
    with pytest.raises(ValueError, match="reverse"):
        program.kernel("none")
    x = np.zeros(1, "i4")
    pickle.loads(pickle.dumps(program.kernel("places")))(x, global_size=1)
    assert x[0] == 7


def test_a_launch_within_fuse_sees_deferred_arrays(program):
    @pk.fuse
    def work(x):
        before = x + 1
        program.kernel("scale")(x * 2, x, 10, global_size=x.size)
        return before

    x = pk.ones(3, dtype=pk.float32)
    assert (work(x).tolist(), x.tolist()) == ([2] * 3, [20] * 3)


def test_a_team_shares_a_launch(device):
    scale = pk.team([device, "serial"]).build(SOURCE, defines={"VALUE": 7}).kernel("scale")
    values = np.arange(4096, dtype="f4")
    for result in (np.zeros_like(values), pk.zeros(4096, dtype=pk.float32)):
        scale(values, result, 3, global_size=4096, local_size=64, divided=["x"])
        assert_array_equal(result, values * 3)


def test_guard_zones_catch_a_stray_write(device):
    if device.info.backend == "openmp":
        device = pk.device("opencl")
    guarded = pk.Runtime(guard_zones=True).device(device.id)
    places = guarded.build(SOURCE, defines={"VALUE": 7}).kernel("places")
    with pytest.raises(pk.CheckError, match="past the end"):
        places(pk.zeros(3, dtype=pk.int32, device=guarded), global_size=4)


def test_cuda_source(cuda):
    source = """template <class T> __global__ void fill(T* x, T value) {
      extern __shared__ float tile[]; tile[threadIdx.x] = value; x[threadIdx.x] = tile[threadIdx.x]; }"""
    fill = cuda.build(source, language="cuda", instantiations=["fill<short>"]).kernel("fill<short>")
    x = pk.zeros(4, dtype=pk.int16)
    fill(x, 9, global_size=4, shared_bytes=16)
    assert x.tolist() == [9] * 4


def test_outputs_in_one_numpy_array(device):
    source = """kernel void both(global float* a, global float* b) {
      a[get_global_id(0)] += 1; b[get_global_id(0) + 2] += 2; }"""
    both = device.build(source).kernel("both")
    values = np.zeros((4, 2), "f4")
    both(values[:, 0], values[:, 1], global_size=2)
    assert values.T.tolist() == [[1, 1, 0, 0], [0, 0, 2, 2]]
    both(values, values, global_size=2)
    assert values.ravel().tolist() == [2, 1, 3, 2, 0, 2, 0, 2]
    for first, second in [(values, values[1:]), (column := pk.asarray(values)[:, 0], column)]:
        with pytest.raises(ValueError, match="overlap"):
            both(first, second, global_size=1)
