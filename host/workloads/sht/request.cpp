#include "host/workloads/sht/request.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "runtime/core/sizes.hpp"

namespace polykern::workloads::sht {
namespace {

ShtOptions for_synthesis(const Settings& settings, DType stored, const Shape& shape) {
  if (stored != DType::c64 && stored != DType::c128) {
    throw InputError(fmt::format(
        "synthesis needs complex coefficients (complex128 or complex64), and these are real ({}); "
        "a grid goes to analysis",
        name_of(stored)));
  }
  if (shape.empty() || shape.size() > 2) {
    throw InputError(fmt::format("coefficients must have shape (levels, count) or (count,), not {}",
                                 core::describe(shape)));
  }
  const std::size_t truncation = truncation_with(shape.back());
  if (const std::size_t asked = settings.count("truncation", truncation, 0, kMostTruncation);
      asked != truncation) {
    throw InputError(fmt::format("`truncation` {} needs {} coefficients, and there are {}, which is T{}",
                                 asked, coefficient_count(asked), shape.back(), truncation));
  }
  return with_grid({.truncation = truncation, .levels = shape.size() == 2 ? shape[0] : 1}, settings);
}

ShtOptions for_analysis(const Settings& settings, DType stored, const Shape& shape) {
  if (stored == DType::c64 || stored == DType::c128) {
    throw InputError(
        fmt::format("analysis needs a real grid, and this is complex ({}); coefficients go to synthesis",
                    name_of(stored)));
  }
  if (shape.size() < 2 || shape.size() > 3 || std::ranges::count(shape, 0) != 0) {
    throw InputError(fmt::format(
        "a grid must have shape (levels, nlat, nlon) or (nlat, nlon), and not be empty; this is {}",
        core::describe(shape)));
  }
  const std::size_t nlat = shape[shape.size() - 2];
  const std::size_t nlon = shape.back();
  const ShtOptions options{.truncation = settings.count("truncation", std::min(nlat - 1, (nlon - 1) / 3)),
                           .nlat = nlat,
                           .nlon = nlon,
                           .levels = shape.size() == 3 ? shape[0] : 1};
  if (const ShtOptions stated = with_grid(options, settings); stated.nlat != nlat || stated.nlon != nlon) {
    throw InputError(
        fmt::format("`grid` is {}x{}, and the file's grid is {}x{}{}", stated.nlat, stated.nlon, nlat, nlon,
                    stated.nlat == nlon && stated.nlon == nlat ? ", which seems transposed" : ""));
  }
  if (nlat == 2 * nlon && nlon > 1 && !settings.has("grid")) {
    throw InputError(
        fmt::format("the {0}x{1} grid seems transposed: latitudes come first, so {1}x{0} was expected. If "
                    "it does have {0} latitudes, say `grid` {0}x{1}",
                    nlat, nlon));
  }
  return options;
}

}  // namespace

ShtOptions with_grid(ShtOptions options, const Settings& settings) {
  if (!settings.has("grid")) return options;
  const std::vector<std::size_t> extents = settings.extents("grid");
  if (extents.size() != 2 || extents[0] == 0 || extents[1] == 0)
    throw InputError(
        fmt::format("`grid` must be NLATxNLON, such as 288x576, not \"{}\"", settings.text("grid")));
  options.nlat = extents[0];
  options.nlon = extents[1];
  return options;
}

Request request_for(const Settings& settings, DType stored, const Shape& shape) {
  const bool synthesis = settings.choice("direction", direction_names()) == 0;
  ShtOptions options =
      synthesis ? for_synthesis(settings, stored, shape) : for_analysis(settings, stored, shape);
  const bool is_single = stored == DType::c64 || stored == DType::f32 || stored == DType::f16;
  options.precision = settings.precision().value_or(is_single ? DType::f32 : DType::f64);
  options = completed(options);
  const Form from = synthesis ? Form::coefficients : Form::grid;
  const Form to = synthesis ? Form::grid : Form::coefficients;
  Shape output_shape = shape_of(to, options);
  if (shape.size() < shape_of(from, options).size()) output_shape.erase(output_shape.begin());
  return {synthesis ? Direction::synthesis : Direction::analysis, options, type_of(from, options.precision),
          type_of(to, options.precision), output_shape};
}

ShtPlan transform_levels(const Team& team, const Request& request, const AnyArray& output,
                         const AnyArray& input, const CallOptions& call) {
  const bool synthesis = request.direction == Direction::synthesis;
  const AnyArray& grid = synthesis ? output : input;
  ShtOptions options = request.options;
  options.levels = grid.size() / (options.nlat * options.nlon);
  ShtPlan plan(team, options);
  if (synthesis) {
    plan.synthesis_into(output.reshaped(plan.grid_shape()), input.reshaped(plan.coefficient_shape()), call);
  } else {
    plan.analysis_into(output.reshaped(plan.coefficient_shape()), input.reshaped(plan.grid_shape()), call);
  }
  return plan;
}

}  // namespace polykern::workloads::sht
