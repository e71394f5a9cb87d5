#include <polykern/sort.hpp>

#include "host/io/formats.hpp"
#include "host/io/outputs.hpp"
#include "host/workloads/sort/backends.hpp"
#include "host/workloads/sort/workload.hpp"

namespace polykern::workloads::sort {
namespace {

void run_sort(FileJob& job) {
  job.check_outputs({"output", "indices"});
  const auto checked = [](DType stored) {
    visit_key_type(stored, [](auto) {});
    return stored;
  };
  const AnyArray keys =
      job.load({"keys"}, {.widen = job.has("precision") ? nullptr : +checked, .precisions = key_types()})[0];
  const AnyArray sorted = job.has("verify") ? AnyArray(keys.dtype(), keys.shape()) : keys;
  std::vector<AnyArray> outputs{sorted};
  std::optional<Array<std::int64_t>> indices;
  if (job.has("indices")) outputs.push_back(indices.emplace(keys.shape()));

  job.compute(outputs, [&](const Team& team, const CallOptions& call) {
    sort_into(team, sorted, keys, {indices, call, job.has("descending")});
  });
  job.verify([&] { return verify(sorted, keys, indices, job.has("descending")); });
  io::save_together({{job.text("indices"), outputs.back()}, {job.text("output"), sorted}});
  job.add(
      {{"count", keys.size()}, {"precision", name_of(keys.dtype())}, {"descending", job.has("descending")}});
}

}  // namespace

FileOperation on_files() {
  return {"Sort keys, stably",
          "keys.npy -o sorted.npy --indices order.npy",
          {input_setting("keys", "One dimension: .npy, .npz, .csv, .tsv or .txt"),
           output_setting("The sorted keys"),
           {"indices", "FILE", "Also save where each sorted key came from"},
           {"descending", "", "Put the greatest key first; NaNs still come last", Setting::Kind::toggle},
           choice_setting("precision", names_of(key_types()), "Convert the keys as they are loaded")},
          false,
          FileJob::runner(run_sort)};
}

}  // namespace polykern::workloads::sort
