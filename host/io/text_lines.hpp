#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "runtime/core/encoding.hpp"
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
  bool has_more();

  os::InputFile file_;
  core::TextDecoder decoder_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t line_number_ = 0;
};

/// Throws InputError as "FILE:LINE: CAUSE".
[[noreturn]] void fail_at_line(const std::filesystem::path& path, std::size_t line, std::string_view cause);

}  // namespace polykern::io
