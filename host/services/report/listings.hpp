#pragma once

#include "host/services/report/legend.hpp"

namespace polykern::services {

struct NamedTable {
  std::string name;  ///< Of its file.
  std::string title;
  Table table;
  std::vector<std::string> notes{};  ///< Why some rows have no time.
};

/// The devices, and then every result: a table for each family and each sweep.
std::vector<NamedTable> listings_of(const std::vector<Results>& runs, const std::vector<Family>& families,
                                    const Legend& legend);

}  // namespace polykern::services
