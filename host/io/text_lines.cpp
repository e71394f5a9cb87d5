#include "host/io/text_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <polykern/error.hpp>

namespace polykern::io {
namespace {

const std::filesystem::path& unless_pipe(const std::filesystem::path& path) {
  if (std::error_code unknown; std::filesystem::is_fifo(path, unknown))
    throw InputError(fmt::format("{}: text cannot come through a pipe; save it to a file", path.string()));
  return path;
}

}  // namespace

void fail_at_line(const std::filesystem::path& path, std::size_t line, std::string_view cause) {
  throw InputError(fmt::format("{}:{}: {}", path.string(), line, cause));
}

LineReader::LineReader(const std::filesystem::path& path) : file_(unless_pipe(path)) {}

bool LineReader::next(std::string& line) {
  line.clear();
  if (!has_more()) return false;
  ++line_number_;
  do {
    const auto start = buffer_.begin() + static_cast<std::ptrdiff_t>(position_);
    const auto end =
        std::find_if(start, buffer_.end(), [](char c) { return c == '\n' || c == '\r' || c == '\0'; });
    line.append(start, end);
    position_ = static_cast<std::size_t>(end - buffer_.begin());
  } while (position_ == buffer_.size() && has_more());

  if (position_ < buffer_.size()) {
    const char terminator = buffer_[position_++];
    if (terminator == '\0')
      fail_at_line(file_.path(), line_number_, "this is binary data, not UTF-8 or UTF-16 text");
    if (terminator == '\r' && has_more() && buffer_[position_] == '\n') ++position_;
  }
  if (line.ends_with('\x1a')) line.pop_back();             // DOS marks the end of a file so
  if (line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);  // on any line, since files get joined
  return true;
}

bool LineReader::has_more() {
  constexpr std::size_t kReadBytes = 65536;
  if (position_ < buffer_.size()) return true;
  std::string raw(kReadBytes, '\0');
  std::string_view bytes(raw.data(), file_.read(std::as_writable_bytes(std::span(raw))));
  if (encoding_ == Encoding::unknown) detect_encoding(bytes);
  position_ = 0;
  if (encoding_ == Encoding::bytes) {
    buffer_ = bytes;
  } else {
    decode_utf16(bytes);
  }
  return !buffer_.empty();
}

void LineReader::detect_encoding(std::string_view& start) {
  encoding_ = Encoding::bytes;
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    encoding_ = start[0] == '\xff' ? Encoding::utf16_little : Encoding::utf16_big;
    start.remove_prefix(2);
  } else if (start.size() >= 4 && (start[0] == 0) != (start[1] == 0) && (start[0] == 0) == (start[2] == 0) &&
             (start[1] == 0) == (start[3] == 0)) {  // with no mark, every other byte is zero
    encoding_ = start[1] == 0 ? Encoding::utf16_little : Encoding::utf16_big;
  }
}

void LineReader::decode_utf16(std::string_view bytes) {
  if (bytes.size() % 2 != 0) {
    throw InputError(fmt::format("{}: it is cut off inside a UTF-16 character", file_.path().string()));
  }
  const std::size_t high = encoding_ == Encoding::utf16_little ? 1 : 0;
  buffer_.clear();
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    unsigned unit =
        static_cast<unsigned char>(bytes[at + high]) << 8U | static_cast<unsigned char>(bytes[at + 1 - high]);
    if (unit >= 0xd800 && unit < 0xe000) unit = '?';  // half a pair: only ever in a title or a comment
    if (unit < 0x80) {
      buffer_ += static_cast<char>(unit);
      continue;
    }
    if (unit >= 0x800) buffer_ += static_cast<char>(0xe0 | unit >> 12);
    buffer_ += static_cast<char>(unit >= 0x800 ? 0x80 | (unit >> 6 & 0x3f) : 0xc0 | unit >> 6);
    buffer_ += static_cast<char>(0x80 | (unit & 0x3f));
  }
}

}  // namespace polykern::io
