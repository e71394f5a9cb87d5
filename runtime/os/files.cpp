#include "runtime/os/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>
#include <random>

#include "runtime/os/file_parts.hpp"

namespace polykern::os {

namespace fs = std::filesystem;

void refuse(std::string_view verb, const fs::path& path, std::string_view reason) {
  throw InputError(fmt::format("cannot {} {}: {}", verb, path.string(), reason));
}

void require_fit(const fs::path& path, std::uint64_t bytes, std::uint64_t free_bytes) {
  if (bytes <= free_bytes) return;
  refuse("write", path, fmt::format("it needs {} bytes, and the disk has only {} free", bytes, free_bytes));
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

fs::path temporary_beside(const fs::path& target) {
  std::random_device random;
  return folder_of(target) / fmt::format(".polykern-{:08x}{:08x}.tmp", random(), random());
}

std::string InputFile::read_rest(std::uint64_t limit) {
  constexpr std::size_t kUnknownSizeStep = 65536;
  std::string text;
  // Asking for one byte more than the size finds the end in one step. Pipes and /proc have no size.
  std::size_t step = size_ > 0 ? size_ + 1 : kUnknownSizeStep;
  while (std::max<std::uint64_t>(size_, text.size()) <= limit) {
    const std::size_t start = text.size();
    text.resize(start + step);
    const std::size_t count = read(std::as_writable_bytes(std::span(text)).subspan(start));
    text.resize(start + count);
    if (count < step && text.size() <= limit) return text;
    step = kUnknownSizeStep;
  }
  refuse("read", path_, fmt::format("it is longer than {} bytes", limit));
}

std::string read_file(const fs::path& path, std::uint64_t limit) { return InputFile(path).read_rest(limit); }

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    paths.push_back(entry->path());
  std::ranges::sort(paths);
  return paths;
}

AtomicFile::~AtomicFile() { discard(); }

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path, bytes.size());
  file.write(bytes);
  file.commit();
}

}  // namespace polykern::os
