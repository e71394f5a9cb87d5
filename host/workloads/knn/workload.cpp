#include "host/workloads/knn/workload.hpp"

#include <cmath>
#include <limits>
#include <mutex>

#include "host/workloads/knn/backends.hpp"
#include "host/workloads/knn/exact.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::knn {
namespace {

std::vector<std::string> order_names() { return {"random", "falling", "equal"}; }

template <class T>
std::string fault_in(const std::int64_t* indices, const T* distances,
                     const std::vector<ExactSearch::Neighbour>& nearest) {
  for (std::size_t rank = 0; rank < nearest.size(); ++rank) {
    const auto expected = static_cast<T>(nearest[rank].distance);
    // OpenCL lets a square root be three units in the last place away.
    const bool is_close = distances[rank] == expected ||
                          std::abs(distances[rank] / expected - 1) <= 3 * std::numeric_limits<T>::epsilon();
    if (indices[rank] == nearest[rank].index && is_close) continue;
    return fmt::format("neighbour {} is {} at {}, not {} at {}", rank, indices[rank], distances[rank],
                       nearest[rank].index, expected);
  }
  return {};
}

// "falling": along the first axis, references close in on the queries, so that each is nearer than all before
// it.
void arrange(const AnyArray& references, const std::string& order) {
  visit_real_type(references.dtype(), [&]<class T>(T) {
    const auto values = references.as<T>().write();
    if (order == "equal") return void(std::ranges::fill(values, T{0.5}));
    const std::size_t count = references.shape()[0];
    for (std::size_t row = 0; row < count; ++row)
      values[row * references.shape()[1]] = 2 + 8 * static_cast<T>(count - row);
  });
}

Case make_case(const Settings& settings) {
  Case one;
  const std::size_t count = settings.count("size", 0, 1);
  const std::size_t queries = settings.count("queries", count, 1);
  const std::size_t dimensions = settings.count("dimensions", 8, 1);
  const std::size_t k = settings.count("k", std::min<std::size_t>(7, count));
  const DType type = settings.precision().value_or(DType::f32);
  const std::string order = order_names()[settings.choice("order", order_names())];
  const Metric metric = metric_in(settings);
  const Shape shape = knn_shape({count, dimensions}, {queries, dimensions}, k);
  one.outputs = {AnyArray(DType::i64, shape), AnyArray(type, shape)};
  one.inputs = {random_array(type, {count, dimensions}, 1), random_array(type, {queries, dimensions}, 2)};
  if (order != "random") arrange(one.inputs[0], order);

  one.parameters = {{"size", count},
                    {"queries", queries},
                    {"dimensions", dimensions},
                    {"k", k},
                    {"precision", name_of(type)}};
  if (order != "random") one.parameters.push_back({"order", order});
  if (metric != Metric::euclidean) one.parameters.push_back({"metric", metric_name(metric)});
  one.traits = traits_for(type, {count, dimensions}, queries, k, metric);
  one.traits.emplace_back(name_of(type));
  const double pairs = static_cast<double>(count) * static_cast<double>(queries);
  one.work = {.bytes = static_cast<double>(one.inputs[0].size_bytes() + one.inputs[1].size_bytes() +
                                           one.outputs[0].size_bytes() + one.outputs[1].size_bytes()),
              .operations = (metric == Metric::euclidean ? 3 : 2) * pairs * static_cast<double>(dimensions),
              .arithmetic = type,
              .amount = pairs,
              .unit = "pairs",
              .serial_seconds = pairs * static_cast<double>(dimensions) * 2e-9};
  one.run = [in = one.inputs, out = one.outputs, metric](const Team& team, const CallOptions& call) {
    knn_into(team, out[0].as<std::int64_t>(), out[1], in[0], in[1], metric, call);
  };
  one.verify = [in = one.inputs, out = one.outputs, metric] {
    return verify(out[0].as<std::int64_t>(), out[1], in[0], in[1], metric);
  };
  return one;
}

}  // namespace

Metric metric_in(const Settings& settings) {
  return static_cast<Metric>(settings.choice("metric", metric_names()));
}

Verdict verify(const Array<std::int64_t>& indices, const AnyArray& distances, const AnyArray& references,
               const AnyArray& queries, Metric metric) {
  constexpr std::size_t kTerms = std::size_t{1} << 28;
  const std::size_t count = queries.shape()[0];
  const std::size_t k = indices.shape()[1];
  const std::size_t checked = std::min(count, std::max<std::size_t>(kTerms / references.size(), 16));
  const std::size_t stride = scattering_stride(std::max<std::size_t>(count, 1));
  Verdict verdict{true, checked == count ? "all queries" : fmt::format("{} queries", checked)};
  const ExactSearch exact(references, queries, metric);
  visit_real_type(distances.dtype(), [&]<class T>(T) {
    const auto found = indices.read();
    const auto lengths = distances.as<T>().read();
    std::mutex mutex;
    cpu::parallel_for(checked, {}, [&](std::size_t turn) {
      const std::size_t query = count - 1 - turn * stride % count;
      const std::string fault = fault_in<T>(&found[query * k], &lengths[query * k], exact.nearest(query, k));
      if (fault.empty()) return;
      const std::scoped_lock lock(mutex);
      verdict = {false, verdict.method, fmt::format("for query {}, {}", query, fault)};
    });
  });
  return verdict;
}

void add_to(std::vector<Workload>& all) {
  const std::vector<Setting> settings{precision_setting(),
                                      {"queries", "", "how many (default: as many as references)"},
                                      {"dimensions", "", "of each point (default 8)"},
                                      {"k", "", "neighbours for each query (default 7)"},
                                      case_choice("metric", metric_names()),
                                      case_choice("order", order_names())};
  all.push_back({"knn", routine(), settings, "8192", "32768", make_case, on_files(), draw_case});
}

}  // namespace polykern::workloads::knn
