#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "host/io/text_lines.hpp"

namespace polykern::io {

/// The rows of a table: its lines, with those joined that a quoted cell spans, and without blank ones.
class RowReader {
 public:
  using BlankSink = std::function<void(std::size_t line, std::string_view text)>;

  /// `on_blank` hears of each line that is skipped because no cell of it holds anything.
  explicit RowReader(const std::filesystem::path& path, BlankSink on_blank = {})
      : path_(path), lines_(path), on_blank_(std::move(on_blank)) {}

  /// Returns false after the last row.
  bool next();
  const std::string& text() const { return text_; }
  /// Where the row starts.
  std::size_t line() const { return line_; }

 private:
  std::filesystem::path path_;
  LineReader lines_;
  BlankSink on_blank_;
  std::string text_;
  std::size_t line_ = 0;
};

/// Where the numbers are in a text file.
struct TextLayout {
  char separator = ',';
  std::size_t first_line = 0;
  std::size_t margin = 0;  ///< columns on the left that are empty, or label the rows
  std::size_t columns = 0;
  std::size_t rows = 0;
  std::vector<std::string> notices;
};

/// Reads the file once, and refuses it if its rows differ in length or could be divided in two ways.
TextLayout survey_text(const std::filesystem::path& path);

}  // namespace polykern::io
