#include "runtime/os/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <polykern/error.hpp>
#include <system_error>
#include <utility>

#include "runtime/os/file_parts.hpp"

namespace polykern::os {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kNewFileMode = 0666;  // less the umask

[[noreturn]] void fail(std::string_view verb, const fs::path& path, int code) {
  refuse(verb, path, code == EISDIR ? "it is a folder" : std::generic_category().message(code));
}

// Unlike fs::canonical, this also follows a link to a file that does not exist yet.
fs::path follow_links(const fs::path& path) {
  constexpr int kMostLinks = 40;
  fs::path target = path;
  for (int followed = 0; followed < kMostLinks; ++followed) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(target, not_a_link);
    if (not_a_link) return target;
    target = target.parent_path() / next;
  }
  fail("write", path, ELOOP);
}

std::string proc_path(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

// Returns -1 where the file system has no unnamed files, or /proc is not there to name one later.
int open_unnamed(const fs::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kNewFileMode);
  if (descriptor < 0 || ::access(proc_path(descriptor).c_str(), F_OK) == 0) return descriptor;
  ::close(descriptor);
  return -1;
}

void require_space(const fs::path& path, const fs::path& folder, std::uint64_t bytes) {
  struct statvfs disk{};
  if (bytes == 0 || ::statvfs(folder.c_str(), &disk) != 0 || disk.f_blocks == 0) return;
  const std::uint64_t available =
      std::uint64_t{::geteuid() == 0 ? disk.f_bfree : disk.f_bavail} * disk.f_frsize;
  require_fit(path, bytes, available);
}

bool only_user_writes(const struct stat& status) {
  return status.st_uid == ::geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

InputFile::InputFile(fs::path path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail("read", path_, errno);
  struct stat status{};
  const int code = ::fstat(descriptor_, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? EISDIR : 0;
  if (code != 0) {
    ::close(descriptor_);
    fail("read", path_, code);
  }
  if (S_ISREG(status.st_mode)) size_ = static_cast<std::uint64_t>(status.st_size);
}

InputFile::~InputFile() { ::close(descriptor_); }

std::size_t InputFile::read(std::span<std::byte> into) {
  std::size_t filled = 0;
  while (filled < into.size()) {
    const ssize_t count = ::read(descriptor_, into.data() + filled, into.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail("read", path_, errno);
    if (count > 0) filled += static_cast<std::size_t>(count);
  }
  return filled;
}

void InputFile::seek(std::uint64_t offset) {
  if (::lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) fail("seek in", path_, errno);
}

bool InputFile::is_private() const {
  struct stat status{};
  return ::fstat(descriptor_, &status) == 0 && only_user_writes(status);
}

bool is_private(const fs::path& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && only_user_writes(status);
}

void make_private(const fs::path& path) {
  std::error_code ignored;
  fs::permissions(path, fs::perms::group_write | fs::perms::others_write, fs::perm_options::remove, ignored);
}

bool is_writable_folder(const fs::path& folder) {
  std::error_code ignored;
  return fs::is_directory(folder, ignored) && access(folder.c_str(), W_OK | X_OK) == 0;
}

AtomicFile::AtomicFile(fs::path path, std::uint64_t expected_bytes) : path_(std::move(path)) {
  if (path_.empty()) throw InputError("cannot write a file with an empty name");
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail("write", path_, errno);
  if (exists && !S_ISREG(old.st_mode)) {
    in_place_ = true;
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail("write", path_, errno);
    return;
  }
  // A rename would replace a write-protected file, and for root access() would allow it too.
  if (exists && (old.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0) refuse("write", path_, "it is read-only");
  if (exists && ::access(path_.c_str(), W_OK) != 0) fail("write", path_, errno);

  target_ = follow_links(path_);
  const fs::path folder = folder_of(target_);
  if (::access(folder.c_str(), F_OK) != 0 && errno == ENOENT) {
    refuse("write", path_, fmt::format("the folder {} does not exist", folder.string()));
  }
  require_space(path_, folder, expected_bytes);

  descriptor_ = open_unnamed(folder);
  if (descriptor_ < 0) {
    temporary_ = temporary_beside(target_);
    descriptor_ = ::open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kNewFileMode);
    if (descriptor_ < 0) fail("write", path_, errno);
  }
  if (exists) {
    // Best effort: only root may give a file away, and some file systems have no modes.
    [[maybe_unused]] const int ignored = ::fchown(descriptor_, old.st_uid, old.st_gid);
    ::fchmod(descriptor_, old.st_mode & ACCESSPERMS);
  }
}

void AtomicFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes = bytes.subspan(static_cast<std::size_t>(count));
    } else if (const int code = errno; code != EINTR) {
      discard();  // so that no later commit can publish a file with a gap
      fail("write", path_, code);
    }
  }
}

void AtomicFile::commit() {
  if (descriptor_ < 0) refuse("write", path_, "it is already closed");
  if (!in_place_ && temporary_.empty()) {
    // A link cannot replace a file, so the unnamed file takes a temporary name first.
    const fs::path name = temporary_beside(target_);
    if (::linkat(AT_FDCWD, proc_path(descriptor_).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      fail("write", path_, errno);
    }
    temporary_ = name;
  }
  // Network file systems report a full disk only on close.
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) fail("write", path_, errno);
  if (!in_place_ && ::rename(temporary_.c_str(), target_.c_str()) != 0) fail("write", path_, errno);
  temporary_.clear();
}

void AtomicFile::discard() noexcept {
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
  temporary_.clear();
}

}  // namespace polykern::os
