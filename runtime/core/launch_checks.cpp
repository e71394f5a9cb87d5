#include "runtime/core/launch_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "runtime/core/device_state.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::core {
namespace {

std::string describe(const Extents& extents) {
  return fmt::format("{}", fmt::join(extents.data(), extents.data() + extents.rank(), ","));
}

// Integers may differ in signedness, and structs and complex numbers have no one element type.
bool same_representation(DType given, DType wanted) {
  const auto is_compound = [](DType type) { return is_complex(type) || type == DType::opaque; };
  if (given == wanted || is_compound(given) || is_compound(wanted)) return true;
  return is_integer(stored_as(given)) && is_integer(wanted) && size_of(given) == size_of(wanted);
}

std::string objection_to_image(const Argument& argument, const source::Parameter& parameter) {
  const std::optional<ImageFormat>& given = Internals::image_format(argument);
  const ImageFormat& wanted = parameter.image;
  if (!Internals::is_array(argument) || !given || given->axes != wanted.axes || given->kind != wanted.kind) {
    constexpr std::array kKinds{"", " and the kind `array`", " and the kind `buffer`"};
    return fmt::format("needs an image of {} axes{}, given by image()", wanted.axes,
                       kKinds.at(static_cast<std::size_t>(wanted.kind)));
  }
  if ((given->order == ImageFormat::Order::depth) != (wanted.order == ImageFormat::Order::depth))
    return wanted.order == ImageFormat::Order::depth ? "needs the order `depth`" : "is no depth image";
  if (argument.access() == Access::out && parameter.access == source::Access::read_only)
    return "is only read, so it cannot be an output";
  if (argument.access() == Access::in && parameter.access == source::Access::write_only)
    return "is only written, so it cannot be an input";
  return {};
}

// Empty if the argument suits the parameter.
std::string objection(const Argument& argument, const source::Parameter& parameter) {
  using source::ParameterKind;
  switch (parameter.kind) {
    case ParameterKind::global_buffer:
    case ParameterKind::constant_buffer:
      if (!Internals::is_array(argument)) return "needs an array, given by in(), out() or inout()";
      if (Internals::image_format(argument)) return "needs an array, not an image";
      if (argument.access() == Access::out && parameter.access == source::Access::read_only) {
        return "is only read, so it cannot be an output";
      }
      if (std::string why = objection_to_layout(argument.array(), parameter); !why.empty()) return why;
      break;
    case ParameterKind::local:
      return Internals::kind(argument) == ArgumentKind::local ? ""
                                                              : "needs local memory, given by local(bytes)";
    case ParameterKind::value:
      if (Internals::kind(argument) != ArgumentKind::value) return "needs a value";
      if (Internals::image_format(argument)) return "needs a value, not an image";
      if (same_representation(argument.dtype(), parameter.element) && parameter.bytes != 0 &&
          parameter.bytes != Internals::value(argument).size()) {
        return fmt::format("needs {} bytes, not {}", parameter.bytes, Internals::value(argument).size());
      }
      break;
    case ParameterKind::sampler:
      return Internals::kind(argument) == ArgumentKind::sampler ? "" : "needs a Sampler";
    case ParameterKind::image:
      return objection_to_image(argument, parameter);
    case ParameterKind::unsupported:
      break;
  }
  if (same_representation(argument.dtype(), parameter.element)) return {};
  return fmt::format("needs {}, not {}", name_of(parameter.element), name_of(argument.dtype()));
}

void check_group(const Entry& entry, const DeviceState& state, const Range& range) {
  const KernelInfo& built = entry.info;
  const DeviceInfo& device = state.info();
  const auto refusal = [&](std::string_view why) {
    return fmt::format("{} cannot run in work-groups of {} on {}: {}", built.name, describe(range.local),
                       state.label(), why);
  };
  if (range.local.rank() != range.global.rank()) {
    throw InputError(
        refusal(fmt::format("the range {} has a different number of axes", describe(range.global))));
  }
  // All three axes count: one that the range leaves out has size 1, and CUDA would not reject the launch.
  if (const Extents& required = entry.required_group;
      required.rank() != 0 && !std::equal(required.data(), required.data() + 3, range.local.data())) {
    throw InputError(refusal(fmt::format("its reqd_work_group_size is {}", describe(required))));
  }
  std::size_t items = 1;
  for (std::size_t axis = 0; axis < range.local.rank(); ++axis) {
    const std::size_t size = range.local[axis];
    if (size == 0 || range.global[axis] % size != 0) {
      throw InputError(
          refusal(fmt::format("{} does not divide the global size {}", size, range.global[axis])));
    }
    if (size > device.max_group_extents[axis]) {
      throw UnsupportedError(refusal(
          fmt::format("the work-group limit along axis {} is {}", axis, device.max_group_extents[axis])));
    }
    items *= size;
  }
  if (items > built.max_group_size) {
    throw UnsupportedError(refusal(fmt::format(
        "the {}'s work-group limit is {} work-items", items > device.max_group_size ? "device" : "kernel",
        items > device.max_group_size ? device.max_group_size : built.max_group_size)));
  }
}

void check_offset(const Entry& entry, const Range& range) {
  for (unsigned axis = 0; axis < range.offset.rank(); ++axis) {
    if (range.offset[axis] == 0) continue;
    const std::string& name = entry.info.name;
    if (!entry.takes_offset)
      throw InputError(fmt::format("{} is a CUDA kernel, which takes no offset", name));
    if (axis >= range.global.rank()) {
      throw InputError(fmt::format("{} is launched with an offset along axis {}, which the range {} lacks",
                                   name, axis, describe(range.global)));
    }
    if (range.offset[axis] > SIZE_MAX - range.global[axis])
      throw InputError(fmt::format("{} is launched with an offset that puts its ids past 64 bits", name));
  }
}

}  // namespace

std::string objection_to_layout(const AnyArray& array, const source::Parameter& parameter) {
  if (parameter.bytes == 0 || array.size() == 0) return {};
  const std::size_t given = Internals::element_bytes(array);
  if (array.dtype() == DType::opaque) {
    const bool has_padding = parameter.element == DType::opaque || parameter.lanes == 3;
    if (!has_padding || given % parameter.bytes == 0 || parameter.bytes % given == 0) return {};
    return fmt::format("needs elements of {} bytes, with their padding, not {}", parameter.bytes, given);
  }
  const std::size_t row = array.shape().size() > 1 ? array.shape().back() : 0;
  const std::size_t room = parameter.bytes / given;
  std::size_t unpadded = 0;
  for (const source::Field& field : parameter.fields) unpadded += field.count * size_of(field.element);
  if (unpadded != 0 && unpadded != parameter.bytes && row * given == unpadded) {
    return fmt::format("needs rows of {} bytes, with the struct's padding, not {}", parameter.bytes,
                       unpadded);
  }
  if (parameter.lanes != 3 || given != size_of(parameter.element) || row == room || (row != 3 && row != 4))
    return {};
  return room == 4 ? "needs a last axis of 4, not 3: a vector of three takes the room of four. Pad each row, "
                     "or take a pointer to scalars and use vload3 and vstore3"
                   : "needs a last axis of 3, not 4: in CUDA a vector of three has no padding";
}

void require_supported(const source::KernelSignature& kernel) {
  for (const source::Parameter& parameter : kernel.parameters) {
    if (parameter.kind != source::ParameterKind::unsupported) continue;
    throw UnsupportedError(
        fmt::format("{} cannot run: its parameter '{}' has the type {}, which no launch can supply",
                    kernel.name, parameter.name, parameter.type));
  }
}

std::string describe_argument(const KernelState& kernel, std::size_t index) {
  if (kernel.signature == nullptr) return fmt::format("argument {}", index + 1);
  return fmt::format("argument {} ({})", index + 1, kernel.signature->parameters.at(index).name);
}

void check_arguments(const KernelState& kernel, std::span<const Argument> arguments) {
  const std::string& name = kernel.entry->info.name;
  if (kernel.signature != nullptr) require_supported(*kernel.signature);
  const std::size_t wanted = kernel.signature != nullptr
                                 ? kernel.signature->parameters.size()
                                 : kernel.entry->parameter_count.value_or(arguments.size());
  if (arguments.size() != wanted) {
    const bool too_few = arguments.size() < wanted;
    throw TypeError(
        fmt::format("{} takes {} arguments, not {}{}", name, wanted, arguments.size(),
                    too_few ? ": " + describe_argument(kernel, arguments.size()) + " is missing" : ""));
  }
  if (kernel.signature == nullptr) return;
  for (std::size_t index = 0; index < wanted; ++index) {
    const source::Parameter& parameter = kernel.signature->parameters[index];
    if (const std::string why = objection(arguments[index], parameter); !why.empty()) {
      throw TypeError(fmt::format("{} of {} is a {}, and {}", describe_argument(kernel, index), name,
                                  parameter.type, why));
    }
  }
}

void check_range(const Entry& entry, const DeviceState& state, const Range& range,
                 std::span<const Argument> arguments) {
  const std::string& name = entry.info.name;
  if (range.global.rank() == 0) throw InputError(fmt::format("{} is launched with no global size", name));
  check_offset(entry, range);
  if (range.local.rank() != 0) check_group(entry, state, range);
  std::size_t local_bytes = entry.declared_local_bytes;
  const auto add = [&](std::size_t bytes) {
    local_bytes += std::min(bytes, SIZE_MAX - local_bytes);
  };  // saturating
  add(range.shared_bytes);
  for (const Argument& argument : arguments) add(Internals::local_bytes(argument));
  if (const std::size_t limit = state.info().local_memory_bytes; local_bytes > limit) {
    throw UnsupportedError(fmt::format("{} asks for {} of local memory, and the limit on {} is {}", name,
                                       describe_bytes(local_bytes), state.label(), describe_bytes(limit)));
  }
}

}  // namespace polykern::core
