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
std::atomic<std::thread::id> exiting_thread{};
bool is_torn_fork = false;

// Python ends a daemon thread that asks for the GIL during exit, which would unwind through C++ and abort.
void park_if_exiting() {
  const std::thread::id exiting = exiting_thread;
  if (exiting == std::thread::id() || exiting == std::this_thread::get_id()) return;
  --threads_in_library;
  for (;;) std::this_thread::sleep_for(1h);
}

// Drivers' exit handlers must not meet a call in progress.
void drain_before_exit() {
  const nb::gil_scoped_release released;
  exiting_thread = std::this_thread::get_id();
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
  park_if_exiting();
}

WithoutGil::~WithoutGil() {
  park_if_exiting();
  PyEval_RestoreThread(thread_);
  --threads_in_library;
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
  core.def("drain_before_exit", drain_before_exit);
  core.def("note_fork", [] { is_torn_fork = threads_in_library.exchange(0) != 0 || is_torn_fork; });
}

}  // namespace polykern::python
