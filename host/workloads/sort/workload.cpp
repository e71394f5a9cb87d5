#include "host/workloads/sort/workload.hpp"

#include <cstring>

#include "host/workloads/random.hpp"
#include "host/workloads/sort/backends.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::sort {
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
    hash += random_bits(key == 0 ? ++zeros : std::isnan(key) ? ++nans : 0, bits_of(key));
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

Case make_case(const Settings& settings) {
  Case one;
  std::optional<Array<std::int64_t>> indices;
  const std::size_t count = settings.count("size", 0, 1);
  const DType type =
      settings.precision({DType::u32, DType::i32, DType::f32, DType::u64, DType::i64, DType::f64})
          .value_or(DType::u32);
  const std::vector<std::string> orders{"random", "sorted", "reversed", "equal"};
  const std::string& order = orders[settings.choice("order", orders)];
  const bool indexed = settings.choice("indices", {"no", "yes"}) == 1;
  const std::size_t moved = 2 * size_of(type) + (indexed ? sizeof(std::int64_t) : 0);
  core::require_host_memory(core::checked_bytes({count}, moved), "sort");
  one.inputs = {random_array(type, {count}, 1)};
  if (order != "random") arrange(one.inputs[0], order);
  one.outputs = {AnyArray(type, {count})};
  if (indexed) one.outputs.push_back(indices.emplace(Shape{count}));

  one.parameters = {{"size", count}, {"precision", name_of(type)}};
  if (order != "random") one.parameters.push_back({"order", order});
  if (indexed) one.parameters.push_back({"indices", "yes"});
  one.traits = traits_of({{one.outputs[0], indices}, one.inputs[0]});
  one.traits.emplace_back(name_of(type));
  const auto keys = static_cast<double>(count);
  one.work = {.bytes = keys * static_cast<double>(moved),
              .arithmetic = DType::opaque,
              .amount = keys,
              .unit = "keys",
              .serial_seconds = keys * (indexed ? 6e-7 : 1.5e-7)};
  if (!indexed)
    one.peer_task = {"sort",
                     type,
                     {{"count", static_cast<std::int64_t>(count)}},
                     {in(one.inputs[0]), out(one.outputs[0])}};
  one.run = [=, sorted = one.outputs[0], from = one.inputs[0]](const Team& team, const CallOptions& call) {
    sort_into(team, sorted, from, {indices, call});
  };
  one.verify = [=, sorted = one.outputs[0], from = one.inputs[0]] { return verify(sorted, from, indices); };
  return one;
}

}  // namespace

Verdict verify(const AnyArray& sorted, const AnyArray& keys,
               const std::optional<Array<std::int64_t>>& indices) {
  std::string fault;
  visit_key_type(keys.dtype(), [&]<class T>(T) {
    fault = fault_in(sorted.as<T>().read(), keys.as<T>().read(), indices ? indices->read().data() : nullptr);
  });
  return {fault.empty(), indices ? "all keys and indices" : "order and a hash", fault};
}

void add_to(std::vector<Workload>& all) {
  const std::vector<Setting> settings{
      precision_setting(), {"order", "", "random, sorted, reversed or equal"}, {"indices", "", "no or yes"}};
  all.push_back({"sort", routine(), settings, "2^22", "2^25", make_case, on_files()});
}

}  // namespace polykern::workloads::sort
