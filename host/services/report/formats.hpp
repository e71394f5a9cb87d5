#pragma once

#include "host/services/report/charts.hpp"

// In each format, names from devices and files stay text.
namespace polykern::services {

struct Picture {
  std::string caption;
  std::string png;
};

/// A section of pictures, which the caller draws and explains.
struct Gallery {
  std::string title;
  std::string about;
  std::vector<Picture> pictures;
};

/// Tables that are not results.
struct Document {
  std::string title;
  std::vector<std::string> paragraphs;
  std::vector<Table> tables;
  Charts charts{};  ///< Only HTML shows them.
};
std::string to_markdown(const Document& document);
std::string to_html(const Document& document);

/// A `tabular`, under a comment that has the title.
std::string to_latex(const Table& table, std::string_view title);

/// One cell. If a spreadsheet would take it for a formula, it starts with an apostrophe.
std::string csv_text(std::string_view text);
/// A row for each result.
std::string to_csv(const std::vector<Results>& runs);
std::string to_markdown(const std::vector<Results>& runs);
/// One page, with no script, that needs no network.
std::string to_html(const std::vector<Results>& runs, const Gallery& gallery);

}  // namespace polykern::services
