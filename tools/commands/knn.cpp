#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <polykern/polykern.hpp>

#include "host/io/formats.hpp"
#include "host/io/outputs.hpp"
#include "host/workloads/knn/descriptor.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/visit.hpp"
#include "tools/cluster/workloads.hpp"

namespace polykern::cli {
namespace {

// Squares that overflow all tie, so their order says nothing about which is nearer.
void refuse_overflow(const AnyArray& distances) {
  core::visit_type<float, double>(distances.dtype(), "knn", [&]<class T>(T) {
    const HostView<const T> values = distances.as<T>().read();
    const auto found = std::ranges::find_if(values, [](T distance) { return std::isinf(distance); });
    if (found == values.end()) return;
    throw InputError(fmt::format(
        "squared distances from row {} of the queries (counting from 0) overflow {}: {}",
        static_cast<std::size_t>(found - values.begin()) / distances.shape()[1], name_of(dtype_of<T>),
        dtype_of<T> == DType::f32 ? "use --precision f64" : "scale the points down"));
  });
}

ExitStatus run(Invocation& invocation) {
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
  refuse_overflow(distances);
  io::save_together({{invocation.text("--distances"), distances}, {invocation.text("--output"), indices}});
  invocation.console.add({{"shape", indices.shape()}, {"precision", name_of(distances.dtype())}});
  invocation.summarize(report);
  return kDone;
}

}  // namespace

Command knn_command() {
  return {"knn", "Find each query's nearest references, exactly",
          "polykern knn references.npy queries.npy -k 7 -o indices.npy",
          workload_options({{"references", "FILE", "A row for each point: .npy, .csv, .tsv or .txt",
                             Option::Kind::required},
                            {"queries", "FILE", "Points of the same dimensions", Option::Kind::required},
                            {"-k", "N", "Neighbours for each query", Option::Kind::required},
                            output_option("Their rows among the references, from 0, nearest first"),
                            mpi_option(),
                            {"--distances", "FILE", "Also save their distances"}}),
          run};
}

}  // namespace polykern::cli
