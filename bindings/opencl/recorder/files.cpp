#include "bindings/opencl/recorder/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

namespace polykern::recording {

std::optional<std::string> read_whole(const std::filesystem::path& path) {
  if (std::error_code unknown; !std::filesystem::is_regular_file(path, unknown)) return std::nullopt;
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

std::error_code write_whole(const std::filesystem::path& path, std::string_view bytes) {
  std::string temporary = path.string() + ".XXXXXX";
  const int file = mkostemp(temporary.data(), O_CLOEXEC);
  if (file < 0) return {errno, std::generic_category()};
  std::error_code error;
  while (!bytes.empty() && !error) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written >= 0) bytes.remove_prefix(written);
    if (written < 0 && errno != EINTR) error = {errno, std::generic_category()};
  }
  close(file);
  if (!error) std::filesystem::rename(temporary, path, error);
  if (error) unlink(temporary.c_str());
  return error;
}

bool add_within(const std::filesystem::path& path, std::int64_t amount, std::uint64_t limit) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return false;
  while (flock(file, LOCK_EX) != 0 && errno == EINTR) continue;
  std::uint64_t count = 0;
  if (pread(file, &count, sizeof count, 0) != sizeof count) count = 0;
  count += amount;
  const bool fits = count <= limit && pwrite(file, &count, sizeof count, 0) == sizeof count;
  flock(file, LOCK_UN);  // a child that was forked meanwhile has the descriptor too
  close(file);
  return fits;
}

}  // namespace polykern::recording
