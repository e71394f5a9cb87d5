#pragma once

#include <cstdint>
#include <filesystem>
#include <polykern/io.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace polykern::io {

using Extensions = std::vector<std::string_view>;

/// What `save` takes.
inline Extensions array_extensions() { return {".npy", ".csv", ".tsv", ".txt"}; }
/// What a user's kernel may be given, and may save.
inline Extensions argument_extensions() { return {".npy", ".csv", ".tsv", ".txt", ".bin", ".png"}; }

/// In lower case, with its dot; empty if there is none.
std::string extension_of(const std::filesystem::path& path);
inline bool is_png(const std::filesystem::path& path) { return extension_of(path) == ".png"; }
inline bool is_raw(const std::filesystem::path& path) { return extension_of(path) == ".bin"; }
/// "a.csv" for "a.csv.gz", and any other path as it is.
std::filesystem::path without_gz(const std::filesystem::path& path);

/// Whether writing one would replace the other, under any spelling or link. They need not exist yet.
bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other);

/// Whether the file states its elements' type and shape: .npy, .npz, FILE.npz:NAME, or a pipe that is not
/// named as another format. Takes nothing from a pipe.
bool is_typed_array_file(const std::filesystem::path& path);

/// Throws InputError, as "cannot VERB PATH", unless the path has one of the extensions.
void require_extension(std::string_view verb, const std::filesystem::path& path, const Extensions& allowed);

/// As `check_output`, and that `save` could write an array of this type and shape there.
void check_array_output(const std::filesystem::path& path, DType type, const Shape& shape,
                        const Extensions& allowed = array_extensions());

/// The type that `load` gives unasked, found without reading the elements. It uses up a pipe.
DType stored_type(const std::filesystem::path& path);

/// As `load`, but text always has two dimensions, as a matrix needs.
AnyArray load_table(const std::filesystem::path& path, const LoadOptions& options = {});

/// As `AnyArray::converted` for what was read from that file, and refuses a number that would become
/// infinite.
AnyArray convert_input(const AnyArray& stored, DType type, const std::filesystem::path& path);

/// Whether `stored` holds integers, of which `converted` has rounded some.
bool rounds_integers(const AnyArray& stored, const AnyArray& converted);
std::string lost_digits_notice(const std::filesystem::path& path, DType stored, DType type);

/// The type in which numpy would add the two.
DType promote(DType first, DType second);

}  // namespace polykern::io
