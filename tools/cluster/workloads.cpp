#include "tools/cluster/workloads.hpp"

#include <fmt/core.h>

#include <polykern/polykern.hpp>

#include "host/bench/table.hpp"
#include "host/io/formats.hpp"
#include "host/io/outputs.hpp"
#include "host/workloads/fractal/backends.hpp"
#include "host/workloads/fractal/descriptor.hpp"
#include "host/workloads/knn/descriptor.hpp"
#include "host/workloads/knn/exact.hpp"
#include "host/workloads/knn/slices.hpp"
#include "host/workloads/matmul/descriptor.hpp"
#include "host/workloads/matmul/integers.hpp"
#include "host/workloads/matmul/product.hpp"
#include "host/workloads/sht/descriptor.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/os/system.hpp"
#include "tools/cluster/parts.hpp"

namespace polykern::cli::on_cluster {
namespace {

constexpr std::size_t kBandsForEachRank = 32;

double fraction_of(const Cluster& cluster, std::size_t count) {
  return static_cast<double>(cluster.end(count) - cluster.begin(count)) /
         static_cast<double>(std::max<std::size_t>(count, 1));
}

// Known on the root alone.
bool on_any_rank(const Cluster& cluster, bool mine) {
  return std::ranges::any_of(cluster.gather(io::Value(mine)),
                             [](const io::Value& rank) { return io::to_text(rank) == "true"; });
}

DType type_for(const Invocation& invocation, const PartedInput& first, const PartedInput& second,
               const std::function<DType(DType)>& widen, const std::vector<DType>& allowed) {
  const DType widened = widen(io::promote(first.stored_type(), second.stored_type()));
  return invocation.precision(allowed).value_or(widened);
}

}  // namespace

Report fractal(Invocation& invocation, const fractals::Scene& scene, const fractals::BandSink& sink) {
  const Cluster& cluster = *invocation.cluster;
  const auto [rank, ranks] =
      std::pair<std::size_t, std::size_t>(cluster.transport().rank, cluster.transport().ranks);
  const std::size_t band =
      core::round_up(std::min(core::ceil_div(scene.height, ranks * kBandsForEachRank),
                              core::ceil_div(fractals::kBandBytes, sizeof(std::uint32_t) * scene.width)),
                     fractals::kTileRows);
  // Several rounds are gathered at once, so that a rank seldom waits for another's dearer band.
  const std::size_t rounds_at_once =
      std::max<std::size_t>(fractals::kBandBytes / (band * scene.width * sizeof(std::uint32_t)), 1);
  std::size_t my_rows = 0;
  const Report mine = invocation.compute({}, [&](const Team& team, CallOptions options) {
    Report& total = *options.report;
    const auto progress = std::exchange(options.progress, nullptr);
    std::uint32_t written = 0;
    for (std::size_t top = 0; top < scene.height; progress(static_cast<double>(top) / scene.height)) {
      std::vector<Array<std::uint32_t>> bands;
      for (; bands.size() < rounds_at_once && top < scene.height; top += band * ranks) {
        const auto first = static_cast<std::uint32_t>(std::min<std::size_t>(top + rank * band, scene.height));
        const fractals::Rows rows{
            first, static_cast<std::uint32_t>(std::min<std::size_t>(band, scene.height - first))};
        const Array<std::uint32_t>& counts = bands.emplace_back(Shape{rows.count, scene.width});
        if (rows.count == 0) continue;
        Report report;
        options.report = &report;
        fractals::count_rows(team, scene, rows, counts, options);
        accumulate(total, report);
        invocation.verify(
            [&] { return fractals::verify_rows(scene, rows, counts.read(), 1, invocation.stop); });
        my_rows += rows.count;
      }
      for (const Array<std::uint32_t>& counts : bands) {
        cluster.gather(counts, [&](const AnyArray& part) {
          const auto count = static_cast<std::uint32_t>(part.shape()[0]);
          if (count != 0)
            sink({std::exchange(written, written + count), count}, part.as<std::uint32_t>().read());
        });
      }
    }
    total.device = team.id();
  });
  return cluster.merge(mine, static_cast<double>(my_rows) / scene.height);
}

ExitStatus matmul(Invocation& invocation, MatmulOptions options, const std::function<DType(DType)>& widen) {
  const Cluster& cluster = *invocation.cluster;
  const PartedInput a_file(invocation, "a");
  const PartedInput b_file(invocation, "b");
  const DType widened = type_for(invocation, a_file, b_file, widen, {DType::f16, DType::f32, DType::f64});
  const DType type = core::is_integer(widened) ? DType::f64 : widened;
  const product::Sizes sizes = product::sizes_of(a_file.shape(), b_file.shape(), options);
  const Shape shape = matmul_shape(a_file.shape(), b_file.shape(), options);
  if (shape.empty())
    throw InputError(
        "the product of two vectors is one number, which does not divide among ranks: use `polykern dot`");
  if (cluster.is_root()) io::check_array_output(invocation.text("--output"), type, shape);

  const bool by_matrix = sizes.a_is_batch || sizes.b_is_batch;
  const bool by_row =
      !by_matrix && a_file.shape().size() > 1 && (sizes.m >= sizes.n || b_file.shape().size() == 1);
  const std::size_t count = by_matrix ? sizes.batch : by_row ? sizes.m : sizes.n;
  const auto read = [&](const PartedInput& file, bool is_batch, bool has_the_axis, bool along_k) {
    if (by_matrix ? !is_batch : !has_the_axis) return file.whole(type);
    return file.part(type, by_matrix ? 0 : file.shape().size() - (along_k ? 2 : 1), cluster.begin(count),
                     cluster.end(count));
  };
  const AnyArray a = read(a_file, sizes.a_is_batch, by_row, sizes.a_along_k);
  const AnyArray b = read(b_file, sizes.b_is_batch, !by_row, sizes.b_along_k);
  const std::size_t c_axis = by_matrix ? 0 : shape.size() - (by_row && b_file.shape().size() > 1 ? 2 : 1);
  AnyArray old_c(type, matmul_shape(a.shape(), b.shape(), options));
  if (invocation.has("--add")) {
    const PartedInput c_file(invocation, "--add");
    if (c_file.shape() != shape)
      throw InputError(fmt::format("the product has shape {}, and C has shape {}", core::describe(shape),
                                   core::describe(c_file.shape())));
    old_c = c_file.part(type, c_axis, cluster.begin(count), cluster.end(count));
  }
  const AnyArray c = invocation.has("--verify") ? old_c.clone() : old_c;
  const bool is_whole =
      !invocation.has("--precision") && a_file.holds_whole_numbers() && b_file.holds_whole_numbers();
  if (is_whole && on_any_rank(cluster, product::largest_sum({a, b, old_c}, options) >= 0x1p53))
    invocation.lose_digits(
        "sums of these whole numbers may pass 2^53, and lose their last digits in f64; without --mpi they "
        "are exact");

  invocation.console.add({{"math", product::name_of(options.math)}, {"shape", shape}});
  compute_part(
      invocation, fraction_of(cluster, count),
      [&](const Team& team, const CallOptions& call) {
        options.call = call;
        matmul_into(team, c, a, b, options);
        invocation.verify([&]() -> bench::Verdict { return product::verify(c, a, b, options, &old_c); });
      },
      [&] { save_parts(cluster, invocation.text("--output"), shape, c_axis, c); });
  return kDone;
}

ExitStatus knn(Invocation& invocation, std::size_t k, const std::function<DType(DType)>& widen) {
  const Cluster& cluster = *invocation.cluster;
  const PartedInput references_file(invocation, "references");
  const PartedInput queries_file(invocation, "queries");
  const DType widened = type_for(invocation, references_file, queries_file, widen, {DType::f32, DType::f64});
  const bool has_integers = core::is_integer(widened);
  const DType type = has_integers ? DType::f64 : widened;
  const Shape shape = knn_shape(references_file.shape(), queries_file.shape(), k);
  const std::size_t count = references_file.shape()[0];
  const std::size_t candidates =
      has_integers ? neighbours::candidates_for(widened, references_file.shape(), k) : k;
  const AnyArray stored_queries = queries_file.whole(widened);
  const AnyArray queries = neighbours::searchable(stored_queries, stored_queries);
  const AnyArray references = neighbours::searchable(
      references_file.part(widened, 0, cluster.begin(count), cluster.end(count)), stored_queries);
  const bool is_whole_f64 = widened == DType::f64 && !invocation.has("--precision") &&
                            references_file.holds_whole_numbers() && queries_file.holds_whole_numbers();
  if (is_whole_f64 && on_any_rank(cluster, neighbours::need_integers(references, queries)))
    invocation.lose_digits(
        "squared distances of these whole numbers may pass 2^53, and lose their last digits in f64; without "
        "--mpi they are exact");
  const auto all_references = [&] { return references_file.whole(widened); };
  const bool extreme_references =
      on_any_rank(cluster, neighbours::check_points(references, "references", cluster.begin(count)));
  const bool extreme_queries = neighbours::check_points(queries, "queries");

  neighbours::Found mine;
  invocation.console.add({{"shape", shape}, {"precision", name_of(type)}});
  compute_part(
      invocation, fraction_of(cluster, count),
      [&](const Team& team, const CallOptions& call) {
        mine = neighbours::search_part(team, references, cluster.begin(count), queries, candidates, call);
        call.report->device = team.id();  // a rank with no references has run nothing
      },
      [&] {
        std::vector<AnyArray> indices;
        cluster.gather(mine.indices, [&](const AnyArray& part) { indices.push_back(part); });
        neighbours::Found merged{AnyArray(DType::i64, {shape[0], 0}), AnyArray(type, {shape[0], 0})};
        std::size_t rank = 0;
        cluster.gather(mine.distances, [&](const AnyArray& part) {
          merged = neighbours::merge(merged, {std::exchange(indices[rank++], {}), part}, candidates);
        });
        if (!cluster.is_root()) return;
        neighbours::Found found{AnyArray(DType::i64, merged.indices.shape()),
                                AnyArray(type, merged.indices.shape())};
        neighbours::finish(found, merged);
        std::string note;
        if (has_integers) {
          note = neighbours::settle_integers(found, k, all_references, stored_queries, invocation.stop);
        } else if (extreme_references || extreme_queries) {
          note = neighbours::settle_extremes(found, all_references(), queries, invocation.stop);
        }
        if (!note.empty()) invocation.console.note(note);
        invocation.verify([&] {
          return neighbours::verify(found.indices.as<std::int64_t>(), found.distances, all_references(),
                                    stored_queries);
        });
        io::save_together({{invocation.text("--distances"), found.distances},
                           {invocation.text("--output"), found.indices}});
      });
  return kDone;
}

void sht(Invocation& invocation, const harmonics::Request& request) {
  const Cluster& cluster = *invocation.cluster;
  const std::size_t levels = request.options.levels;
  const std::size_t mine = cluster.end(levels) - cluster.begin(levels);
  Shape shape = request.output_shape;
  // A single level may have no axis of its own. It is then all the root's.
  if (levels > 1 || mine == 0) shape[0] = mine;
  const AnyArray output(request.output_type, shape);
  const PartedInput file(invocation, "input");
  const AnyArray input = mine == 0 ? AnyArray()
                         : levels == 1
                             ? file.whole(request.input_type)
                             : file.part(request.input_type, 0, cluster.begin(levels), cluster.end(levels));
  compute_part(
      invocation, fraction_of(cluster, levels),
      [&](const Team& team, const CallOptions& call) {
        call.report->device = team.id();
        if (mine == 0) return;
        const ShtPlan plan = harmonics::transform_levels(team, request, output, input, call);
        invocation.verify([&] { return harmonics::verify(plan, request.direction, output, input); });
      },
      [&] { save_parts(cluster, invocation.text("--output"), request.output_shape, 0, output); });
}

ExitStatus devices(Invocation& invocation) {
  const Cluster& cluster = *invocation.cluster;
  const Team team = invocation.team();
  io::List mine;
  for (const Device& device : invocation.runtime().devices()) {
    io::Record facts = bench::describe_device(device.info());
    facts.insert(facts.end(), {{"rank", cluster.transport().rank},
                               {"host", os::host_name()},
                               {"chosen", std::ranges::count(team.members(), device) != 0}});
    mine.emplace_back(std::move(facts));
  }
  io::List problems;
  for (const Problem& problem : invocation.runtime().problems()) {
    problems.emplace_back(
        io::Record{{"what", fmt::format("{}: {}", os::host_name(), problem.what)}, {"fix", problem.fix}});
  }

  bench::Table table{{">rank", "machine", "device", "type", "name", ">memory", "used"}};
  io::List all;
  io::List all_problems;
  std::string remarks;
  for (const io::Value& rank : cluster.gather(io::Record{{"devices", mine}, {"problems", problems}})) {
    for (const io::Value& device : rank["devices"].list()) {
      table.rows.push_back({io::to_text(device["rank"]), device["host"].text(), device["id"].text(),
                            device["type"].text(), device["name"].text(),
                            core::describe_bytes(static_cast<std::size_t>(device["memory_bytes"].number())),
                            io::to_text(device["chosen"]) == "true" ? "yes" : ""});
      all.push_back(device);
    }
    for (const io::Value& problem : rank["problems"].list()) {
      remarks += fmt::format("problem: {}\n    fix: {}\n", problem["what"].text(), problem["fix"].text());
      all_problems.push_back(problem);
    }
  }
  invocation.console.print(table.to_text() + remarks);
  invocation.console.add({{"devices", all}, {"problems", all_problems}});
  return kDone;
}

}  // namespace polykern::cli::on_cluster
