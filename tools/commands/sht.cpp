#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "host/io/npy.hpp"
#include "host/workloads/sht/descriptor.hpp"
#include "host/workloads/sht/request.hpp"
#include "runtime/core/sizes.hpp"
#include "tools/cluster/workloads.hpp"

namespace polykern::cli {
namespace {

ExitStatus run(Invocation& invocation) {
  const std::string source = invocation.text("input");
  const std::string path = invocation.text("--output");
  io::check_output_path(path);

  // A .npy file is judged by its header, before anything large is read. Text has none.
  LoadOptions loading{.on_notice = [&](std::string_view notice) { invocation.console.note(notice); }};
  const bool is_npy = io::extension_of(source) == ".npy";
  const AnyArray text = is_npy ? AnyArray() : io::load_table(source, loading);
  const harmonics::Request request = harmonics::request_for(
      invocation, io::stored_type(source), is_npy ? io::NpyReader(source).shape() : text.shape());
  const ShtOptions& sizes = request.options;
  io::check_array_output(path, request.output_type, request.output_shape);
  core::require_host_memory(core::checked_bytes(request.output_shape, size_of(request.output_type)),
                            "the result");
  if (sizes.nlat > sizes.nlon && !invocation.has("--grid")) {
    invocation.console.note(fmt::format("the grid has {} latitudes and only {} longitudes: is it transposed?",
                                        sizes.nlat, sizes.nlon));
  }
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
  const AnyArray input = is_npy ? load(source, loading) : text.converted(request.input_type);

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
      run};
}

}  // namespace polykern::cli
