#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <polykern/polykern.hpp>

#include "host/io/formats.hpp"
#include "host/workloads/vector/descriptor.hpp"
#include "runtime/core/sizes.hpp"
#include "tools/invocation.hpp"

namespace polykern::cli {
namespace {

const Option kFirst{"first", "FILE", "An array: .npy, .npz, .csv, .tsv or .txt", Option::Kind::required};
const Option kSecond{"second", "FILE", "Another of the same shape", Option::Kind::required};

std::vector<AnyArray> load_operands(Invocation& invocation, const std::vector<std::string>& flags,
                                    double alpha = 1) {
  const auto widen = [&](DType type) {
    const bool is_integer = type <= DType::u64;
    if (is_integer && alpha != std::trunc(alpha)) return DType::f64;
    if (is_integer && std::fabs(alpha) >= 0x1p53)  // it was read as an f64, and may have been rounded
      throw InputError(
          "--alpha must be below 2^53 in size for integer arrays; --precision f64 converts them");
    if (type == DType::f32 || type == DType::f64 || type == DType::i32 || type == DType::i64) return type;
    throw InputError(fmt::format("{} holds {}, and this command takes f32, f64, i32 or i64{}",
                                 invocation.text(flags.front()), name_of(type),
                                 type < DType::c64 ? "; --precision f64 converts it" : ""));
  };
  const auto check = [&](const std::vector<Shape>& shapes) {
    if (shapes.front() == shapes.back()) return;
    throw InputError(fmt::format("{} has shape {} and {} has shape {}; they must be equal",
                                 invocation.text(flags.front()), core::describe(shapes.front()),
                                 invocation.text(flags.back()), core::describe(shapes.back())));
  };
  std::vector<AnyArray> arrays = invocation.load(
      flags, {.widen = [&](DType type) { return invocation.has("--precision") ? type : widen(type); },
              .check = check});
  check({arrays.front().shape(), arrays.back().shape()});
  return arrays;
}

// Whole numbers from text are f64, which holds their sums only up to 2^53. `term` takes the sizes of two
// elements.
template <class Term>
void check_whole_sums(Invocation& invocation, const std::vector<AnyArray>& inputs, bool is_one_sum,
                      const Term& term) {
  if (!invocation.has_whole_inputs() || inputs[0].dtype() != DType::f64) return;
  const auto x = inputs.front().as<double>().read();
  const auto y = inputs.back().as<double>().read();
  double size = 0;
  for (std::size_t i = 0; i < x.size() && size < 0x1p53; ++i)
    size = (is_one_sum ? size : 0) + term(std::abs(x[i]), std::abs(y[i]));
  if (size >= 0x1p53)
    invocation.lose_digits("sums of these whole numbers may pass 2^53, and lose their last digits in f64");
}

ExitStatus run_map(Invocation& invocation, std::optional<double> alpha) {
  const std::string path = invocation.text("--output");
  io::check_output_path(path);
  const std::vector<AnyArray> inputs = load_operands(invocation, {"first", "second"}, alpha.value_or(1));
  io::check_array_output(path, inputs[0].dtype(), inputs[0].shape());
  check_whole_sums(invocation, inputs, false,
                   [&](double x, double y) { return std::abs(alpha.value_or(1)) * x + y; });
  // In place, unless the check needs the inputs afterwards.
  const AnyArray result =
      invocation.has("--verify") ? AnyArray(inputs[0].dtype(), inputs[0].shape()) : inputs[1];
  const Report report = invocation.compute({result}, [&](const Team& team, const CallOptions& options) {
    alpha ? saxpy_into(team, result, *alpha, inputs[0], inputs[1], options)
          : add_into(team, result, inputs[0], inputs[1], options);
  });
  invocation.verify([&] { return vector::verify_saxpy(result, alpha.value_or(1), inputs[0], inputs[1]); });
  save(path, result);
  invocation.summarize(report);
  return kDone;
}

ExitStatus run_reduction(Invocation& invocation, Reduction reduction, const std::vector<std::string>& flags) {
  const std::vector<AnyArray> inputs = load_operands(invocation, flags);
  const AnyArray* second = inputs.size() == 2 ? &inputs[1] : nullptr;
  if (reduction == Reduction::sum)
    check_whole_sums(invocation, inputs, true,
                     [&](double x, double y) { return second != nullptr ? x * y : x; });
  Scalar value;
  const Report report = invocation.compute({}, [&](const Team& team, const CallOptions& options) {
    value = second != nullptr ? dot(team, inputs[0], *second, options)
                              : reduce(team, reduction, inputs[0], options);
  });
  invocation.verify([&] { return vector::verify_reduction(value, reduction, inputs[0], second); });
  const io::Value shown = std::visit([](auto number) { return io::Value(number); }, value);
  invocation.console.add({{"value", shown}});
  invocation.console.print(io::to_text(shown) + '\n');
  invocation.summarize(report);
  return kDone;
}

}  // namespace

Command add_command() {
  return {"add", "Add two arrays", "polykern add a.npy b.npy -o c.npy",
          workload_options({kFirst, kSecond, output_option("The sum")}),
          [](Invocation& invocation) { return run_map(invocation, std::nullopt); }};
}

Command saxpy_command() {
  return {"saxpy", "Compute alpha * x + y", "polykern saxpy x.npy y.npy --alpha 2 -o z.npy",
          workload_options({kFirst,
                            kSecond,
                            {"--alpha", "X", "The factor of the first array (default 1)"},
                            output_option("The result")}),
          [](Invocation& invocation) { return run_map(invocation, invocation.real("--alpha", 1)); }};
}

Command dot_command() {
  return {"dot", "Sum the products of two arrays", "polykern dot x.npy y.npy",
          workload_options({kFirst, kSecond}), [](Invocation& invocation) {
            return run_reduction(invocation, Reduction::sum, {"first", "second"});
          }};
}

Command reduce_command() {
  return {"reduce", "Find the sum, least or greatest of an array", "polykern reduce sum x.npy",
          workload_options({{"operation", "sum|min|max", "What to find", Option::Kind::required}, kFirst}),
          [](Invocation& invocation) {
            return run_reduction(
                invocation, static_cast<Reduction>(invocation.choice("operation", {"sum", "min", "max"})),
                {"first"});
          }};
}

}  // namespace polykern::cli
