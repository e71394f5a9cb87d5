#pragma once

#include <polykern/settings.hpp>

namespace polykern::workloads::zoom {

/// The `center` and `span` of a place that `bench` draws, by its name in places.json.
Settings place_named(const std::string& name);

}  // namespace polykern::workloads::zoom
