#include "host/workloads/sort/workload.hpp"

#include <limits>

#include "host/workloads/random.hpp"
#include "host/workloads/sort/backends.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::sort {
namespace {

std::vector<std::string> order_names() { return {"random", "sorted", "reversed", "equal"}; }
std::vector<std::string> no_or_yes() { return {"no", "yes"}; }

// Ordered keys are evenly spaced, so that every digit's places are a power of two apart: the hardest for
// caches. A type with too few values repeats each.
void arrange(const AnyArray& keys, const std::string& order) {
  visit_key_type(keys.dtype(), [&]<class T>(T) {
    const std::size_t repeats =
        ceil_div(keys.size(), std::numeric_limits<std::make_signed_t<BitsOf<T>>>::max());
    for (std::size_t i = 0; T & key : keys.as<T>().write()) {
      const std::size_t rank = (order == "sorted" ? i : keys.size() - 1 - i) / repeats;
      key = static_cast<T>(order == "equal" ? 85.0 : static_cast<double>(rank));
      ++i;
    }
  });
}

Case make_case(const Settings& settings) {
  Case one;
  std::optional<Array<std::int64_t>> indices;
  const std::size_t count = settings.count("size", 0, 1);
  const DType type = settings.precision(key_types()).value_or(DType::u32);
  const std::string order = order_names()[settings.choice("order", order_names())];
  const bool indexed = settings.choice("indices", no_or_yes()) == 1;
  const bool descending = settings.choice("descending", no_or_yes()) == 1;
  const std::size_t moved = 2 * size_of(type) + (indexed ? sizeof(std::int64_t) : 0);
  core::require_host_memory(core::checked_bytes({count}, moved), "sort");
  one.inputs = {random_array(type, {count}, 1)};
  if (order != "random") arrange(one.inputs[0], order);
  one.outputs = {AnyArray(type, {count})};
  if (indexed) one.outputs.push_back(indices.emplace(Shape{count}));

  one.parameters = {{"size", count}, {"precision", name_of(type)}};
  if (order != "random") one.parameters.push_back({"order", order});
  if (indexed) one.parameters.push_back({"indices", "yes"});
  if (descending) one.parameters.push_back({"descending", "yes"});
  one.traits = traits_of({{one.outputs[0], indices}, one.inputs[0]});
  one.traits.emplace_back(name_of(type));
  const auto keys = static_cast<double>(count);
  one.work = {.bytes = keys * static_cast<double>(moved),
              .arithmetic = DType::opaque,
              .amount = keys,
              .unit = "keys",
              .serial_seconds = keys * (indexed ? 6e-7 : 1.5e-7)};
  one.peer_task = {"sort",
                   type,
                   {{"count", static_cast<std::int64_t>(count)}, {"descending", descending}},
                   {in(one.inputs[0])}};
  for (const AnyArray& output : one.outputs) one.peer_task->arrays.push_back(out(output));
  one.run = [=, sorted = one.outputs[0], from = one.inputs[0]](const Team& team, const CallOptions& call) {
    sort_into(team, sorted, from, {indices, call, descending});
  };
  one.verify = [=, sorted = one.outputs[0], from = one.inputs[0]] {
    return verify(sorted, from, indices, descending);
  };
  return one;
}

}  // namespace

void add_to(std::vector<Workload>& all) {
  const std::vector<Setting> settings{
      case_choice("precision", names_of(key_types())), case_choice("order", order_names()),
      case_choice("indices", no_or_yes()), case_choice("descending", no_or_yes())};
  all.push_back({"sort", routine(), settings, "2^22", "2^25", make_case, on_files(), draw_case});
}

}  // namespace polykern::workloads::sort
