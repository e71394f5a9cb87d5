#include "host/io/byte_source.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>
#include <vector>

#include "runtime/core/sizes.hpp"
#include "runtime/os/files.hpp"

namespace polykern::io {
namespace {

class FileSource final : public SeekableSource {
 public:
  explicit FileSource(const std::filesystem::path& path) : SeekableSource(path), file_(path) {}

  std::size_t read(std::span<std::byte> into) override { return file_.read(into); }
  std::uint64_t size() const override { return file_.size(); }
  void seek(std::uint64_t offset) override { file_.seek(offset); }

 private:
  os::InputFile file_;
};

// In blocks, since one growing string would need its length three times over.
class MemorySource final : public SeekableSource {
 public:
  MemorySource(ByteSource& source, std::string start) : SeekableSource(source.path()) {
    blocks_.push_back(start.append(source.read_string(kBlockBytes - start.size())));
    while (blocks_.back().size() == kBlockBytes) {
      core::require_host_memory(blocks_.size() * kBlockBytes, path().string());  // for the array, later
      blocks_.push_back(source.read_string(kBlockBytes));
    }
  }

  std::size_t read(std::span<std::byte> into) override {
    std::size_t filled = 0;
    while (filled < into.size() && position_ < size()) {
      const std::size_t count = blocks_[position_ / kBlockBytes].copy(
          reinterpret_cast<char*>(into.data()) + filled, into.size() - filled, position_ % kBlockBytes);
      filled += count;
      position_ += count;
    }
    return filled;
  }
  std::uint64_t size() const override { return (blocks_.size() - 1) * kBlockBytes + blocks_.back().size(); }
  void seek(std::uint64_t offset) override { position_ = offset; }

 private:
  static constexpr std::size_t kBlockBytes = 4 * core::kMiB;

  std::vector<std::string> blocks_;
  std::uint64_t position_ = 0;
};

}  // namespace

std::string ByteSource::read_string(std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(read(std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

void ByteSource::refuse(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", path_.string(), cause));
}

bool is_pipe(const std::filesystem::path& path) {
  std::error_code unknown;  // opening it says what is wrong
  return std::filesystem::is_fifo(path, unknown);
}

std::unique_ptr<SeekableSource> open_file(const std::filesystem::path& path) {
  return std::make_unique<FileSource>(path);
}

std::unique_ptr<SeekableSource> held_in_memory(ByteSource& source, std::string start) {
  return std::make_unique<MemorySource>(source, std::move(start));
}

}  // namespace polykern::io
