#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <polykern/error.hpp>

#include "host/io/array_file.hpp"
#include "host/io/formats.hpp"
#include "host/workloads/sht/descriptor.hpp"
#include "host/workloads/sht/request.hpp"
#include "runtime/core/sizes.hpp"
#include "tools/cluster/workloads.hpp"

namespace polykern::cli {
namespace {

// The other layout that a shape suggests, if any. Many such shapes are valid as they stand: 28 or 91 levels
// are also a count of coefficients.
std::string other_layout(bool is_complex, const Shape& shape) {
  constexpr std::size_t kManyRings = 32;
  constexpr std::size_t kManyCoefficients = 200;  // more than a model has levels
  const auto levels_first = [&](const Shape& expected) {
    return fmt::format("shape {} seems transposed: levels come first, as in {}", core::describe(shape),
                       core::describe(expected));
  };
  if (is_complex) {
    if (shape.size() != 2 || shape[0] <= std::max(shape[1], kManyCoefficients)) return {};
    const auto truncation = static_cast<std::size_t>(std::sqrt(2 * static_cast<double>(shape[0]))) - 1;
    return harmonics::coefficient_count(truncation) == shape[0] ? levels_first({shape[1], shape[0]}) : "";
  }
  if (shape.size() != 3 || shape[2] == 2 * shape[1]) return {};
  const auto [nlat, nlon] = std::minmax(shape[0], shape[1]);
  return nlat >= kManyRings && nlon == 2 * nlat ? levels_first({shape[2], nlat, nlon}) : "";
}

// The request, with a word on whatever was assumed or looks like a mistake.
harmonics::Request explained_request(Invocation& invocation, DType stored, const Shape& shape) {
  const bool is_complex = stored == DType::c64 || stored == DType::c128;
  const bool is_confirmed = invocation.has(is_complex ? "--truncation" : "--grid");
  const std::string doubt = other_layout(is_complex, shape);
  const harmonics::Request request = [&] {
    try {
      return harmonics::request_for(invocation, stored, shape);
    } catch (const InputError& error) {
      if (doubt.empty()) throw;
      throw InputError(fmt::format("{}; {}", error.what(), doubt));
    }
  }();
  const ShtOptions& sizes = request.options;
  if (!is_confirmed && !doubt.empty()) {
    invocation.console.note(fmt::format("{}; it was read as {} levels of T{} on a {}x{} grid", doubt,
                                        sizes.levels, sizes.truncation, sizes.nlat, sizes.nlon));
  } else if (sizes.nlat > sizes.nlon && !invocation.has("--grid")) {
    invocation.console.note(fmt::format("the grid has {} latitudes and only {} longitudes: is it transposed?",
                                        sizes.nlat, sizes.nlon));
  }
  // Several truncations share a grid: that of T190 also holds T191.
  if (request.direction == harmonics::Direction::analysis && !invocation.has("--truncation")) {
    invocation.console.note(fmt::format("chose T{} for the {}x{} grid; --truncation sets another",
                                        sizes.truncation, sizes.nlat, sizes.nlon));
  }
  return request;
}

ExitStatus run_sht(Invocation& invocation) {
  const std::string source = invocation.input_path("input");
  const std::string path = invocation.text("--output");
  io::check_output_path(path);

  // A .npy file is judged by its header, before anything large is read. Text has none.
  LoadOptions loading{.on_notice = [&](std::string_view notice) { invocation.console.note(notice); }};
  io::ArrayFile file(source);
  const AnyArray text = file.is_text() ? file.load_table(loading) : AnyArray();
  const harmonics::Request request =
      explained_request(invocation, file.stored_type(), file.is_text() ? text.shape() : file.shape());
  const ShtOptions& sizes = request.options;
  io::check_array_output(path, request.output_type, request.output_shape);
  core::require_host_memory(core::checked_bytes(request.output_shape, size_of(request.output_type)),
                            "the result");
  invocation.team();  // an unknown device is refused before the file is read
  invocation.console.add({{"truncation", sizes.truncation},
                          {"grid", Shape{sizes.nlat, sizes.nlon}},
                          {"levels", sizes.levels},
                          {"shape", request.output_shape}});
  if (invocation.cluster != nullptr) {
    on_cluster::sht(invocation, request);
    return kDone;
  }
  loading.type = request.input_type;
  const AnyArray input =
      file.is_text() ? io::convert_input(text, request.input_type, source) : file.load(loading);

  const AnyArray output(request.output_type, request.output_shape);
  std::optional<ShtPlan> plan;
  const Report report = invocation.compute({output}, [&](const Team& team, const CallOptions& call) {
    plan = harmonics::transform_levels(team, request, output, input, call);
  });
  invocation.verify([&] { return harmonics::verify(plan.value(), request.direction, output, input); });
  save(path, output);
  invocation.summarize(report);
  return kDone;
}

}  // namespace

Command sht_command() {
  return {
      "sht", "Transform between a grid on the sphere and its harmonics",
      "polykern sht analysis grid.npy --truncation 190 -o coefficients.npy",
      workload_options(
          {{"direction", "synthesis|analysis", "From coefficients to a grid, or back",
            Option::Kind::required},
           {"input", "FILE", "Complex (levels, count), or real (levels, nlat, nlon); levels may be left out",
            Option::Kind::required},
           output_option("The grid or the coefficients"),
           mpi_option(),
           {"--truncation", "T", "The highest degree (default: the highest for which the grid is quadratic)"},
           {"--grid", "NLATxNLON", "The Gaussian grid (default: the quadratic one)"}}),
      run_sht};
}

}  // namespace polykern::cli
