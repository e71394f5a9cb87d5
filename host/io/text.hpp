#pragma once

#include <filesystem>
#include <polykern/io.hpp>

#include "runtime/os/files.hpp"

namespace polykern::io {

/// A table of numbers, always with two dimensions. Sets `lost_digits` if a whole number was rounded.
AnyArray read_text(const std::filesystem::path& path, const LoadOptions& options, bool& lost_digits);

/// Throws InputError unless text can hold such an array.
void require_fits_text(const std::filesystem::path& path, DType type, const Shape& shape);

/// Writes the shortest digits that read back as the same value of the array's type. One dimension is a
/// column.
void write_text(os::AtomicFile& file, std::string_view extension, const AnyArray& array);

}  // namespace polykern::io
