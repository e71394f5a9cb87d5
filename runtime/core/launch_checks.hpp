#pragma once

#include "runtime/core/program.hpp"

namespace polykern::core {

/// Throws InputError, naming the parameter, unless the arguments suit the kernel.
void check_arguments(const KernelState& kernel, std::span<const Argument> arguments);

/// Throws, naming the limit, unless the device can run the kernel over this range with these arguments.
void check_range(const KernelState& kernel, const Range& range, std::span<const Argument> arguments);

/// "argument 2 (weights)".
std::string describe_argument(const KernelState& kernel, std::size_t index);

}  // namespace polykern::core
