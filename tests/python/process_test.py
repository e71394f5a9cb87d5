"""Imports, threads, signals, forks and exits, each in an interpreter of its own."""

import subprocess
import sys
import textwrap

import pytest

# Long enough that a test hangs, rather than passes, if it is not stopped.
ENDLESS_LIFE = "pk.life(np.eye(512), 2**60)"
SPIN = """
spin = pk.default_device().build('''kernel void spin(global float* x, long turns) {
  for (long i = 0; i < turns; ++i) *x = *x * 0.5f + 1; }''').kernel('spin')
x = pk.zeros(1, dtype=pk.float32)
spin(x, 1, global_size=1).wait()
"""


def run(script, device=None):
    start = "import numpy as np, os, signal, sys, threading, time, polykern as pk\n"
    start += f"pk.set_default_device('{device}')\n" if device else ""
    done = subprocess.run(
        [sys.executable, "-c", start + textwrap.dedent(script)], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_importing_starts_no_driver_and_no_thread():
    script = """
        maps = open('/proc/self/maps').read()
        print([name for name in ('OpenCL', 'pocl', 'libcuda', 'nvrtc') if name in maps])
        print(threading.active_count())
        pk.ones(3, device='openmp') + 1
        print('OpenCL' in open('/proc/self/maps').read())
        pk.devices()
        print('OpenCL' in open('/proc/self/maps').read())
    """
    assert run(script) == ["[]", "1", "False", "True"]


@pytest.mark.parametrize(
    "work",
    [
        ENDLESS_LIFE,
        "pk.fractal(iterations=10**6, width=2048, height=50000, center=-1.7548776, span=1e-3)",
        "pk.bench('add', devices=pk.default_device(), size=list(range(1, 9999)), seconds=9)",
    ],
)
def test_ctrl_c_stops_long_work(device, work):
    script = f"""
        pk.life(np.eye(512))
        threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {work}
        except KeyboardInterrupt as interrupt:
            print(type(interrupt.__context__).__name__)
            print(int(pk.sum(pk.life(np.ones((2, 2)), edges='dead'))), signal.set_wakeup_fd(-1))
    """
    assert run(script, device) == ["Cancelled", "4", "-1"]


def test_ctrl_c_ends_a_wait_and_other_threads_run_meanwhile(device):
    if device.info.backend == "openmp":
        device = "opencl"
    script = """
        spin(x, 2**62, global_size=1)
        for wait in (x.device.finish, x.tolist, x.item):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                wait()
            except KeyboardInterrupt:
                print('stopped', flush=True)
        os._exit(0)
    """
    assert run(SPIN + textwrap.dedent(script), device) == ["stopped"] * 3


def test_a_call_releases_the_gil(device):
    # With no forced switches, the main thread runs again only when the other gives up the GIL.
    script = """
        def work():
            while True:
                x + 1
        x = pk.ones(10)
        sys.setswitchinterval(1000)
        threading.Thread(target=work, daemon=True).start()
        print('done')
    """
    assert run(script, device) == ["done"]


@pytest.mark.parametrize(
    "work", ["(x + 1).tolist()", "pk.fuse(lambda: time.sleep(0.001))()", "x[:1] + np.ones((99999, 9))[:, 0]"]
)
def test_a_daemon_may_be_at_work_at_exit(device, work):
    script = f"""
        def work():
            while True:
                {work}
                turns.release()
        x, turns = pk.ones(100000), threading.Semaphore(0)
        for _ in range(2):
            threading.Thread(target=work, daemon=True).start()
        for _ in range(20):
            turns.acquire()
        kept = np.asarray(pk.asarray(np.ones(3)))
        print('done')
    """
    assert run(script, device) == ["done"]


def test_an_exit_handler_may_wait_for_a_daemon():
    script = """
import atexit, threading
def finish():
    go.set()
    worker.join()
atexit.register(finish)
import polykern as pk
go = threading.Event()
work = lambda: go.wait() and print(pk.sum(pk.ones(3, device='openmp')))
worker = threading.Thread(target=work, daemon=True)
worker.start()
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120) == "3.0\n"


def test_threads_share_arrays(device):
    script = """
        from concurrent.futures import ThreadPoolExecutor
        x = pk.asarray(np.arange(1000))
        work = pk.fuse(lambda n: int(pk.sum(x * n + np.ones(1000, int))))
        print(list(ThreadPoolExecutor(4).map(work, range(400))) == [499500 * n + 1000 for n in range(400)])
    """
    assert run(script, device) == ["True"]


def test_a_fork_gives_an_error_rather_than_a_hang(device):
    script = """
        x = pk.ones(1 << 22) + 1
        x.device.finish()
        if os.fork() == 0:
            for call in (lambda: x + 1, pk.fractal, lambda: pk.sort(x)):
                try:
                    call()
                except pk.DeviceError as error:
                    print('fork' in str(error))
            del x
            print(pk.sum(pk.ones(5, device='serial')))
            sys.exit()
        print(os.wait()[1], x[0])
    """
    if device.info.compute_units == 1:
        pytest.skip("a device with one thread works after a fork")
    assert run(script, device) == ["True"] * 3 + ["5.0", "0", "2.0"]


def test_a_fork_while_another_thread_is_in_a_call():
    script = f"""
        threading.Thread(target=lambda: {ENDLESS_LIFE}, daemon=True).start()
        while os.fork() != 0:
            if os.wait()[1] != 0:
                os._exit(0)
            time.sleep(0.1)
        try:
            pk.ones(1)
        except pk.DeviceError as error:
            print('spawn' in str(error), flush=True)
            os._exit(1)
        os._exit(0)
    """
    assert run(script, "serial") == ["True"]


def test_many_small_operations_hold_nothing(device):
    script = """
        import ctypes, gc
        class Heap(ctypes.Structure):
            _fields_ = [(name, ctypes.c_size_t) for name in 'a b c d mapped f g used i j'.split()]
        mallinfo = ctypes.CDLL(None).mallinfo2
        mallinfo.restype = Heap
        x, values, fused = pk.ones(10), np.ones(10), pk.fuse(lambda x: x[1:] * 2 + 1)
        def held_after(turns):
            for _ in range(turns):
                np.asarray(fused(x + values)), float(x[0])
            gc.collect()
            return mallinfo().used + 16 * sys.getallocatedblocks()
        print(*np.diff([held_after(2000) for _ in range(5)]))
    """
    # A driver's pools grow in steps, for a while. A leak shows in every period.
    growths = [int(growth) for growth in run(script, device)]
    assert min(growths) < 2000 * 16, growths


def test_the_command():
    done = subprocess.run(
        [sys.executable, "-m", "polykern", "devices", "-d", "serial"], capture_output=True, text=True
    )
    assert done.returncode == 0 and "serial" in done.stdout
