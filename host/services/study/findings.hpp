#pragma once

#include <string>
#include <utility>
#include <vector>

#include "host/results/statistics.hpp"

// Words for the findings of a study, which claim no difference that lies within the noise.
namespace polykern::services {

/// The ratio of two medians: "1.30x as long", for the `quality` "long", or within the noise "about as long".
std::string describe_ratio(const Samples& above, const Samples& below, std::string_view quality);

/// The part of `total` that is not `kernel`: "12%", or "too little to measure".
std::string describe_overhead(const Samples& kernel, const Samples& total);

/// Which of two or more named arms are the quickest, and how far behind the slowest is.
std::string describe_extremes(const std::vector<std::pair<std::string, Samples>>& arms);

}  // namespace polykern::services
