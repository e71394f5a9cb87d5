#pragma once

#include <polykern/device.hpp>

#include "package.hpp"

namespace polykern::python {

/// Throws DeviceError in a child that was forked while another thread was in the library, holding its locks.
void require_no_torn_fork();

/// Releases the GIL for a call of the library, which may build, copy or wait. Python ends a daemon thread
/// that wants it back during exit, by an unwinding that C++ would not survive, so such a thread parks.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* thread_;
};

template <class Work>
auto without_gil(const Work& work) {
  const WithoutGil released;
  return work();
}

/// Calls back into Python, which may end the thread in the same way.
nb::object call_python(nb::handle function, const nb::tuple& arguments, nb::handle keywords = {});

/// Drops a reference whose destructor may wait for a device.
void release_without_gil(std::shared_ptr<const void> held) noexcept;

/// These wait without the GIL, and run Python's signal handlers meanwhile.
void wait_for(const Device& device, const Event& event);
void wait_for(const Device& device);

}  // namespace polykern::python
