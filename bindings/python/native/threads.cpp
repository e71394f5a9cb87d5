// The GIL, signals, forks and the interpreter's exit.
#include "threads.hpp"

#include <atomic>
#include <chrono>
#include <stop_token>
#include <thread>

namespace polykern::python {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::atomic<int> threads_in_library{0};
bool is_torn_fork = false;

[[noreturn]] void park() {
  for (;;) std::this_thread::sleep_for(1h);
}

// Once the interpreter is gone no call can start, and drivers' exit handlers must not meet one in progress.
void drain_before_exit() {
  for (const auto deadline = Clock::now() + 10s; threads_in_library != 0 && Clock::now() < deadline;)
    std::this_thread::sleep_for(1ms);
}

}  // namespace

void require_no_torn_fork() {
  if (is_torn_fork) {
    throw DeviceError(
        "polykern cannot be used after a fork during which another thread was in it: start the process with "
        "'spawn' or 'forkserver'");
  }
}

WithoutGil::WithoutGil() {
  require_no_torn_fork();
  ++threads_in_library;
  thread_ = PyEval_SaveThread();
}

WithoutGil::~WithoutGil() {
  --threads_in_library;
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    park();
  }
}

nb::object call_python(nb::handle function, const nb::tuple& arguments, nb::handle keywords) {
  PyObject* result = nullptr;
  try {
    result = PyObject_Call(function.ptr(), arguments.ptr(), keywords.ptr());
  } catch (...) {
    park();
  }
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

void release_without_gil(std::shared_ptr<const void> held) noexcept {
  if (is_torn_fork) return void(new auto(std::move(held)));  // its destructor takes locks
  const WithoutGil released;
  held.reset();
}

void wait_for(const Device& device, const Event& event) {
  // A GPU's own wait spins too. A CPU's kernels need the core.
  const Clock::duration spin = device.info().type == DeviceType::cpu ? Clock::duration(50us) : 20ms;
  const auto start = Clock::now();
  const auto ends_soon = [&] {
    for (const auto deadline = Clock::now() + 50ms; !event.done();) {
      const auto now = Clock::now();
      if (now > deadline) return false;
      if (now - start > spin) std::this_thread::sleep_for(std::min<Clock::duration>((now - start) / 64, 1ms));
    }
    event.wait();  // throws if a command failed
    return true;
  };
  while (!without_gil(ends_soon)) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
}

void wait_for(const Device& device) {
  if (device.info().capabilities().is_asynchronous)
    wait_for(device, without_gil([&] { return device.mark(); }));
}

void bind_threads(nb::module_& core) {
  nb::class_<std::stop_source>(core, "Stop").def(nb::init<>()).def("request", [](std::stop_source& stop) {
    stop.request_stop();
  });
  Py_AtExit(drain_before_exit);
  core.def("note_fork", [] { is_torn_fork = threads_in_library.exchange(0) != 0 || is_torn_fork; });
}

}  // namespace polykern::python
