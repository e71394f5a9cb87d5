#pragma once

#include <string>
#include <string_view>

namespace polykern::core {

/// Bytes in the UTF-8 character at the start of the text, or 0 if there is none.
std::size_t character_bytes(std::string_view text);

/// Turns a text file's bytes into UTF-8. UTF-16 is detected from the first bytes; all else passes unchanged.
class TextDecoder {
 public:
  explicit TextDecoder(std::string file_name) : file_name_(std::move(file_name)) {}

  /// Takes the file whole, or in order in parts of an even size. Throws InputError if it is cut off.
  std::string to_utf8(std::string_view bytes);

 private:
  enum class Encoding { unknown, bytes, utf16_little, utf16_big };

  void detect_encoding(std::string_view& start);

  std::string file_name_;
  Encoding encoding_ = Encoding::unknown;
};

}  // namespace polykern::core
