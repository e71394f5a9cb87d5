#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/io/text_lines.hpp"

namespace polykern::io {

/// The rows of a table: its lines, with those joined that a quoted cell spans, and without blank ones.
class RowReader {
 public:
  explicit RowReader(const std::filesystem::path& path) : path_(path), lines_(path) {}

  /// Returns false after the last row.
  bool next();
  const std::string& text() const { return text_; }
  /// Where the row starts.
  std::size_t line() const { return line_; }

 private:
  std::filesystem::path path_;
  LineReader lines_;
  std::string text_;
  std::size_t line_ = 0;
};

/// Where the numbers stand in a text file.
struct TextLayout {
  char separator = ',';
  std::size_t first_line = 0;
  std::size_t margin = 0;  ///< empty columns on the left
  std::size_t columns = 0;
  std::size_t rows = 0;
  std::vector<std::string> notices;
};

/// Reads the file once, and refuses it if its rows differ in length or could be divided in two ways.
TextLayout survey_text(const std::filesystem::path& path);

}  // namespace polykern::io
