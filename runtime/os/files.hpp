#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Whatever is thrown here is an InputError that names the file and the system's reason.
namespace polykern::os {

class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  const std::filesystem::path& path() const { return path_; }
  /// The length when it was opened; 0 for a pipe.
  std::uint64_t size() const { return size_; }
  /// Fills `into` from the current position, and returns fewer bytes only at the end of the file.
  std::size_t read(std::span<std::byte> into);
  /// A file longer than `limit` is refused.
  std::string read_rest(std::uint64_t limit);
  void seek(std::uint64_t offset);
  bool is_private() const;

 private:
  std::filesystem::path path_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

/// The whole file. One longer than `limit` is refused.
std::string read_file(const std::filesystem::path& path, std::uint64_t limit = UINT64_MAX);

/// What a folder holds, in order of name; nothing if it cannot be read.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

/// Whether the user owns it, and nobody else may write to it.
bool is_private(const std::filesystem::path& path);
/// Takes others' right to write away, where it can.
void make_private(const std::filesystem::path& path);

/// Whether it exists, and files can be made in it.
bool is_writable_folder(const std::filesystem::path& folder);

/// A file that appears under its name, whole, on `commit`, or not at all: even a kill leaves nothing behind
/// where the file system has unnamed files, or on Windows.
class AtomicFile {
 public:
  /// Fails at once if the path cannot be written, or if the disk lacks `expected_bytes`.
  explicit AtomicFile(std::filesystem::path path, std::uint64_t expected_bytes = 0);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void commit();

 private:
  void discard() noexcept;

  std::filesystem::path path_;
  std::filesystem::path target_;     // path_, with links followed
  std::filesystem::path temporary_;  // empty while the file has no name
  int descriptor_ = -1;
  bool in_place_ = false;  // a device or a pipe, which cannot be replaced
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace polykern::os
