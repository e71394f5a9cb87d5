#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace polykern::io {

/// The bytes of a file, a pipe or an archive's member.
class ByteSource {
 public:
  explicit ByteSource(std::filesystem::path path) : path_(std::move(path)) {}
  virtual ~ByteSource() = default;

  /// What messages call it.
  const std::filesystem::path& path() const { return path_; }
  /// Fills `into` from the current position, and returns fewer bytes only at the end.
  virtual std::size_t read(std::span<std::byte> into) = 0;
  /// Up to `count` bytes.
  std::string read_string(std::size_t count);
  /// Throws InputError as "PATH: CAUSE".
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::filesystem::path path_;
};

/// Bytes of a known length that can be read in any order.
class SeekableSource : public ByteSource {
 public:
  using ByteSource::ByteSource;

  virtual std::uint64_t size() const = 0;
  virtual void seek(std::uint64_t offset) = 0;
  /// False if going back means reading again from the start.
  virtual bool seeks_quickly() const { return true; }
};

bool is_pipe(const std::filesystem::path& path);

/// A pipe has the size 0 and cannot seek, until it is given to `held_in_memory`.
std::unique_ptr<SeekableSource> open_file(const std::filesystem::path& path);

/// `start`, and then all that is left of the source.
std::unique_ptr<SeekableSource> held_in_memory(ByteSource& source, std::string start = {});

}  // namespace polykern::io
