#pragma once

#include <filesystem>
#include <polykern/io.hpp>

#include "runtime/os/files.hpp"

namespace polykern::io {

struct TextFacts {
  bool all_whole = true;     ///< Every number is written as digits alone.
  bool lost_digits = false;  ///< Such a number was rounded.
};

/// A table of numbers, always with two dimensions.
AnyArray read_text(const std::filesystem::path& path, const LoadOptions& options, TextFacts& facts);

/// Throws InputError unless text can hold such an array.
void require_fits_text(const std::filesystem::path& path, DType type, const Shape& shape);

/// Writes the shortest digits that read back as the same value of the array's type. One dimension is a
/// column.
void write_text(os::AtomicFile& file, std::string_view extension, const AnyArray& array);

}  // namespace polykern::io
