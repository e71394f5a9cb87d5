#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "host/io/byte_source.hpp"
#include "runtime/core/encoding.hpp"

namespace polykern::io {

/// Reads a text file a line at a time, whatever its line ends (LF, CRLF or CR), with or without a byte order
/// mark. UTF-16 comes out as UTF-8, and what gzip packed comes out unpacked.
class LineReader {
 public:
  /// Refuses a pipe, since tables and patterns are both read twice.
  explicit LineReader(const std::filesystem::path& path);

  /// Sets `line` to the next one, without its end. Returns false after the last. A line that passes
  /// `longest` is cut off soon after.
  bool next(std::string& line, std::size_t longest = SIZE_MAX);
  /// Of the line last read, from 1.
  std::size_t line_number() const { return line_number_; }

 private:
  bool has_more();

  std::unique_ptr<ByteSource> file_;
  core::TextDecoder decoder_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t line_number_ = 0;
};

/// A small file's lines, as LineReader gives them, each ended by LF. One longer than `limit` is refused.
std::string read_text(const std::filesystem::path& path, std::size_t limit);

/// Throws InputError as "FILE:LINE: CAUSE".
[[noreturn]] void fail_at_line(const std::filesystem::path& path, std::size_t line, std::string_view cause);

}  // namespace polykern::io
