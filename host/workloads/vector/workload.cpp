#include "host/workloads/vector/workload.hpp"

#include <fmt/core.h>

#include <limits>
#include <mutex>

#include "host/workloads/vector/definition.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::vector {
namespace {

constexpr int kAlpha = 3;

template <class T>
bool same_value(T first, T second) {
  return (first == second && std::signbit(first) == std::signbit(second)) ||
         (std::isnan(first) && std::isnan(second));
}

template <class T>
Verdict verify_sum(double value, const HostView<const T>& x, const T* y) {
  long double sum = 0;
  long double magnitude = 0;
  // In blocks, so that the reference's own rounding stays far below the bound.
  std::mutex mutex;
  cpu::parallel_for(ceil_div(x.size(), kChunk), {}, [&](std::size_t chunk) {
    long double block_sum = 0;
    long double block_magnitude = 0;
    for (std::size_t i = chunk * kChunk; i < std::min((chunk + 1) * kChunk, x.size()); ++i) {
      const long double term = y == nullptr ? x[i] : static_cast<long double>(x[i]) * y[i];
      block_sum += term;
      block_magnitude += std::abs(term);
    }
    const std::scoped_lock lock(mutex);
    sum += block_sum;
    magnitude += block_magnitude;
  });
  const auto roundings = static_cast<long double>(std::bit_width(x.size()) + 1);
  const long double bound = roundings * (magnitude * std::numeric_limits<T>::epsilon() / 2 +
                                         x.size() * std::numeric_limits<T>::denorm_min());
  const bool overflows = !(magnitude <= std::numeric_limits<T>::max());
  const bool right = std::abs(value - sum) <= bound || (overflows && !std::isfinite(value));
  return {right, "extended precision",
          right ? "" : fmt::format("{} is not within {:.3g} of {}", value, bound, static_cast<double>(sum))};
}

// Terms that cancel would hide a lost chunk inside the error bound.
void shift_from_zero(const AnyArray& input) {
  core::visit_type<float, double>(input.dtype(), "a sum", [&]<class T>(T) {
    const auto elements = input.as<T>().write();
    cpu::parallel_for(elements.size(), {.parallel = elements.size() > kChunk},
                      [&](std::size_t i) { elements[i] += 1; });
  });
}

std::vector<DType> case_types() { return {DType::f32, DType::f64, DType::i32, DType::i64}; }

Case make_case(const std::string& name, const Settings& settings) {
  Case one;
  const std::size_t count = settings.count("size", 0, 1);
  const DType type = settings.precision(case_types()).value_or(DType::f32);
  const bool maps = name == "add" || name == "saxpy";
  const std::size_t arrays = maps ? 3 : name == "dot" ? 2 : 1;
  const std::size_t bytes = core::checked_bytes({arrays, count}, size_of(type));
  core::require_host_memory(bytes, name);
  for (std::size_t seed = 1; seed <= std::min<std::size_t>(arrays, 2); ++seed)
    one.inputs.push_back(random_array(type, {count}, seed));
  if (!maps && type >= DType::f32) std::ranges::for_each(one.inputs, shift_from_zero);
  if (maps) one.outputs.emplace_back(type, Shape{count});
  // The first two arrays are those of a copy.
  one.peer_task = {name,
                   type,
                   {{"count", static_cast<std::int64_t>(count)}, {"alpha", kAlpha}},
                   {in(one.inputs[0]), out(maps ? one.outputs[0] : AnyArray(type, {count}))}};
  if (arrays > 1) one.peer_task->arrays.push_back(in(one.inputs[1]));
  one.parameters = {{"size", count}, {"precision", name_of(type)}};
  one.traits = {name == "reduce" ? "sum" : name, std::string(name_of(type))};
  const auto elements = static_cast<double>(count);
  one.work = {.bytes = static_cast<double>(bytes),
              .operations = elements * (name == "saxpy" || name == "dot" ? 2 : 1),
              .arithmetic = type,
              .amount = static_cast<double>(bytes),
              .unit = "B",
              .serial_seconds = elements * 2e-9};
  const AnyArray x = one.inputs.front();
  const AnyArray y = one.inputs.back();
  const AnyArray result = maps ? one.outputs[0] : AnyArray();
  const auto value = std::make_shared<Scalar>();
  one.run = [=](const Team& team, const CallOptions& call) {
    if (name == "add") add_into(team, result, x, y, call);
    if (name == "saxpy") saxpy_into(team, result, kAlpha, x, y, call);
    if (name == "dot") *value = dot(team, x, y, call);
    if (name == "reduce") *value = reduce(team, Reduction::sum, x, call);
  };
  one.verify = [=] {
    return maps ? verify_saxpy(result, name == "add" ? 1 : kAlpha, x, y)
                : verify_reduction(*value, Reduction::sum, x, name == "dot" ? &y : nullptr);
  };
  return one;
}

}  // namespace

void add_to(std::vector<Workload>& all) {
  for (const std::string name : {"add", "saxpy", "dot", "reduce"})
    all.push_back({name,
                   routine(),
                   {precision_setting(case_types())},
                   "2^26",
                   "2^28",
                   std::bind_front(make_case, name),
                   on_files(name),
                   draw_case});
}

Verdict verify_saxpy(const AnyArray& result, double alpha, const AnyArray& x, const AnyArray& y) {
  Verdict verdict{true, "all elements"};
  visit_element_type(x.dtype(), [&]<class T>(T) {
    const auto got = result.as<T>().read();
    const auto xs = x.as<T>().read();
    const auto ys = y.as<T>().read();
    const auto expected = [&](std::size_t i) {
      return mapped(Operation::saxpy, static_cast<T>(alpha), xs[i], ys[i]);
    };
    std::size_t first_wrong = got.size();
    std::mutex mutex;
    cpu::parallel_for(ceil_div(got.size(), kChunk), {}, [&](std::size_t chunk) {
      for (std::size_t i = chunk * kChunk; i < std::min((chunk + 1) * kChunk, got.size()); ++i) {
        if (same_value(got[i], expected(i))) continue;
        const std::scoped_lock lock(mutex);
        first_wrong = std::min(first_wrong, i);
        return;
      }
    });
    if (const std::size_t i = first_wrong; i != got.size())
      verdict = {false, verdict.method, fmt::format("element {} is {}, not {}", i, got[i], expected(i))};
  });
  return verdict;
}

Verdict verify_reduction(Scalar value, Reduction reduction, const AnyArray& x, const AnyArray* y) {
  Verdict verdict;
  visit_element_type(x.dtype(), [&]<class T>(T) {
    const auto xs = x.as<T>().read();
    const auto ys = (y == nullptr ? x : *y).as<T>().read();
    const Total<T> got = std::get<Total<T>>(value);
    if (std::is_floating_point_v<T> && reduction == Reduction::sum) {
      verdict = verify_sum<T>(static_cast<double>(got), xs, y == nullptr ? nullptr : ys.data());
      return;
    }
    const Operation operation = y != nullptr                  ? Operation::dot
                                : reduction == Reduction::sum ? Operation::sum
                                : reduction == Reduction::min ? Operation::min
                                                              : Operation::max;
    const Total<T> expected = xs.empty() ? 0 : reduced(operation, xs.data(), ys.data(), xs.size());
    const bool right = got == expected || same_value(got, expected);
    verdict = {right, "exactly", right ? "" : fmt::format("it is {}, not {}", got, expected)};
  });
  return verdict;
}

}  // namespace polykern::workloads::vector
