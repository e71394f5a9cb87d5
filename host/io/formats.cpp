#include "host/io/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/io/npy.hpp"
#include "host/io/outputs.hpp"
#include "host/io/picture.hpp"
#include "host/io/text.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"

namespace polykern {
namespace {

namespace fs = std::filesystem;

bool is_npy(const fs::path& path) { return io::extension_of(path) == ".npy"; }

// The least that the array's file will take. Throws InputError if that format cannot hold it.
std::size_t checked_size(const fs::path& path, DType type, const Shape& shape,
                         const io::Extensions& allowed) {
  constexpr std::size_t kLeastTextBytes = 2;  // a digit and a separator
  io::require_extension("write", path, allowed);
  if (type == DType::opaque) {
    throw InputError(fmt::format("cannot write {}: the array's elements are not numbers", path.string()));
  }
  if (is_npy(path) || io::is_raw(path)) return core::checked_bytes(shape, size_of(type));
  if (io::is_png(path)) {
    io::require_fits_png(path, type, shape);
    return 0;
  }
  io::require_fits_text(path, type, shape);
  return core::checked_bytes(shape, kLeastTextBytes);
}

void write_array(os::AtomicFile& file, const io::Output& output) {
  const auto& [path, array, descr] = output;
  if (io::is_raw(path)) return file.write(array.read_bytes());
  if (!is_npy(path)) return io::write_text(file, io::extension_of(path), array);
  const Shape& shape = array.shape();
  file.write(descr.empty() ? io::format_npy_header(array.dtype(), shape)
                           : io::format_npy_header(descr, Shape(shape.begin(), shape.end() - 1)));
  file.write(array.read_bytes());
}

}  // namespace

void io::require_extension(std::string_view verb, const fs::path& path, const Extensions& allowed) {
  const std::string extension = extension_of(path);
  if (std::ranges::find(allowed, extension) != allowed.end()) return;
  throw InputError(fmt::format("cannot {} {}: {}; use one of {}", verb, path.string(),
                               extension.empty() ? "its name has no extension to tell the format"
                               : extension == ".npz"
                                   ? ".npz is only read"
                                   : fmt::format("{} is not a format known here", extension),
                               fmt::join(allowed, ", ")));
}

std::string io::extension_of(const fs::path& path) { return core::lower_case(path.extension().string()); }

fs::path io::without_gz(const fs::path& path) {
  return extension_of(path) == ".gz" ? fs::path(path).replace_extension() : path;
}

bool io::is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code unknown;  // whatever opens such a path says what is wrong with it
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, unknown), unknown);
  };
  return fs::equivalent(one, other, unknown) || (!resolved(one).empty() && resolved(one) == resolved(other));
}

void check_output(const fs::path& path, const io::Extensions& extensions, std::uint64_t expected_bytes) {
  io::require_extension("write", path, extensions);
  if (io::is_pipe(path)) return;  // a trial would look like the end of the file to its reader
  const os::AtomicFile trial(path, expected_bytes);
}

void io::check_array_output(const fs::path& path, DType type, const Shape& shape, const Extensions& allowed) {
  check_output(path, allowed, checked_size(path, type, shape, allowed));
}

void io::save_together(const std::vector<Output>& outputs, const Extensions& allowed) {
  std::vector<std::function<void()>> commits;
  for (const Output& output : outputs) {
    const auto& [path, array, descr] = output;
    if (path.empty()) continue;
    if (!descr.empty() && !is_raw(path)) require_extension("write records to", path, {".npy"});
    const std::size_t bytes = checked_size(path, array.dtype(), array.shape(), allowed);
    if (is_png(path)) {
      commits.emplace_back([writer = std::shared_ptr(write_picture(path, array))] { writer->commit(); });
    } else {
      const auto file = std::make_shared<os::AtomicFile>(path, bytes);
      write_array(*file, output);
      commits.emplace_back([file] { file->commit(); });
    }
    if (is_pipe(path)) {
      commits.back()();  // its reader may wait for the end before it opens the next
      commits.pop_back();
    }
  }
  for (const auto& commit : commits) commit();
}

void save(const fs::path& path, const AnyArray& array) {
  os::AtomicFile file(path, checked_size(path, array.dtype(), array.shape(), io::array_extensions()));
  write_array(file, {path, array});
  file.commit();
}

}  // namespace polykern
