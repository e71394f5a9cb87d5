#include "host/workloads/vector/descriptor.hpp"

#include <fmt/core.h>

#include <limits>

#include <mutex>
#include "host/bench/random.hpp"
#include "host/bench/yardstick.hpp"
#include "host/workloads/vector/definition.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::vector {
namespace {

constexpr double kAlpha = 3;

template <class T>
bool same_value(T first, T second) {
  return (first == second && std::signbit(first) == std::signbit(second)) ||
         (std::isnan(first) && std::isnan(second));
}

template <class T>
bench::Verdict verify_sum(double value, const HostView<const T>& x, const T* y) {
  long double sum = 0;
  long double magnitude = 0;
  // In blocks, so that the reference's own rounding stays far below the bound.
  std::mutex mutex;
  cpu::parallel_for(core::ceil_div(x.size(), kChunk), {}, [&](std::size_t chunk) {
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

class VectorProblem final : public bench::Problem {
 public:
  VectorProblem(std::string name, const io::Settings& settings) : name_(std::move(name)) {
    const std::size_t count = settings.count("--size", 0, 1);
    const DType type =
        settings.precision({DType::f32, DType::f64, DType::i32, DType::i64}).value_or(DType::f32);
    const bool maps = name_ == "add" || name_ == "saxpy";
    const std::size_t arrays = maps ? 3 : name_ == "dot" ? 2 : 1;
    const std::size_t bytes = core::checked_bytes({arrays, count}, size_of(type));
    core::require_host_memory(bytes, name_);
    for (std::size_t seed = 1; seed <= std::min<std::size_t>(arrays, 2); ++seed)
      inputs.push_back(bench::random_array(type, {count}, seed));
    if (!maps && type >= DType::f32) shift_from_zero();
    if (maps) outputs.emplace_back(type, Shape{count});
    peer_task = bench::copy_task(inputs[0]);
    parameters = {{"size", count}, {"precision", name_of(type)}};
    traits = {name_ == "reduce" ? "sum" : name_, std::string(name_of(type))};
    const auto elements = static_cast<double>(count);
    work = {.bytes = static_cast<double>(bytes),
            .operations = elements * (name_ == "saxpy" || name_ == "dot" ? 2 : 1),
            .arithmetic = type,
            .amount = static_cast<double>(bytes),
            .unit = "B",
            .serial_seconds = elements * 2e-9};
  }

  void run(const Team& team, const CallOptions& options) override {
    if (name_ == "add") add_into(team, outputs[0], inputs[0], inputs[1], options);
    if (name_ == "saxpy") saxpy_into(team, outputs[0], kAlpha, inputs[0], inputs[1], options);
    if (name_ == "dot") value_ = dot(team, inputs[0], inputs[1], options);
    if (name_ == "reduce") value_ = reduce(team, Reduction::sum, inputs[0], options);
  }

  bench::Verdict verify() override {
    if (outputs.empty())
      return verify_reduction(value_, Reduction::sum, inputs[0], name_ == "dot" ? &inputs[1] : nullptr);
    return verify_saxpy(outputs[0], name_ == "add" ? 1 : kAlpha, inputs[0], inputs[1]);
  }

 private:
  // Terms that cancel would hide a lost chunk inside the error bound.
  void shift_from_zero() {
    for (const AnyArray& input : inputs) {
      core::visit_type<float, double>(input.dtype(), name_, [&]<class T>(T) {
        for (T& element : input.as<T>().write()) element += 1;
      });
    }
  }

  std::string name_;
  Scalar value_;
};

}  // namespace

bench::Workload workload(const std::string& name) {
  return {.name = name,
          .routine = "vector",
          .cpu_size = "2^26",
          .gpu_size = "2^28",
          .make = [name](const io::Settings& settings) {
            return std::make_unique<VectorProblem>(name, settings);
          }};
}

bench::Verdict verify_saxpy(const AnyArray& result, double alpha, const AnyArray& x, const AnyArray& y) {
  bench::Verdict verdict{true, "all elements"};
  visit_element_type(x.dtype(), [&]<class T>(T) {
    const auto got = result.as<T>().read();
    const auto xs = x.as<T>().read();
    const auto ys = y.as<T>().read();
    for (std::size_t i = 0; i < got.size() && verdict.right; ++i) {
      const T expected = mapped(Operation::saxpy, static_cast<T>(alpha), xs[i], ys[i]);
      if (!same_value(got[i], expected))
        verdict = {false, verdict.method, fmt::format("element {} is {}, not {}", i, got[i], expected)};
    }
  });
  return verdict;
}

bench::Verdict verify_reduction(Scalar value, Reduction reduction, const AnyArray& x, const AnyArray* y) {
  bench::Verdict verdict;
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

}  // namespace polykern::vector
