#include "host/workloads/sort/descriptor.hpp"

#include <cstring>

#include "host/bench/random.hpp"
#include "host/workloads/sort/backends.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::sorting {
namespace {

template <class T>
std::uint64_t bits_of(T key) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &key, sizeof(T));
  return bits;
}

// Equal keys can be told apart only if they are zeros or NaNs, so only their order is hashed.
template <class T>
std::uint64_t stable_hash(const HostView<const T>& keys) {
  std::uint64_t hash = 0;
  std::uint64_t zeros = 0;
  std::uint64_t nans = 0;
  for (const T key : keys)
    hash += bench::random_bits(key == 0 ? ++zeros : std::isnan(key) ? ++nans : 0, bits_of(key));
  return hash;
}

template <class T>
std::string fault_in(const HostView<const T>& sorted, const HostView<const T>& keys,
                     const std::int64_t* indices) {
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (i != 0 && comes_before(sorted[i], sorted[i - 1])) return fmt::format("key {} is out of order", i);
    if (indices == nullptr) continue;
    const auto origin = static_cast<std::size_t>(indices[i]);
    if (origin >= keys.size() || bits_of(keys[origin]) != bits_of(sorted[i]))
      return fmt::format("key {} did not come from index {}", i, indices[i]);
    if (i != 0 && !comes_before(sorted[i - 1], sorted[i]) && indices[i - 1] >= indices[i])
      return fmt::format("the equal keys {} and {} have lost their order", i - 1, i);
  }
  return indices != nullptr || stable_hash(sorted) == stable_hash(keys)
             ? ""
             : "these are not the keys that were given";
}

// Ordered keys are evenly spaced, so that every digit's places are a power of two apart: the hardest for
// caches.
void arrange(const AnyArray& keys, const std::string& order) {
  visit_key_type(keys.dtype(), [&]<class T>(T) {
    for (std::size_t i = 0; T & key : keys.as<T>().write()) {
      key = static_cast<T>(order == "sorted" ? i : order == "reversed" ? keys.size() - 1 - i : 1985);
      ++i;
    }
  });
}

class SortProblem final : public bench::Problem {
 public:
  explicit SortProblem(const io::Settings& settings) {
    const std::size_t count = settings.count("--size", 0, 1);
    const DType type =
        settings.precision({DType::u32, DType::i32, DType::f32, DType::u64, DType::i64, DType::f64})
            .value_or(DType::u32);
    const std::vector<std::string> orders{"random", "sorted", "reversed", "equal"};
    const std::string& order = orders[settings.choice("--order", orders)];
    const bool indexed = settings.choice("--indices", {"no", "yes"}) == 1;
    const std::size_t moved = 2 * size_of(type) + (indexed ? sizeof(std::int64_t) : 0);
    core::require_host_memory(core::checked_bytes({count}, moved), "sort");
    inputs = {bench::random_array(type, {count}, 1)};
    if (order != "random") arrange(inputs[0], order);
    outputs = {AnyArray(type, {count})};
    if (indexed) outputs.push_back(indices_.emplace(Shape{count}));

    parameters = {{"size", count}, {"precision", name_of(type)}};
    if (order != "random") parameters.push_back({"order", order});
    if (indexed) parameters.push_back({"indices", "yes"});
    traits = traits_of({{outputs[0], indices_}, inputs[0]});
    traits.emplace_back(name_of(type));
    const auto keys = static_cast<double>(count);
    work = {.bytes = keys * static_cast<double>(moved),
            .arithmetic = DType::opaque,
            .amount = keys,
            .unit = "keys",
            .serial_seconds = keys * (indexed ? 6e-7 : 1.5e-7)};
    if (!indexed)
      peer_task = {
          "sort", type, {{"count", static_cast<std::int64_t>(count)}}, {in(inputs[0]), out(outputs[0])}};
  }

  void run(const Team& team, const CallOptions& call) override {
    sort_into(team, outputs[0], inputs[0], {indices_, call});
  }
  bench::Verdict verify() override { return sorting::verify(outputs[0], inputs[0], indices_); }

 private:
  std::optional<Array<std::int64_t>> indices_;
};

}  // namespace

bench::Verdict verify(const AnyArray& sorted, const AnyArray& keys,
                      const std::optional<Array<std::int64_t>>& indices) {
  std::string fault;
  visit_key_type(keys.dtype(), [&]<class T>(T) {
    fault = fault_in(sorted.as<T>().read(), keys.as<T>().read(), indices ? indices->read().data() : nullptr);
  });
  return {fault.empty(), indices ? "all keys and indices" : "order and a hash", fault};
}

bench::Workload workload() {
  return {.name = "sort",
          .routine = "sort",
          .flags = {{"--order", "random, sorted, reversed or equal"}, {"--indices", "no or yes"}},
          .cpu_size = "2^22",
          .gpu_size = "2^25",
          .make = [](const io::Settings& settings) { return std::make_unique<SortProblem>(settings); }};
}

}  // namespace polykern::sorting
