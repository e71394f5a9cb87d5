#pragma once

#include "host/services/report/summary.hpp"

// The files that `save_figures` writes, which a page offers as links too.
namespace polykern::services {

struct FigureFile {
  std::string name;
  std::string label;  ///< Of its link.
  std::string media_type;
  std::string bytes;
};

/// Without a PDF, if `plot::why_no_pdf` gives a reason.
std::vector<FigureFile> files_of(const Chart& chart);
FigureFile file_of(const NamedTable& table);

}  // namespace polykern::services
