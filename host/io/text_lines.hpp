#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "runtime/os/files.hpp"

namespace polykern::io {

/// Reads a text file a line at a time, whatever its line ends (LF, CRLF or CR), with or without a byte order
/// mark. UTF-16 comes out as UTF-8.
class LineReader {
 public:
  /// Refuses a pipe, since tables and patterns are both read twice.
  explicit LineReader(const std::filesystem::path& path);

  /// Sets `line` to the next one, without its end. Returns false after the last.
  bool next(std::string& line);
  /// Of the line last read, from 1.
  std::size_t line_number() const { return line_number_; }

 private:
  enum class Encoding { unknown, bytes, utf16_little, utf16_big };

  bool has_more();
  void detect_encoding(std::string_view& start);
  void decode_utf16(std::string_view bytes);

  os::InputFile file_;
  Encoding encoding_ = Encoding::unknown;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t line_number_ = 0;
};

/// Throws InputError as "FILE:LINE: CAUSE".
[[noreturn]] void fail_at_line(const std::filesystem::path& path, std::size_t line, std::string_view cause);

}  // namespace polykern::io
