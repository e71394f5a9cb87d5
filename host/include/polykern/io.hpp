#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <polykern/array.hpp>
#include <string_view>

namespace polykern {

struct LoadOptions {
  /// Converts the elements as they are read, as `AnyArray::converted` does, but refuses one too large.
  std::optional<DType> type{};
  /// Hears of what was skipped or assumed, such as a header row.
  std::function<void(std::string_view)> on_notice{};
};

/// Reads `.npy`, `.npz` (its only array, or "FILE.npz:NAME") or text (`.csv`, `.tsv`, `.txt`), by the
/// extension in any letter case, or a pipe that holds `.npy` or `.npz`. Text is read as f64, and one row or
/// one column of it has one dimension. Throws InputError with the file, line and cause.
POLYKERN_API AnyArray load(const std::filesystem::path& path, const LoadOptions& options = {});

/// As above, converting the elements to T.
template <class T>
Array<T> load(const std::filesystem::path& path, LoadOptions options = {}) {
  options.type = dtype_of<T>;
  return load(path, options).template as<T>();
}

/// Writes `.npy` or text, by the extension. After a failure, an existing file is as it was.
POLYKERN_API void save(const std::filesystem::path& path, const AnyArray& array);

/// Throws InputError unless the path has one of the extensions, by default those of `save`, and can be
/// written. It changes nothing on disk. Call it before long work.
POLYKERN_API void check_output(const std::filesystem::path& path,
                               const std::vector<std::string_view>& extensions = {".npy", ".csv", ".tsv",
                                                                                  ".txt"},
                               std::uint64_t expected_bytes = 0);

}  // namespace polykern
