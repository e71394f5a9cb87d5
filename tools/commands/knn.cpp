#include <fmt/core.h>

#include <polykern/polykern.hpp>

#include "host/io/formats.hpp"
#include "host/io/outputs.hpp"
#include "host/workloads/knn/descriptor.hpp"
#include "host/workloads/knn/slices.hpp"
#include "runtime/core/sizes.hpp"
#include "tools/cluster/workloads.hpp"

namespace polykern::cli {
namespace {

ExitStatus run_knn(Invocation& invocation) {
  invocation.check_outputs({"--output", "--distances"});
  const std::size_t k = invocation.count("-k", 0);
  const auto widen = [&](DType stored) {
    if (stored >= DType::c64) throw InputError(fmt::format("knn takes f32 or f64, not {}", name_of(stored)));
    if (stored >= DType::f32) return stored;
    const DType type = stored == DType::f16 ? DType::f32 : DType::f64;
    if (!invocation.has("--precision"))
      invocation.console.note(
          fmt::format("the {} points are compared as {}", name_of(stored), name_of(type)));
    return type;
  };
  if (invocation.cluster != nullptr) return on_cluster::knn(invocation, k, widen);
  const auto check = [&](const std::vector<Shape>& shapes) {
    const Shape shape = knn_shape(shapes[0], shapes[1], k);
    core::require_host_memory(core::checked_bytes(shape, sizeof(std::int64_t) + sizeof(float)),
                              "the neighbours");
    io::check_array_output(invocation.text("--output"), DType::i64, shape);
  };
  const std::vector<AnyArray> inputs =
      invocation.load({"references", "queries"}, {.widen = widen, .check = check, .as_tables = true});
  check({inputs[0].shape(), inputs[1].shape()});

  const Array<std::int64_t> indices({inputs[1].shape()[0], k});
  const AnyArray distances(inputs[0].dtype(), indices.shape());
  const Report report =
      invocation.compute({indices, distances}, [&](const Team& team, const CallOptions& call) {
        knn_into(team, indices, distances, inputs[0], inputs[1], call);
      });
  invocation.verify([&] { return neighbours::verify(indices, distances, inputs[0], inputs[1]); });
  neighbours::refuse_overflow(distances);
  io::save_together({{invocation.text("--distances"), distances}, {invocation.text("--output"), indices}});
  invocation.console.add({{"shape", indices.shape()}, {"precision", name_of(distances.dtype())}});
  invocation.summarize(report);
  return kDone;
}

}  // namespace

Command knn_command() {
  return {"knn", "Find each query's nearest references, exactly",
          "polykern knn references.npy queries.npy -k 7 -o indices.npy",
          workload_options({{"references", "FILE", "A row for each point: .npy, .npz, .csv, .tsv or .txt",
                             Option::Kind::required},
                            {"queries", "FILE", "Points of the same dimensions", Option::Kind::required},
                            {"-k", "N", "Neighbours for each query", Option::Kind::required},
                            output_option("Their rows among the references, from 0, nearest first"),
                            mpi_option(),
                            {"--distances", "FILE", "Also save their distances"}}),
          run_knn};
}

}  // namespace polykern::cli
