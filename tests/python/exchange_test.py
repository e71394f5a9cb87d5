"""Memory that is shared with numpy, PyTorch and CuPy."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import polykern as pk

TYPES = [*pk.__array_namespace_info__().dtypes(device="openmp"), "float16"]


@pytest.mark.parametrize("dtype", TYPES)
def test_every_type_makes_the_round_trip(device, dtype):
    values = np.arange(6).reshape(2, 3).astype(dtype)
    for given in (values, values[:0], values[1, 1, ...]):
        assert_array_equal(np.asarray(pk.asarray(given)), given, strict=True)


@pytest.mark.parametrize("take", [pk.asarray, pk.from_dlpack])
def test_each_side_sees_what_the_other_writes(cpu, take):
    values = np.zeros((4, 6))
    part = values[::-2, 1:]
    x = take(part)
    assert x.device == cpu
    for step in range(3):
        part += 1
        x *= 2
        assert float(pk.sum(x)) == values.sum() == 10 * (2 ** (step + 2) - 2)
    assert np.shares_memory(np.from_dlpack(x), values)


@pytest.mark.parametrize("give", [np.asarray, np.from_dlpack])
def test_numpy_gets_our_memory(cpu, give):
    x = pk.zeros(1000)
    values = give(x[::2])
    x += 1
    values[0] = 5
    assert values[1] == 1 and float(pk.sum(x)) == 1004
    del x
    gc.collect()
    pk.full(1000, -1.0)
    assert values.sum() == 504


def test_an_array_holds_numpy_memory_only_while_it_lives(cpu):
    values = np.arange(5.0)
    alive = weakref.ref(values)
    x = pk.asarray(values)[1:]
    del values
    assert x.tolist() == [1, 2, 3, 4] and alive() is not None
    del x
    assert alive() is None


def test_overlap_is_seen_through_numpy(cpu):
    x = pk.arange(100000)
    x[1:] = np.asarray(x)[:-1]
    assert_array_equal(x[1:], np.arange(99999))


def test_threads_write_interleaved_views(cpu):
    values = np.zeros((50, 2))

    def count_up(column):
        for _ in range(200):
            column += 1

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(count_up, map(pk.asarray, values.T)))
    assert np.all(values == 200)


def test_a_workload_does_not_remember_what_numpy_has_changed(cpu):
    points = np.float32([[0, 0], [5, 5]])
    references = pk.asarray(points)
    assert pk.knn(references, points[:1] + 1, 1).indices.tolist() == [[0]]
    points[0, 0] = np.nan
    with pytest.raises(ValueError, match="finite|NaN"):
        pk.knn(references, points[1:], 1)


def test_what_is_read_only_stays_so(cpu):
    values = np.arange(3.0)
    values.flags.writeable = False
    x = pk.asarray(values)
    with pytest.raises(ValueError, match="cannot be written"):
        x += 1
    assert (x + 1).tolist() == [1, 2, 3] and values.tolist() == [0, 1, 2]
    assert not np.asarray(x).flags.writeable and not np.asarray(pk.broadcast_to(+x, (2, 3))).flags.writeable


def test_copy_is_obeyed(device):
    values = np.arange(4.0)
    copied = pk.asarray(values, copy=True)
    np.array(copied)[1] = values[0] = 9
    np.from_dlpack(copied, device="cpu", copy=True)[2] = 9
    assert copied.tolist() == [0, 1, 2, 3]
    unaligned = np.frombuffer(bytes(17), "f8", offset=1)
    for given, dtype in [([1], None), (values, pk.float32), (values.astype(">f8"), None), (unaligned, None)]:
        with pytest.raises(ValueError, match="copy is False"):
            pk.asarray(given, dtype=dtype, copy=False)
        assert_array_equal(pk.asarray(given, dtype=dtype), given)


def test_a_gpu_is_sent_only_the_elements_of_a_view(device):
    column = np.ones((1000, 1000))[:, 0]
    before = device.activity().uploaded_bytes
    assert float(pk.sum(pk.asarray(column, copy=True) + column)) == 2000
    assert device.activity().uploaded_bytes - before <= 2 * column.nbytes


class Producer:
    """Has only DLPack, from before its version 1.0."""

    def __init__(self, values, kind=1):
        self.capsule, self.kind = values.__dlpack__(), kind

    def __dlpack__(self, *, stream=None):
        return self.capsule

    def __dlpack_device__(self):
        return self.kind, 0


def test_other_producers(device):
    once = Producer(np.arange(3))
    assert (pk.asarray([1, 1, 1]) + once).tolist() == [1, 2, 3]
    with pytest.raises(BufferError, match="unused"):
        pk.from_dlpack(once)
    with pytest.raises(BufferError, match="device type 10"):
        pk.from_dlpack(Producer(np.arange(3), kind=10))


@pytest.fixture(params=["torch", "cupy"])
def other(request, cuda):
    """A library on the same card: itself, a new stream's scope, and a way to keep its stream busy."""
    library = pytest.importorskip(request.param)
    if request.param == "torch":
        return library, lambda: library.cuda.stream(library.cuda.Stream()), lambda: library.cuda._sleep(10**8)
    spin = library.RawKernel(
        'extern "C" __global__ void spin() { for (auto end = clock64() + 100000000; clock64() < end;); }',
        "spin",
    )
    return library, lambda: library.cuda.Stream(non_blocking=True), lambda: spin((1,), (1,), ())


def keep_busy(device):
    source = 'extern "C" __global__ void spin() { for (auto end = clock64() + 100000000; clock64() < end;); }'
    device.build(source, language="cuda").kernel("spin")(global_size=1)


def test_a_tensor_is_shared_with_no_transfer(cuda, other):
    library = other[0]
    before = cuda.activity()
    x = pk.reshape(pk.arange(35, dtype=pk.float32), (5, 7))
    theirs = library.from_dlpack(x)
    back = pk.from_dlpack(theirs[1:, 1::2])  # which starts at no aligned address
    assert back.device == cuda
    back *= -1
    theirs += 1
    x[0] = theirs[1]
    assert cuda.activity()[2:] == before[2:]
    expected = np.arange(35.0).reshape(5, 7)
    expected[1:, 1::2] *= -1
    expected += 1
    expected[0] = expected[1]
    assert theirs.tolist() == x.tolist() == expected.tolist()
    assert library.from_dlpack(x[::-1]).tolist() == expected[::-1].tolist()


def test_streams_are_respected(cuda, other):
    library, new_stream, keep_theirs_busy = other
    for _ in range(2):  # the first builds kernels, which takes long enough to hide a race
        with new_stream():
            x = pk.zeros(1000)
            keep_busy(cuda)
            x += 1
            theirs = library.from_dlpack(x)
            assert float(theirs.sum()) == 1000
            keep_theirs_busy()
            doubled = theirs * 2
            assert float(pk.sum(pk.from_dlpack(doubled))) == 2000


def test_later_work_is_ordered_with_the_default_stream(cuda, other):
    library, _, keep_theirs_busy = other
    x = pk.zeros(1000)
    theirs = library.from_dlpack(x)
    for step in range(1, 4):
        keep_theirs_busy()
        theirs += 1
        keep_busy(cuda)
        x *= 2
        assert float(theirs[0]) == float(x[0]) == 2 ** (step + 1) - 2


def test_memory_is_not_reused_while_the_other_side_reads_it(cuda, other):
    library, new_stream, keep_theirs_busy = other
    for _ in range(2):
        with new_stream():
            theirs = library.from_dlpack(pk.ones(1000))
            keep_theirs_busy()
            total = theirs.sum()
            del theirs
            pk.zeros(1000)
            assert float(total) == 1000
            ours = pk.from_dlpack(library.from_dlpack(pk.ones(1000)) * 3)
            keep_busy(cuda)
            result = pk.sum(ours)
            del ours
            library.zeros_like(
                library.from_dlpack(
                    pk.empty(1000),
                )
            )
            assert float(result) == 3000


def test_shared_memory_is_never_evicted(cuda, other):
    small = pk.Runtime(memory_limit=3 << 20).device(cuda.id)
    x = pk.ones(1 << 17, device=small)
    theirs = other[0].from_dlpack(x)
    others = [pk.zeros(1 << 17, device=small) for _ in range(6)]
    x += others[0] + 1
    assert float(theirs.sum()) == 2 << 17
