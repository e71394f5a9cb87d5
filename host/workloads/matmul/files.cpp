#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include "host/io/formats.hpp"
#include "host/workloads/matmul/backends.hpp"
#include "host/workloads/matmul/integers.hpp"
#include "host/workloads/matmul/workload.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::matmul {
namespace {

AnyArray multiply_reals(FileJob& job, const std::vector<AnyArray>& inputs, MatmulOptions options) {
  const AnyArray& a = inputs[0];
  const AnyArray& b = inputs[1];
  const AnyArray* old_c = inputs.size() == 3 ? &inputs[2] : nullptr;
  const AnyArray c = old_c == nullptr    ? AnyArray(a.dtype(), matmul_shape(a.shape(), b.shape(), options))
                     : job.has("verify") ? old_c->clone()
                                         : *old_c;
  job.compute({c}, [&](const Team& team, const CallOptions& call) {
    options.call = call;
    matmul_into(team, c, a, b, options);
  });
  job.verify([&] { return verify(c, a, b, options, old_c); });
  return c;
}

bool fits_i64(const AnyArray& reals) {
  return std::ranges::all_of(reals.as<double>().read(),
                             [](double value) { return std::abs(value) < 0x1p63; });
}

// In f64 where that is exact.
AnyArray multiply_whole_numbers(FileJob& job, std::vector<AnyArray> inputs, MatmulOptions options) {
  std::vector<AnyArray> reals = inputs;
  for (AnyArray& operand : reals) operand = operand.converted(DType::f64);
  const double largest = largest_sum(reals, options);
  if (largest < 0x1p53) return multiply_reals(job, reals, options);
  const bool came_as_f64 = inputs[0].dtype() == DType::f64;
  if (!IntegerProduct::is_possible(largest, options) ||
      (came_as_f64 && !std::ranges::all_of(reals, fits_i64))) {
    job.lose_digits("sums of these whole numbers may pass 2^53, and lose their last digits in f64");
    return multiply_reals(job, reals, options);
  }
  for (AnyArray& operand : inputs) operand = came_as_f64 ? operand.converted(DType::i64) : operand;
  reals.clear();
  std::optional<IntegerProduct> exact;
  job.compute({}, [&](const Team& team, const CallOptions& call) {
    options.call = call;
    exact.emplace(team, inputs, options);
  });
  const AnyArray c = exact->result();
  if (exact->is_rounded())
    job.lose_digits("the product is too large for i64, and loses its last digits in f64");
  if (c.dtype() == DType::i64)
    job.notice("the product is summed from exact parts into i64, since f64 would lose its last digits");
  job.verify([&] { return exact->verify(); });
  return c;
}

void run_matmul(FileJob& job) {
  const std::string path = job.text("output");
  check_output(path);
  MatmulOptions options{.alpha = job.real("alpha", 1),
                        .beta = job.real("beta", job.has("add") ? 1 : 0),
                        .transpose_a = job.has("transpose_a"),
                        .transpose_b = job.has("transpose_b"),
                        .math = math_from(job)};
  if (options.beta != 0 && !job.has("add"))
    throw InputError("`beta` scales the matrix given by `add`, and there is none");

  DType type = DType::f64;
  const auto widen = [&](DType stored) {
    if (stored >= DType::c64)
      throw InputError(fmt::format("matmul takes f16, f32 or f64, not {}", name_of(stored)));
    if (job.has("precision")) return type;
    if (!core::is_integer(stored)) return type = stored;
    job.notice(fmt::format("the {} inputs are multiplied in f64", name_of(stored)));
    return size_of(stored) == size_of(DType::f64) ? stored
                                                  : DType::f64;  // until it is known that f64 will do
  };
  if (job.cluster != nullptr)
    return run_on_cluster(job, options, {.widen = widen, .precisions = precisions()});
  const auto check = [&](const std::vector<Shape>& shapes) {
    const Shape shape = matmul_shape(shapes[0], shapes[1], options);
    io::check_array_output(path, type, shape);
    core::require_host_memory(core::checked_bytes(shape, size_of(type)), "the product");
  };
  std::vector<std::string> names{"a", "b"};
  if (job.has("add")) names.emplace_back("add");
  type = job.precision(precisions()).value_or(type);
  const std::vector<AnyArray> inputs =
      job.load(names, {.widen = widen, .check = check, .as_tables = true, .precisions = precisions()});
  check({inputs[0].shape(), inputs[1].shape()});

  const AnyArray c = job.has_whole_inputs() ? multiply_whole_numbers(job, inputs, options)
                                            : multiply_reals(job, inputs, options);
  save(path, c);
  job.add({{"math", name_of(options.math)}, {"shape", c.shape()}});
}

}  // namespace

FileOperation on_files() {
  return {
      "Multiply matrices, or batches of them",
      "a.npy b.npy -o c.npy",
      {input_setting("a", "The left operand: .npy, .npz, .csv, .tsv or .txt"),
       input_setting("b", "The right operand"),
       output_setting("The product"),
       choice_setting("math", math_names(), "Let f32 run on tensor cores, at less precision (default exact)"),
       {"transpose_a", "", "Use the transpose of a", Setting::Kind::toggle},
       {"transpose_b", "", "Use the transpose of b", Setting::Kind::toggle},
       {"alpha", "X", "Scale the product (default 1)"},
       {"add", "FILE", "A matrix to add to the product"},
       {"beta", "X", "Scale that matrix (default 1)"},
       precision_setting(precisions())},
      true,
      FileJob::runner(run_matmul)};
}

}  // namespace polykern::workloads::matmul
