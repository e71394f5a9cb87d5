#pragma once

#include <filesystem>
#include <optional>
#include <polykern/array.hpp>

namespace polykern::io {

/// A file that holds nothing but elements, in this machine's byte order. Without a shape it has one axis.
/// Throws InputError unless its length fits exactly.
AnyArray load_raw(const std::filesystem::path& path, DType type, const std::optional<Shape>& shape = {});

}  // namespace polykern::io
