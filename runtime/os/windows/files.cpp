#include "runtime/os/files.hpp"

#include <fmt/core.h>
#include <io.h>

#include <algorithm>
#include <cstring>
#include <polykern/error.hpp>
#include <utility>

#include "runtime/os/file_parts.hpp"
#include "runtime/os/windows/api.hpp"
#include "runtime/os/windows/security.hpp"

namespace polykern::os {
namespace {

namespace fs = std::filesystem;

// Nothing that polykern has open stops another program from replacing or deleting it.
constexpr std::size_t kLargestTransfer = std::size_t{16} << 20;  // network drives refuse much more
constexpr const char* kInUse = "another program has it open";

HANDLE handle_of(int descriptor) { return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor)); }

bool has_attribute(const fs::path& path, DWORD attribute) {
  const DWORD attributes = GetFileAttributesW(path.c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & attribute) != 0;
}

[[noreturn]] void fail(std::string_view verb, const fs::path& path, DWORD code = GetLastError()) {
  if (has_attribute(path, FILE_ATTRIBUTE_DIRECTORY)) refuse(verb, path, "it is a folder");
  if (code == ERROR_SHARING_VIOLATION || code == ERROR_LOCK_VIOLATION) refuse(verb, path, kInUse);
  const bool is_missing = code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND;
  refuse(verb, path, is_missing ? "No such file or directory" : error_text(code));
}

// Virus scanners and indexers hold a new file for a moment, and so does a rename in another process.
template <class Attempt>
bool patiently(Attempt attempt) {
  constexpr DWORD kLongestPause = 512;  // a second in all
  for (DWORD pause = 1; !attempt(); pause *= 2) {
    const DWORD code = GetLastError();
    if (pause > kLongestPause || (code != ERROR_SHARING_VIOLATION && code != ERROR_ACCESS_DENIED))
      return false;
    Sleep(pause);
  }
  return true;
}

Handle open_existing(const fs::path& path, DWORD access) {
  if (has_attribute(path, FILE_ATTRIBUTE_DIRECTORY)) {
    SetLastError(ERROR_DIRECTORY);
    return {};
  }
  Handle file;
  patiently([&] {
    file = owned(CreateFileW(path.c_str(), access, kShareAll, nullptr, OPEN_EXISTING, 0, nullptr));
    return file != nullptr;
  });
  return file;
}

int descriptor_for(Handle file, std::string_view verb, const fs::path& path) {
  if (!file) fail(verb, path);
  const int descriptor = _open_osfhandle(reinterpret_cast<std::intptr_t>(file.get()), 0);
  if (descriptor < 0) fail(verb, path, ERROR_TOO_MANY_OPEN_FILES);
  std::ignore = file.release();
  return descriptor;
}

bool delete_when_closed(HANDLE file, bool deletes) {
  FILE_DISPOSITION_INFO disposition{deletes};
  return SetFileInformationByHandle(file, FileDispositionInfo, &disposition, sizeof disposition) != 0;
}

// Unlike MoveFileEx, this replaces a file that is open. Only NTFS has it.
bool rename_as_posix(const fs::path& from, const fs::path& to) {
  constexpr auto kFileRenameInfoEx = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
  constexpr DWORD kReplaceWithPosixSemantics = 3;
  const std::wstring& name = to.native();
  std::vector<FILE_RENAME_INFO> request(2 + name.size() * sizeof(wchar_t) / sizeof(FILE_RENAME_INFO));
  std::memcpy(request.data(), &kReplaceWithPosixSemantics, sizeof(DWORD));
  request[0].FileNameLength = static_cast<DWORD>(name.size() * sizeof(wchar_t));
  std::memcpy(reinterpret_cast<std::byte*>(request.data()) + offsetof(FILE_RENAME_INFO, FileName),
              name.data(), request[0].FileNameLength);
  const Handle file = open_existing(from, DELETE);
  return file &&
         SetFileInformationByHandle(file.get(), kFileRenameInfoEx, request.data(),
                                    static_cast<DWORD>(request.size() * sizeof(FILE_RENAME_INFO))) != 0;
}

}  // namespace

InputFile::InputFile(fs::path path)
    : path_(std::move(path)), descriptor_(descriptor_for(open_existing(path_, GENERIC_READ), "read", path_)) {
  LARGE_INTEGER size{};
  if (GetFileType(handle_of(descriptor_)) == FILE_TYPE_DISK) GetFileSizeEx(handle_of(descriptor_), &size);
  size_ = static_cast<std::uint64_t>(size.QuadPart);
}

InputFile::~InputFile() { _close(descriptor_); }

std::size_t InputFile::read(std::span<std::byte> into) {
  std::size_t filled = 0;
  while (filled < into.size()) {
    const auto wanted = static_cast<DWORD>(std::min(into.size() - filled, kLargestTransfer));
    DWORD count = 0;
    if (ReadFile(handle_of(descriptor_), into.data() + filled, wanted, &count, nullptr) == 0 &&
        GetLastError() != ERROR_BROKEN_PIPE)
      fail("read", path_);
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

void InputFile::seek(std::uint64_t offset) {
  if (GetFileType(handle_of(descriptor_)) != FILE_TYPE_DISK) fail("seek in", path_, ERROR_SEEK_ON_DEVICE);
  if (_lseeki64(descriptor_, static_cast<std::int64_t>(offset), SEEK_SET) < 0) fail("seek in", path_);
}

bool InputFile::is_private() const { return only_user_writes(handle_of(descriptor_)); }

bool is_writable_folder(const fs::path& folder) {
  return has_attribute(folder, FILE_ATTRIBUTE_DIRECTORY) &&
         owned(CreateFileW(folder.c_str(), FILE_ADD_FILE, kShareAll, nullptr, OPEN_EXISTING,
                           FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

AtomicFile::AtomicFile(fs::path path, std::uint64_t expected_bytes) : path_(std::move(path)) {
  if (path_.empty()) throw InputError("cannot write a file with an empty name");
  if (has_attribute(path_, FILE_ATTRIBUTE_READONLY) && !has_attribute(path_, FILE_ATTRIBUTE_DIRECTORY))
    refuse("write", path_, "it is read-only");
  // A file that a spreadsheet holds is refused now, and not after the work.
  Handle old = open_existing(path_, GENERIC_WRITE);
  const DWORD code = old ? ERROR_SUCCESS : GetLastError();
  if (code == ERROR_PATH_NOT_FOUND)
    refuse("write", path_, fmt::format("the folder {} does not exist", folder_of(path_).string()));
  if (!old && code != ERROR_FILE_NOT_FOUND) fail("write", path_, code);
  if (old && GetFileType(old.get()) != FILE_TYPE_DISK) {
    in_place_ = true;
    descriptor_ = descriptor_for(std::move(old), "write", path_);
    return;
  }
  if (old && !open_existing(path_, DELETE)) fail("write", path_);  // which a rename over it needs
  // In a file's name a colon starts a hidden stream of another file.
  if (path_.filename().native().find(L':') != std::wstring::npos) fail("write", path_, ERROR_INVALID_NAME);

  target_ = text_from(
      [&](wchar_t* text, DWORD size) { return GetFullPathNameW(path_.c_str(), size, text, nullptr); });
  if (old && has_attribute(path_, FILE_ATTRIBUTE_REPARSE_POINT))
    target_ = text_from(
        [&](wchar_t* text, DWORD size) { return GetFinalPathNameByHandleW(old.get(), text, size, 0); });
  if (ULARGE_INTEGER free{};
      GetDiskFreeSpaceExW((folder_of(target_) / "").c_str(), &free, nullptr, nullptr) != 0)
    require_fit(path_, expected_bytes, free.QuadPart);

  const fs::path temporary = temporary_beside(target_);
  descriptor_ =
      descriptor_for(owned(CreateFileW(temporary.c_str(), GENERIC_WRITE | DELETE | WRITE_DAC, kShareAll,
                                       nullptr, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr)),
                     "write", path_);
  temporary_ = temporary;
  delete_when_closed(handle_of(descriptor_), true);  // which a kill does too
  if (old) copy_permissions(target_, handle_of(descriptor_));
}

void AtomicFile::write(std::span<const std::byte> bytes) {
  if (descriptor_ < 0) refuse("write", path_, "it is already closed");
  while (!bytes.empty()) {
    const auto wanted = static_cast<DWORD>(std::min(bytes.size(), kLargestTransfer));
    DWORD count = 0;
    if (WriteFile(handle_of(descriptor_), bytes.data(), wanted, &count, nullptr) == 0) {
      const DWORD code = GetLastError();
      discard();  // so that no later commit can publish a file with a gap
      fail("write", path_, code);
    }
    bytes = bytes.subspan(count);
  }
}

void AtomicFile::commit() {
  if (descriptor_ < 0) refuse("write", path_, "it is already closed");
  if (!in_place_ && !delete_when_closed(handle_of(descriptor_), false)) fail("write", path_);
  if (_close(std::exchange(descriptor_, -1)) != 0) fail("write", path_);
  const auto rename = [&] {
    return rename_as_posix(temporary_, target_) ||
           MoveFileExW(temporary_.c_str(), target_.c_str(), MOVEFILE_REPLACE_EXISTING) != 0;
  };
  if (!in_place_ && !patiently(rename)) {
    // The constructor could write it, so this is how Windows says that it is open.
    const DWORD code = GetLastError();
    fail("write", path_, code == ERROR_ACCESS_DENIED ? ERROR_SHARING_VIOLATION : code);
  }
  temporary_.clear();
}

void AtomicFile::discard() noexcept {
  if (descriptor_ >= 0) _close(std::exchange(descriptor_, -1));
  if (!temporary_.empty()) DeleteFileW(temporary_.c_str());
  temporary_.clear();
}

}  // namespace polykern::os
