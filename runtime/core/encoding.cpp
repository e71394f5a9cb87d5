#include "runtime/core/encoding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

namespace polykern::core {

std::string TextDecoder::to_utf8(std::string_view bytes) {
  if (encoding_ == Encoding::unknown) detect_encoding(bytes);
  if (encoding_ == Encoding::bytes) return std::string(bytes);
  if (bytes.size() % 2 != 0)
    throw InputError(fmt::format("{}: it is cut off inside a UTF-16 character", file_name_));
  const std::size_t high = encoding_ == Encoding::utf16_little ? 1 : 0;
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    unsigned unit =
        static_cast<unsigned char>(bytes[at + high]) << 8U | static_cast<unsigned char>(bytes[at + 1 - high]);
    if (unit >= 0xd800 && unit < 0xe000) unit = '?';  // a surrogate: only ever in a title or a comment
    if (unit < 0x80) {
      text += static_cast<char>(unit);
      continue;
    }
    if (unit >= 0x800) text += static_cast<char>(0xe0 | unit >> 12);
    text += static_cast<char>(unit >= 0x800 ? 0x80 | (unit >> 6 & 0x3f) : 0xc0 | unit >> 6);
    text += static_cast<char>(0x80 | (unit & 0x3f));
  }
  return text;
}

void TextDecoder::detect_encoding(std::string_view& start) {
  encoding_ = Encoding::bytes;
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    encoding_ = start[0] == '\xff' ? Encoding::utf16_little : Encoding::utf16_big;
    start.remove_prefix(2);
  } else if (start.size() >= 4 && (start[0] == 0) != (start[1] == 0) && (start[0] == 0) == (start[2] == 0) &&
             (start[1] == 0) == (start[3] == 0)) {  // with no BOM, every other byte is zero
    encoding_ = start[1] == 0 ? Encoding::utf16_little : Encoding::utf16_big;
  }
}

std::size_t character_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t bytes = lead < 0x80   ? 1
                            : lead < 0xc2 ? 0
                            : lead < 0xe0 ? 2
                            : lead < 0xf0 ? 3
                            : lead < 0xf5 ? 4
                                          : 0;
  if (bytes < 2) return bytes;
  if (bytes > text.size()) return 0;
  const auto second = static_cast<unsigned char>(text[1]);
  if (second < (lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80)) return 0;
  if (second > (lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf)) return 0;
  return std::ranges::all_of(text.substr(2, bytes - 2), [](char c) { return (c & 0xc0) == 0x80; }) ? bytes
                                                                                                   : 0;
}

}  // namespace polykern::core
