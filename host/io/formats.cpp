#include "host/io/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <polykern/error.hpp>

#include "host/io/npy.hpp"
#include "host/io/outputs.hpp"
#include "host/io/text.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"

namespace polykern {
namespace {

namespace fs = std::filesystem;

void require_extension(std::string_view verb, const fs::path& path, const io::Extensions& allowed) {
  const std::string extension = io::extension_of(path);
  if (std::ranges::find(allowed, extension) != allowed.end()) return;
  throw InputError(fmt::format("cannot {} {}: {}; use one of {}", verb, path.string(),
                               extension.empty() ? "its name has no extension to tell the format"
                               : extension == ".npz"
                                   ? ".npz is a zip archive of several arrays"
                                   : fmt::format("{} is not a format known here", extension),
                               fmt::join(allowed, ", ")));
}

bool is_npy(const fs::path& path) { return io::extension_of(path) == ".npy"; }

void require_savable(const fs::path& path, DType type, const Shape& shape) {
  require_extension("write", path, io::array_extensions());
  if (type == DType::opaque) {
    throw InputError(fmt::format("cannot write {}: the array's elements are not numbers", path.string()));
  }
  if (!is_npy(path)) io::require_fits_text(path, type, shape);
}

// The least that the array's file will take. Throws InputError if that format cannot hold it.
std::size_t checked_size(const fs::path& path, DType type, const Shape& shape) {
  constexpr std::size_t kLeastTextBytes = 2;  // a digit and a separator
  require_savable(path, type, shape);
  return core::checked_bytes(shape, is_npy(path) ? size_of(type) : kLeastTextBytes);
}

void write_array(os::AtomicFile& file, const fs::path& path, const AnyArray& array) {
  if (!is_npy(path)) return io::write_text(file, io::extension_of(path), array);
  file.write(io::format_npy_header(array.dtype(), array.shape()));
  file.write(array.read_bytes());
}

}  // namespace

std::string io::extension_of(const fs::path& path) { return core::lower_case(path.extension().string()); }

void io::check_output_path(const fs::path& path, const Extensions& allowed, std::uint64_t expected_bytes) {
  require_extension("write", path, allowed);
  std::error_code unknown;
  if (fs::is_fifo(path, unknown)) return;  // a trial would look like the end of the file to its reader
  const os::AtomicFile trial(path, expected_bytes);
}

void io::check_array_output(const fs::path& path, DType type, const Shape& shape) {
  check_output_path(path, array_extensions(), checked_size(path, type, shape));
}

DType io::stored_type(const fs::path& path) {
  require_extension("read", path, array_extensions());
  return is_npy(path) ? NpyReader(path).dtype() : DType::f64;
}

AnyArray io::load_table(const fs::path& path, const LoadOptions& options) {
  require_extension("read", path, array_extensions());
  if (options.type == DType::opaque) {
    throw InputError(fmt::format("cannot read {} into elements that are not numbers", path.string()));
  }
  if (!is_npy(path)) return read_text(path, options);
  NpyReader reader(path);
  return reader.read_all(options.type.value_or(reader.dtype()));
}

AnyArray load(const fs::path& path, const LoadOptions& options) {
  AnyArray array = io::load_table(path, options);
  if (is_npy(path) || (array.shape()[0] != 1 && array.shape()[1] != 1)) return array;
  return array.reshaped({array.size()});
}

void io::save_together(const std::vector<Output>& outputs) {
  std::list<os::AtomicFile> written;
  for (const auto& [path, array] : outputs) {
    if (path.empty()) continue;
    write_array(written.emplace_back(path, checked_size(path, array.dtype(), array.shape())), path, array);
    if (std::error_code unknown; fs::is_fifo(path, unknown)) {
      written.back().commit();  // its reader may wait for the end before it opens the next
      written.pop_back();
    }
  }
  for (os::AtomicFile& file : written) file.commit();
}

void save(const fs::path& path, const AnyArray& array) {
  os::AtomicFile file(path, checked_size(path, array.dtype(), array.shape()));
  write_array(file, path, array);
  file.commit();
}

}  // namespace polykern
