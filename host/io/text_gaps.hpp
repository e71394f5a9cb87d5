#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace polykern::io {

/// The lines of a table that hold nothing. Some are only space, and others stand for missing values.
class TextGaps {
 public:
  void see_blank(std::size_t line, std::string_view text);
  void see_title();
  void see_numbers();

  /// A notice of the rows that may have been missing values, or nothing. Throws InputError for an empty cell
  /// in a table of one column.
  std::string account(const std::filesystem::path& path, std::size_t columns, char separator) const;

 private:
  struct Lines {
    std::size_t first = 0;
    std::size_t count = 0;

    void add(Lines more);
  };

  Lines separators_;
  Lines tabs_;
  Lines quotes_;  // "" alone
  Lines empty_between_numbers_;
  Lines empty_since_numbers_;
  bool seen_numbers_ = false;
};

}  // namespace polykern::io
