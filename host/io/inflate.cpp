#include "host/io/inflate.hpp"

#include <zlib.h>

#include <algorithm>
#include <new>

#include "runtime/core/sizes.hpp"

namespace polykern::io {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b";

class Inflater final : public ByteSource {
 public:
  explicit Inflater(ByteSource& deflated) : Inflater(deflated, -MAX_WBITS) {}
  explicit Inflater(std::unique_ptr<ByteSource> gzip) : Inflater(*gzip, MAX_WBITS + 16) {
    gzip_ = std::move(gzip);
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() override { inflateEnd(&stream_); }

  std::size_t read(std::span<std::byte> into) override {
    std::size_t filled = 0;
    while (filled < into.size() && !ended_) {
      const bool has_input = refill();
      const auto room = static_cast<uInt>(std::min(into.size() - filled, core::kGiB));
      stream_.next_out = reinterpret_cast<Bytef*>(into.data() + filled);
      stream_.avail_out = room;
      const int status = inflate(&stream_, Z_NO_FLUSH);
      filled += room - stream_.avail_out;
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status == Z_STREAM_END) {
        // Joined gzip files are one file.
        ended_ = !gzip_ || !refill() || *stream_.next_in != kGzipMagic[0] || inflateReset(&stream_) != Z_OK;
      } else if (status != Z_OK) {
        refuse(has_input ? "its compressed data is damaged" : "its compressed data is cut off");
      }
    }
    return filled;
  }

 private:
  Inflater(ByteSource& packed, int window_bits) : ByteSource(packed.path()), packed_(packed) {
    if (inflateInit2(&stream_, window_bits) != Z_OK) throw std::bad_alloc();
  }

  bool refill() {
    if (stream_.avail_in != 0) return true;
    input_ = packed_.read_string(64 * core::kKiB);
    stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
    stream_.avail_in = static_cast<uInt>(input_.size());
    return !input_.empty();
  }

  ByteSource& packed_;
  std::unique_ptr<ByteSource> gzip_;
  z_stream stream_{};
  std::string input_;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<ByteSource> inflated(ByteSource& packed) { return std::make_unique<Inflater>(packed); }

std::unique_ptr<ByteSource> open_unpacked(const std::filesystem::path& path) {
  std::unique_ptr<SeekableSource> file = open_file(path);
  if (file->size() == 0) return file;  // a device, which may not seek
  const bool is_gzip = file->read_string(kGzipMagic.size()) == kGzipMagic;
  file->seek(0);
  if (is_gzip) return std::make_unique<Inflater>(std::move(file));
  return file;
}

}  // namespace polykern::io
