#pragma once

#include <polykern/results.hpp>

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

/// A row for each result. A cell that a spreadsheet would take for a formula starts with an apostrophe.
std::string to_csv(const std::vector<Results>& runs);
std::string to_markdown(const std::vector<Results>& runs);
/// One page, with no script, that needs no network.
std::string to_html(const std::vector<Results>& runs, const Gallery& gallery);

}  // namespace polykern::services
