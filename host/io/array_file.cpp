#include "host/io/array_file.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "host/io/npz.hpp"

namespace polykern {

bool io::is_typed_array_file(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".npy" || npz_path(path)) return true;
  if (is_pipe(path)) return std::ranges::count(argument_extensions(), extension) == 0;
  // Such as /dev/stdin, when it comes from a file.
  std::error_code unknown;
  return extension.empty() && std::filesystem::is_regular_file(path, unknown) &&
         starts_like_npy_or_npz(open_file(path)->read_string(kNpyMagic.size()));
}

io::ArrayFile::ArrayFile(std::filesystem::path path) : path_(std::move(path)) {
  if (is_typed_array_file(path_)) {
    npy_.emplace(path_);
  } else if (const std::string inner = extension_of(without_gz(path_));
             inner != ".csv" && inner != ".tsv" && inner != ".txt") {
    require_extension("read", path_, {".npy", ".npz", ".csv", ".tsv", ".txt"});
  }
}

AnyArray io::ArrayFile::load_table(const LoadOptions& options) {
  if (options.type == DType::opaque)
    throw InputError(fmt::format("cannot read {} into elements that are not numbers", path_.string()));
  if (!npy_) return read_text(path_, options, text_);
  AnyArray array = npy_->read_all(options.type.value_or(npy_->dtype()));
  if (lost_digits() && options.on_notice)
    options.on_notice(lost_digits_notice(path_, npy_->dtype(), array.dtype()));
  return array;
}

AnyArray io::ArrayFile::load(const LoadOptions& options) {
  AnyArray array = load_table(options);
  if (npy_ || (array.shape()[0] != 1 && array.shape()[1] != 1)) return array;
  return array.reshaped({array.size()});
}

DType io::stored_type(const std::filesystem::path& path) { return ArrayFile(path).stored_type(); }

AnyArray io::load_table(const std::filesystem::path& path, const LoadOptions& options) {
  return ArrayFile(path).load_table(options);
}

AnyArray load(const std::filesystem::path& path, const LoadOptions& options) {
  return io::ArrayFile(path).load(options);
}

}  // namespace polykern
