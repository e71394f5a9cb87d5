#pragma once

#include "host/services/report/charts.hpp"
#include "host/services/report/listings.hpp"

namespace polykern::services {

/// All that a report says and shows, in no format yet. No two charts or tables have one name.
struct Summary {
  std::vector<std::string> findings;  ///< Apart from a study's own.
  Charts leading;                     ///< The few that show the findings.
  Charts others;
  std::vector<NamedTable> tables;
};

/// The runs must have distinct hosts.
Summary summarize(const std::vector<Results>& runs);

}  // namespace polykern::services
