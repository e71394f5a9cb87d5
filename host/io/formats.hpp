#pragma once

#include <cstdint>
#include <filesystem>
#include <polykern/io.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace polykern::io {

using Extensions = std::vector<std::string_view>;

/// What `load` and `save` take.
inline Extensions array_extensions() { return {".npy", ".csv", ".tsv", ".txt"}; }

/// In lower case, with its dot; empty if there is none.
std::string extension_of(const std::filesystem::path& path);

/// Throws InputError unless the path has one of the extensions and can be written. Changes nothing on disk.
/// Call it before long work.
void check_output_path(const std::filesystem::path& path, const Extensions& allowed = array_extensions(),
                       std::uint64_t expected_bytes = 0);

/// As `check_output_path`, and that `save` could write an array of this type and shape there.
void check_array_output(const std::filesystem::path& path, DType type, const Shape& shape);

/// The type that `load` gives unasked, found without reading the elements.
DType stored_type(const std::filesystem::path& path);

/// As `load`, but text always has two dimensions, as a matrix needs.
AnyArray load_table(const std::filesystem::path& path, const LoadOptions& options = {});

/// As `AnyArray::converted` for what was read from that file, and refuses a number that would become
/// infinite.
AnyArray convert_input(const AnyArray& stored, DType type, const std::filesystem::path& path);

/// The type in which numpy would add the two.
DType promote(DType first, DType second);

}  // namespace polykern::io
