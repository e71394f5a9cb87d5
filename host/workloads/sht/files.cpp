#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <polykern/error.hpp>

#include "host/files/parts.hpp"
#include "host/io/array_file.hpp"
#include "host/io/formats.hpp"
#include "host/workloads/sht/request.hpp"
#include "host/workloads/sht/workload.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::sht {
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
    return coefficient_count(truncation) == shape[0] ? levels_first({shape[1], shape[0]}) : "";
  }
  if (shape.size() != 3 || shape[2] == 2 * shape[1]) return {};
  const auto [nlat, nlon] = std::minmax(shape[0], shape[1]);
  return nlat >= kManyRings && nlon == 2 * nlat ? levels_first({shape[2], nlat, nlon}) : "";
}

// The request, with a word on whatever was assumed or looks like a mistake.
Request explained_request(FileJob& job, DType stored, const Shape& shape) {
  const bool is_complex = stored == DType::c64 || stored == DType::c128;
  const bool is_confirmed = job.has(is_complex ? "truncation" : "grid");
  const std::string doubt = other_layout(is_complex, shape);
  const Request request = [&] {
    try {
      return request_for(job, stored, shape);
    } catch (const InputError& error) {
      if (doubt.empty()) throw;
      throw InputError(fmt::format("{}; {}", error.what(), doubt));
    }
  }();
  const ShtOptions& sizes = request.options;
  if (!is_confirmed && !doubt.empty()) {
    job.notice(fmt::format("{}; it was read as {} levels of T{} on a {}x{} grid", doubt, sizes.levels,
                           sizes.truncation, sizes.nlat, sizes.nlon));
  } else if (sizes.nlat > sizes.nlon && !job.has("grid")) {
    job.notice(fmt::format("the grid has {} latitudes and only {} longitudes: is it transposed?", sizes.nlat,
                           sizes.nlon));
  }
  // Several truncations share a grid: that of T190 also holds T191.
  if (request.direction == Direction::analysis && !job.has("truncation")) {
    job.notice(fmt::format("chose T{} for the {}x{} grid; `truncation` sets another", sizes.truncation,
                           sizes.nlat, sizes.nlon));
  }
  return request;
}

// Each rank transforms its levels.
void run_on_cluster(FileJob& job, const Request& request) {
  const Cluster& cluster = *job.cluster;
  const std::size_t levels = request.options.levels;
  const std::size_t mine = cluster.end(levels) - cluster.begin(levels);
  Shape shape = request.output_shape;
  // A single level may have no axis of its own. It is then all the root's.
  if (levels > 1 || mine == 0) shape[0] = mine;
  const AnyArray output(request.output_type, shape);
  const PartedInput file(job, "input");
  const AnyArray input = mine == 0 ? AnyArray()
                         : levels == 1
                             ? file.whole(request.input_type)
                             : file.part(request.input_type, 0, cluster.begin(levels), cluster.end(levels));
  job.compute({}, [&](const Team& team, const CallOptions& call) {
    call.report->device = team.id();
    if (mine == 0) return;
    const ShtPlan plan = transform_levels(team, request, output, input, call);
    job.verify([&] { return verify(plan, request.direction, output, input); });
  });
  job.merge_reports(fraction_of(cluster, levels));
  save_parts(cluster, job.text("output"), request.output_shape, 0, output);
}

void run_sht(FileJob& job) {
  const std::string source = job.input_path("input");
  const std::string path = job.text("output");
  check_output(path);

  // A .npy file is judged by its header, before anything large is read. Text has none.
  LoadOptions loading{.on_notice = std::bind_front(&FileJob::notice, &job)};
  io::ArrayFile file(source);
  const AnyArray text = file.is_text() ? file.load_table(loading) : AnyArray();
  const Request request =
      explained_request(job, file.stored_type(), file.is_text() ? text.shape() : file.shape());
  const ShtOptions& sizes = request.options;
  io::check_array_output(path, request.output_type, request.output_shape);
  core::require_host_memory(core::checked_bytes(request.output_shape, size_of(request.output_type)),
                            "the result");
  job.team();  // an unknown device is refused before the file is read
  job.add({{"truncation", sizes.truncation},
           {"grid", Shape{sizes.nlat, sizes.nlon}},
           {"levels", sizes.levels},
           {"shape", request.output_shape}});
  if (job.cluster != nullptr) return run_on_cluster(job, request);
  loading.type = request.input_type;
  const AnyArray input =
      file.is_text() ? io::convert_input(text, request.input_type, source) : file.load(loading);

  const AnyArray output(request.output_type, request.output_shape);
  std::optional<ShtPlan> plan;
  job.compute({output}, [&](const Team& team, const CallOptions& call) {
    plan = transform_levels(team, request, output, input, call);
  });
  job.verify([&] { return verify(plan.value(), request.direction, output, input); });
  save(path, output);
}

}  // namespace

FileOperation on_files() {
  return {"Transform between a grid on the sphere and its harmonics",
          "analysis grid.npy --truncation 190 -o coefficients.npy",
          {action_setting("direction", direction_names(), "From coefficients to a grid, or back"),
           input_setting("input",
                         "Complex (levels, count), or real (levels, nlat, nlon); levels may be left out"),
           output_setting("The grid or the coefficients"),
           {"truncation", "T", "The highest degree (default: the highest for which the grid is quadratic)"},
           {"grid", "NLATxNLON", "The Gaussian grid (default: the quadratic one)"},
           precision_setting()},
          true,
          FileJob::runner(run_sht)};
}

}  // namespace polykern::workloads::sht
