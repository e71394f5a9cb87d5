#pragma once

#include <polykern/settings.hpp>

#include "host/workloads/sht/sizes.hpp"

namespace polykern::workloads::sht {

inline std::vector<std::string> direction_names() { return {"synthesis", "analysis"}; }

/// The transform that a user's settings and input file ask for.
struct Request {
  Direction direction = Direction::synthesis;
  ShtOptions options;
  DType input_type = DType::c128;
  DType output_type = DType::f64;
  Shape output_shape;  ///< It has an axis of levels if the input has.
};

/// The options with the grid of `grid`, if that is given.
ShtOptions with_grid(ShtOptions options, const Settings& settings);

/// Reads "direction", `truncation`, `grid` and `precision`. Throws InputError, naming what was expected, if
/// an input of this type and shape does not suit them.
Request request_for(const Settings& settings, DType stored, const Shape& shape);

/// Transforms any run of one or more of the request's levels: `input` and `output` hold just those, in any
/// shape. Returns the plan that did it.
ShtPlan transform_levels(const Team& team, const Request& request, const AnyArray& output,
                         const AnyArray& input, const CallOptions& call);

}  // namespace polykern::workloads::sht
