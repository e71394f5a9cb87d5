#include "host/io/png_reader.hpp"

#include <fmt/core.h>
#include <png.h>

#include <bit>
#include <cstring>
#include <polykern/error.hpp>

#include "host/io/png.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/os/files.hpp"

namespace polykern::io {
namespace {

// Deflate packs no better, so a header that promises more is refused before any memory is taken.
constexpr std::size_t kBestDeflateRatio = 1032;

class PngDecoder {
 public:
  PngDecoder(const std::filesystem::path& path, std::string bytes)
      : path_(path),
        bytes_(std::move(bytes)),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, const char*) {})),
        info_(png_create_info_struct(png_)) {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  AnyArray decode() {
    read_header();
    const std::size_t width = png_get_image_width(png_, info_);
    const std::size_t height = png_get_image_height(png_, info_);
    if (height * png_get_rowbytes(png_, info_) / kBestDeflateRatio > bytes_.size())
      refuse(fmt::format("it is too short for its {}x{} pixels", width, height));

    int passes = 1;
    guarded([&] {
      png_set_expand(png_);
      if (std::endian::native == std::endian::little) png_set_swap(png_);
      passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
    });
    AnyArray samples(png_get_bit_depth(png_, info_) == 16 ? DType::u16 : DType::u8,
                     {height, width, png_get_channels(png_, info_)});
    core::require_host_memory(samples.size_bytes(), path_.string());
    const HostView<png_byte> rows = samples.write_bytes().as<png_byte>();
    guarded([&] {
      for (int pass = 0; pass < passes; ++pass) {
        for (std::size_t row = 0; row < height; ++row)
          png_read_row(png_, &rows[row * (rows.size() / height)], nullptr);
      }
      png_read_end(png_, nullptr);
    });
    return samples;
  }

  std::optional<std::string> text(std::string_view keyword) {
    read_header();
    png_textp texts = nullptr;
    const int count = png_get_text(png_, info_, &texts, nullptr);
    for (const png_text& text : std::span(texts, count)) {
      if (text.key == keyword) return text.text;
    }
    return std::nullopt;
  }

 private:
  void read_header() {
    if (info_ == nullptr) throw OutOfMemoryError("there is too little memory to read a PNG");
    if (!bytes_.starts_with("\x89PNG")) refuse("it is not a PNG, whatever its name says");
    guarded([&] {
      png_set_read_fn(png_, this, on_read);
      png_set_user_limits(png_, kLongestPngSide, kLongestPngSide);
      png_read_info(png_, info_);
    });
  }

  // libpng leaves by longjmp on an error, so `calls` must own nothing that has a destructor.
  void guarded(const std::function<void()>& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) refuse("the PNG is damaged: " + error_);
    calls();
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", path_.string(), cause));
  }

  static void on_error(png_structp png, const char* message) {
    static_cast<PngDecoder*>(png_get_error_ptr(png))->error_ = message;
    png_longjmp(png, 1);
  }

  static void on_read(png_structp png, png_bytep into, std::size_t count) {
    auto& self = *static_cast<PngDecoder*>(png_get_io_ptr(png));
    if (count > self.bytes_.size() - self.position_) png_error(png, "it ends too soon");
    std::memcpy(into, self.bytes_.data() + self.position_, count);
    self.position_ += count;
  }

  std::filesystem::path path_;
  std::string bytes_;
  std::size_t position_ = 0;
  std::string error_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

AnyArray decode_png(const std::filesystem::path& path) {
  return PngDecoder(path, os::read_file(path)).decode();
}

std::optional<std::string> text_in_png(const std::filesystem::path& path, std::string_view keyword) {
  constexpr std::size_t kMostBytesRead = 8 * core::kMiB;  // a poster's pixels need not be read
  os::InputFile file(path);
  std::string start(file.size() == 0 ? kMostBytesRead : std::min<std::size_t>(file.size(), kMostBytesRead),
                    '\0');
  start.resize(file.read(std::as_writable_bytes(std::span(start))));
  return PngDecoder(path, std::move(start)).text(keyword);
}

}  // namespace polykern::io
