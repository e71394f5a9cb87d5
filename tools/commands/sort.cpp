#include <fmt/core.h>

#include <polykern/polykern.hpp>

#include "host/io/formats.hpp"
#include "host/io/outputs.hpp"
#include "host/workloads/sort/backends.hpp"
#include "host/workloads/sort/descriptor.hpp"
#include "tools/invocation.hpp"

namespace polykern::cli {
namespace {

ExitStatus run_sort(Invocation& invocation) {
  invocation.check_outputs({"--output", "--indices"});
  const auto checked = [](DType stored) {
    sorting::visit_key_type(stored, [](auto) {});
    return stored;
  };
  const AnyArray keys =
      invocation.load({"keys"}, {.widen = invocation.has("--precision") ? nullptr : +checked})[0];
  const AnyArray sorted = invocation.has("--verify") ? AnyArray(keys.dtype(), keys.shape()) : keys;
  std::vector<AnyArray> outputs{sorted};
  std::optional<Array<std::int64_t>> indices;
  if (invocation.has("--indices")) outputs.push_back(indices.emplace(keys.shape()));

  const Report report = invocation.compute(outputs, [&](const Team& team, const CallOptions& call) {
    sort_into(team, sorted, keys, {indices, call});
  });
  invocation.verify([&] { return sorting::verify(sorted, keys, indices); });
  io::save_together({{invocation.text("--indices"), outputs.back()}, {invocation.text("--output"), sorted}});
  invocation.console.add({{"count", keys.size()}, {"precision", name_of(keys.dtype())}});
  invocation.summarize(report);
  return kDone;
}

}  // namespace

Command sort_command() {
  return {"sort", "Sort keys, stably", "polykern sort keys.npy -o sorted.npy --indices order.npy",
          workload_options(
              {{"keys", "FILE", "One dimension: .npy, .npz, .csv, .tsv or .txt", Option::Kind::required},
               output_option("The sorted keys"),
               {"--indices", "FILE", "Also save where each sorted key came from"}}),
          run_sort};
}

}  // namespace polykern::cli
