#pragma once

#include <cstddef>
#include <polykern/array.hpp>
#include <string>

namespace polykern::core {

constexpr std::size_t kKiB = std::size_t{1} << 10;
constexpr std::size_t kMiB = std::size_t{1} << 20;
constexpr std::size_t kGiB = std::size_t{1} << 30;

/// Bytes in an array of this shape. Throws InputError if that overflows.
std::size_t checked_bytes(const Shape& shape, std::size_t element_bytes);

/// Throws InputError unless the two ends of a copy have one size.
void require_same_bytes(std::size_t to, std::size_t from);

/// Throws OutOfMemoryError, naming `what` and both numbers, if the host cannot hold that many more bytes.
void require_host_memory(std::size_t bytes, std::string_view what);

/// "(3, 4)", as numpy prints it.
std::string describe(const Shape& shape);

}  // namespace polykern::core
