#include "runtime/core/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>
#include <polykern/interop.hpp>

#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/launch_checks.hpp"
#include "runtime/core/storage.hpp"

namespace polykern {
namespace core {
namespace {

Extents leading_axes(const Extents& extents, unsigned rank) {
  if (rank == 1) return {extents[0]};
  return rank == 2 ? Extents(extents[0], extents[1]) : extents;
}

void check_guard_zones(const KernelState& kernel, std::span<const Argument> arguments) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (!Internals::is_array(arguments[index])) continue;
    const std::string damage = Internals::storage(arguments[index].array()).inspect_guards(*kernel.device);
    if (damage.empty()) continue;
    throw CheckError(fmt::format("{} wrote outside {} on {}: {}", kernel.entry->info.name,
                                 describe_argument(kernel, index), kernel.device->label(), damage));
  }
}

// Whether the kernel may write an array that the caller gave only as an input, or an image that it reads.
bool may_write_input(const KernelState& kernel, std::span<const Argument> arguments, std::size_t index) {
  const Argument& argument = arguments[index];
  if (!Internals::is_array(argument) || argument.access() != Access::in || argument.array().size() == 0)
    return false;
  if (Internals::image_format(argument)) return is_also_output(argument, arguments);
  return kernel.signature != nullptr && kernel.signature->parameters[index].may_write &&
         !is_also_output(argument, arguments);
}

AnyArray copy_on_device(DeviceState& device, const AnyArray& array) {
  AnyArray copy = Internals::zeros_like(array, array.shape());
  Internals::storage(copy).mark_scratch();
  Internals::device(device.shared_from_this()).copy(copy, array);
  return copy;
}

// A write to an input would change the caller's array under zero copy, but only the device's copy otherwise.
// For consistency such a kernel always gets a copy. Empty if it needs none.
std::vector<Argument> with_inputs_protected(const KernelState& kernel, std::span<const Argument> arguments) {
  std::vector<Argument> replaced;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (!may_write_input(kernel, arguments, index)) continue;
    if (replaced.empty()) replaced.assign(arguments.begin(), arguments.end());
    const AnyArray copy = copy_on_device(*kernel.device, arguments[index].array());
    const std::optional<ImageFormat>& format = Internals::image_format(arguments[index]);
    replaced[index] = format ? image(in(copy), *format) : inout(copy);
  }
  return replaced;
}

void check_inputs_unchanged(const KernelState& kernel, std::span<const Argument> given,
                            std::span<const Argument> used) {
  for (std::size_t index = 0; index < used.size(); ++index) {
    if (given[index].access() == used[index].access() ||
        std::ranges::equal(given[index].array().read_bytes(), used[index].array().read_bytes()))
      continue;
    throw CheckError(fmt::format("{} wrote to {}, which is given as an input: make it inout",
                                 kernel.entry->info.name, describe_argument(kernel, index)));
  }
}

}  // namespace

bool is_also_output(const Argument& argument, std::span<const Argument> arguments) {
  return Internals::is_array(argument) && std::ranges::any_of(arguments, [&](const Argument& other) {
           return &other != &argument && Internals::is_array(other) && other.access() != Access::in &&
                  Internals::overlap(other.array(), argument.array());
         });
}

Extents Entry::group_for(const Range& range) const {
  if (range.local.rank() != 0) return range.local;
  constexpr std::size_t kUsualSize = 256;
  constexpr std::array<std::size_t, 3> kLongest{kUsualSize, kUsualSize, 64};
  std::array<std::size_t, 3> sizes{};
  std::size_t room = std::min(kUsualSize, info.max_group_size);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    sizes[axis] = std::min({room, kLongest[axis], range.global[axis]});
    while (range.global[axis] % sizes[axis] != 0) --sizes[axis];
    room /= sizes[axis];
  }
  return {sizes[0], sizes[1], sizes[2]};
}

Bindings::Bindings(DeviceState& device, std::span<const Argument> arguments, Slices slices)
    : device_(device) {
  bound_.reserve(arguments.size());
  try {
    for (const Argument& argument : arguments) {
      BoundArgument& bound = bound_.emplace_back(BoundArgument{&argument, nullptr});
      if (!Internals::is_array(argument)) continue;
      const AnyArray& array = argument.array();
      if (array.size() == 0) continue;
      bound.memory =
          Internals::storage(array).bind(device, Internals::storage_access(array, argument.access()));
      if (slices == Slices::own_memory && Internals::first_byte(array) != 0)
        bound.memory = memory_of_slice(array, *bound.memory);
    }
  } catch (...) {
    release();
    throw;
  }
}

Memory* Bindings::memory_of_slice(const AnyArray& slice, Memory& whole) {
  const std::size_t first_byte = Internals::first_byte(slice);
  if (const std::size_t alignment = device_.info().alignment_bytes; first_byte % alignment != 0) {
    throw InputError(fmt::format("a slice for a kernel on {} must start at a multiple of {} bytes, not at {}",
                                 device_.label(), alignment, first_byte));
  }
  return slices_.emplace_back(device_.driver().slice(whole, first_byte, slice.size_bytes())).get();
}

void Bindings::release() noexcept {
  for (const BoundArgument& bound : bound_) {
    if (bound.memory == nullptr) continue;
    Internals::storage(bound.argument->array())
        .unbind(device_, bound.argument->access(), position_ ? &*position_ : nullptr);
  }
}

Position launch(const KernelState& kernel, Range range, std::span<const Argument> arguments, Timing timing) {
  DeviceState& device = *kernel.device;
  Driver& driver = device.driver();
  if (range.local.rank() == 0 && kernel.entry->required_group.rank() != 0) {
    range.local = leading_axes(kernel.entry->required_group, range.global.rank());
  }
  check_arguments(kernel, arguments);
  Specialization specialization = kernel.entry->specialization_for(range, arguments);
  const bool is_usual = specialization == Specialization();
  if (!is_usual) specialization.kernel = kernel.entry->info.name;
  Entry& entry = is_usual ? *kernel.entry : kernel.program->specialized(device, specialization);
  check_range(entry, device, range, arguments);
  if (range.global[0] == 0 || range.global[1] == 0 || range.global[2] == 0) return {};

  Trace& trace = device.context().trace;
  const bool watched = device.stopwatch().running();
  if (trace.enabled() || watched) timing = Timing::whole;

  const std::vector<Argument> replaced = with_inputs_protected(kernel, arguments);
  const std::span<const Argument> used = replaced.empty() ? arguments : replaced;
  Position position;
  {
    Bindings bindings(device, used);
    position = device.queued(device.allocator().retry_after_trim(
        [&] { return driver.launch(entry, range, bindings.arguments(), timing); }));
    // A signal that only marks a start does not say when the arrays are free.
    bindings.queued(position.signal && position.signal->marks_end ? position
                                                                  : Position{position.ticket, nullptr});
  }
  device.launches.fetch_add(1, std::memory_order_relaxed);
  if (watched) device.stopwatch().add(position);
  if (trace.enabled()) trace.add_kernel(device.info().id, entry.info.name, position.signal);
  if (device.context().options.guard_zones) {
    check_guard_zones(kernel, used);
    check_inputs_unchanged(kernel, arguments, replaced);
  }
  return position;
}

}  // namespace core

const KernelInfo& Kernel::info() const { return state_->entry->info; }

Event Kernel::launch(const Range& range, std::span<const Argument> arguments) const {
  core::Position position =
      core::launch(*state_, range, arguments, range.timed ? core::Timing::whole : core::Timing::none);
  return core::Internals::event(state_->device, position.ticket, std::move(position.signal));
}

Event with_native(const Device& device, const std::vector<Argument>& arrays,
                  const std::function<void(const NativeHandles&)>& enqueue) {
  core::DeviceState& state = core::state_of(device);
  core::Driver& driver = state.driver();
  core::Bindings bindings(state, arrays);
  NativeHandles handles{};
  for (const core::BoundArgument& bound : bindings.arguments())
    handles.buffers.push_back(bound.memory == nullptr ? nullptr : bound.memory->native());
  try {
    driver.with_native_queue([&](void* queue) {
      handles.queue = queue;
      enqueue(handles);
    });
  } catch (...) {
    bindings.queued(state.queued());  // some of the work may be in the queue
    throw;
  }
  const core::Position end = state.queued();
  bindings.queued(end);
  return core::Internals::event(core::Internals::state(device), end.ticket, nullptr);
}

}  // namespace polykern
