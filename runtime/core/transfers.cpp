// Copies and fills that a caller asks for. Those that residency needs are in storage.cpp.
#include <polykern/device.hpp>
#include <polykern/error.hpp>

#include "runtime/core/device_state.hpp"
#include "runtime/core/launch.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/storage.hpp"

namespace polykern {
namespace {

using core::Internals;

template <class Enqueue>
Event queue_transfer(const std::shared_ptr<core::DeviceState>& device, std::span<const Argument> arrays,
                     Enqueue enqueue) {
  if (arrays.front().array().size() == 0) return {};
  core::Bindings bindings(*device, arrays, core::Bindings::Slices::whole_memory);
  enqueue(device->driver(), bindings.arguments());
  const core::Position end = device->queued();
  bindings.queued(end);
  return Internals::event(device, end.ticket, nullptr);
}

}  // namespace

void Device::upload(const AnyArray& to, std::span<const std::byte> from) const {
  core::require_same_bytes(to.size_bytes(), from.size());
  Internals::storage(to).write_rows(*state_, {const_cast<std::byte*>(from.data()), from.size()},
                                    Internals::first_byte(to));
}

Event Device::copy(const AnyArray& to, const AnyArray& from) const {
  core::require_same_bytes(to.size_bytes(), from.size_bytes());
  if (Internals::overlap(to, from)) throw InputError("the two ends of a copy overlap");
  return queue_transfer(state_, std::array{out(to), in(from)}, [&](core::Driver& driver, auto bound) {
    driver.copy(*bound[0].memory, Internals::first_byte(to), *bound[1].memory, Internals::first_byte(from),
                to.size_bytes());
  });
}

Event Device::fill(const AnyArray& array, std::byte value) const {
  return queue_transfer(state_, std::array{out(array)}, [&](core::Driver& driver, auto bound) {
    driver.fill(*bound[0].memory, Internals::first_byte(array), array.size_bytes(), value);
  });
}

}  // namespace polykern
