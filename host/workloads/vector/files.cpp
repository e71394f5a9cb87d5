#include <fmt/core.h>

#include <polykern/text.hpp>

#include <cmath>
#include "host/io/formats.hpp"
#include "host/workloads/vector/workload.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::vector {
namespace {

std::vector<AnyArray> load_operands(FileJob& job, const std::vector<std::string>& names, double alpha = 1) {
  const auto widen = [&](DType type) {
    const bool is_integer = type <= DType::u64;
    if (is_integer && alpha != std::trunc(alpha)) return DType::f64;
    if (is_integer && std::fabs(alpha) >= 0x1p53)  // it was read as an f64, and may have been rounded
      throw InputError(
          "`alpha` must be below 2^53 in size for integer arrays; `precision` f64 converts them");
    if (type == DType::f32 || type == DType::f64 || type == DType::i32 || type == DType::i64) return type;
    throw InputError(fmt::format("{} holds {}, and this command takes f32, f64, i32 or i64{}",
                                 job.text(names.front()), name_of(type),
                                 type < DType::c64 ? "; `precision` f64 converts it" : ""));
  };
  const auto check = [&](const std::vector<Shape>& shapes) {
    if (shapes.front() == shapes.back()) return;
    throw InputError(fmt::format("{} has shape {} and {} has shape {}; they must be equal",
                                 job.text(names.front()), core::describe(shapes.front()),
                                 job.text(names.back()), core::describe(shapes.back())));
  };
  std::vector<AnyArray> arrays = job.load(
      names,
      {.widen = [&](DType type) { return job.has("precision") ? type : widen(type); }, .check = check});
  check({arrays.front().shape(), arrays.back().shape()});
  return arrays;
}

// Whole numbers from text are f64, which holds their sums only up to 2^53. `term` takes the sizes of two
// elements.
template <class Term>
void check_whole_sums(FileJob& job, const std::vector<AnyArray>& inputs, bool is_one_sum, const Term& term) {
  if (!job.has_whole_inputs() || inputs[0].dtype() != DType::f64) return;
  const auto x = inputs.front().as<double>().read();
  const auto y = inputs.back().as<double>().read();
  double size = 0;
  for (std::size_t i = 0; i < x.size() && size < 0x1p53; ++i)
    size = (is_one_sum ? size : 0) + term(std::abs(x[i]), std::abs(y[i]));
  if (size >= 0x1p53)
    job.lose_digits("sums of these whole numbers may pass 2^53, and lose their last digits in f64");
}

void run_map(FileJob& job, std::optional<double> alpha) {
  const std::string path = job.text("output");
  check_output(path);
  const std::vector<AnyArray> inputs = load_operands(job, {"first", "second"}, alpha.value_or(1));
  io::check_array_output(path, inputs[0].dtype(), inputs[0].shape());
  check_whole_sums(job, inputs, false,
                   [&](double x, double y) { return std::abs(alpha.value_or(1)) * x + y; });
  // In place, unless the check needs the inputs afterwards.
  const AnyArray result = job.has("verify") ? AnyArray(inputs[0].dtype(), inputs[0].shape()) : inputs[1];
  job.compute({result}, [&](const Team& team, const CallOptions& options) {
    alpha ? saxpy_into(team, result, *alpha, inputs[0], inputs[1], options)
          : add_into(team, result, inputs[0], inputs[1], options);
  });
  job.verify([&] { return verify_saxpy(result, alpha.value_or(1), inputs[0], inputs[1]); });
  save(path, result);
}

void run_reduction(FileJob& job, Reduction reduction, const std::vector<std::string>& names) {
  const std::vector<AnyArray> inputs = load_operands(job, names);
  const AnyArray* second = inputs.size() == 2 ? &inputs[1] : nullptr;
  if (reduction == Reduction::sum)
    check_whole_sums(job, inputs, true, [&](double x, double y) { return second != nullptr ? x * y : x; });
  Scalar value;
  job.compute({}, [&](const Team& team, const CallOptions& options) {
    value = second != nullptr ? dot(team, inputs[0], *second, options)
                              : reduce(team, reduction, inputs[0], options);
  });
  job.verify([&] { return verify_reduction(value, reduction, inputs[0], second); });
  const Field shown{"value", std::visit([](auto number) { return Field::Value(number); }, value)};
  job.add({shown});
  job.answer(to_text(shown.value));
}

}  // namespace

FileOperation on_files(const std::string& name) {
  const Setting first = input_setting("first", "An array: .npy, .npz, .csv, .tsv or .txt");
  const Setting second = input_setting("second", "Another of the same shape");
  const Setting alpha{"alpha", "X", "The factor of the first array (default 1)"};
  const Setting operation = action_setting("operation", {"sum", "min", "max"}, "What to find");
  const auto run = FileJob::runner([name, operation](FileJob& job) {
    if (name == "add") return run_map(job, std::nullopt);
    if (name == "saxpy") return run_map(job, job.real("alpha", 1));
    if (name == "dot") return run_reduction(job, Reduction::sum, {"first", "second"});
    run_reduction(job, static_cast<Reduction>(job.choice("operation", operation.choices)), {"first"});
  });
  const auto taking = [&](const char* summary, const char* example, std::vector<Setting> settings) {
    settings.push_back(precision_setting());
    return FileOperation{summary, example, settings, false, run};
  };
  if (name == "add")
    return taking("Add two arrays", "a.npy b.npy -o c.npy", {first, second, output_setting("The sum")});
  if (name == "saxpy")
    return taking("Compute alpha * x + y", "x.npy y.npy --alpha 2 -o z.npy",
                  {first, second, alpha, output_setting("The result")});
  if (name == "dot") return taking("Sum the products of two arrays", "x.npy y.npy", {first, second});
  return taking("Find the sum, least or greatest of an array", "sum x.npy", {operation, first});
}

}  // namespace polykern::workloads::vector
