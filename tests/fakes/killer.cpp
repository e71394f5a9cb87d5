// Preloaded, it kills the process while that writes a file under POLYKERN_KILL_IN: with the fault "write"
// halfway through the first write, and with "rename" when the file is whole and about to take its name.
#include <fcntl.h>
#include <sys/syscall.h>

#include <csignal>
#include <filesystem>

#include "tests/fakes/fault.hpp"

namespace {

bool is_watched(const std::string& path) {
  const char* folder = std::getenv("POLYKERN_KILL_IN");
  return folder != nullptr && path.starts_with(folder);
}

std::string path_of(int descriptor) {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), unknown);
}

}  // namespace

extern "C" ssize_t write(int descriptor, const void* bytes, std::size_t count) {
  const bool fatal = polykern::fake::is("write") && is_watched(path_of(descriptor));
  const ssize_t written = syscall(SYS_write, descriptor, bytes, fatal ? count / 2 : count);
  if (fatal) raise(SIGKILL);
  return written;
}

extern "C" int rename(const char* from, const char* to) noexcept {
  if (polykern::fake::is("rename") && is_watched(to)) raise(SIGKILL);
  return static_cast<int>(syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0));
}
