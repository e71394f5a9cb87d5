#pragma once

#include "runtime/core/program.hpp"

namespace polykern::core {

/// Throws InputError, naming the parameter, unless the arguments suit the kernel.
void check_arguments(const KernelState& kernel, std::span<const Argument> arguments);

/// Why the kernel would misread the array's layout, as "needs ..."; empty if it would not.
std::string objection_to_layout(const AnyArray& array, const source::Parameter& parameter);

/// Throws UnsupportedError if a parameter is of a kind that no launch can supply.
void require_supported(const source::KernelSignature& kernel);

/// Throws, naming the limit, unless the device can run the kernel over this range with these arguments.
void check_range(const Entry& entry, const DeviceState& state, const Range& range,
                 std::span<const Argument> arguments);

/// "argument 2 (weights)".
std::string describe_argument(const KernelState& kernel, std::size_t index);

}  // namespace polykern::core
