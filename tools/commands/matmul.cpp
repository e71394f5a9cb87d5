#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <polykern/polykern.hpp>

#include "host/io/formats.hpp"
#include "host/workloads/matmul/descriptor.hpp"
#include "host/workloads/matmul/integers.hpp"
#include "host/workloads/matmul/product.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/sizes.hpp"
#include "tools/cluster/workloads.hpp"

namespace polykern::cli {
namespace {

std::pair<AnyArray, Report> multiply_reals(Invocation& invocation, const std::vector<AnyArray>& inputs,
                                           MatmulOptions options) {
  const AnyArray& a = inputs[0];
  const AnyArray& b = inputs[1];
  const AnyArray* old_c = inputs.size() == 3 ? &inputs[2] : nullptr;
  const AnyArray c = old_c == nullptr ? AnyArray(a.dtype(), matmul_shape(a.shape(), b.shape(), options))
                     : invocation.has("--verify") ? old_c->clone()
                                                  : *old_c;
  const Report report = invocation.compute({c}, [&](const Team& team, const CallOptions& call) {
    options.call = call;
    matmul_into(team, c, a, b, options);
  });
  invocation.verify([&]() -> bench::Verdict { return product::verify(c, a, b, options, old_c); });
  return {c, report};
}

bool fits_i64(const AnyArray& reals) {
  return std::ranges::all_of(reals.as<double>().read(),
                             [](double value) { return std::abs(value) < 0x1p63; });
}

// In f64 where that is exact.
std::pair<AnyArray, Report> multiply_whole_numbers(Invocation& invocation, std::vector<AnyArray> inputs,
                                                   MatmulOptions options) {
  std::vector<AnyArray> reals = inputs;
  for (AnyArray& operand : reals) operand = operand.converted(DType::f64);
  const double largest = product::largest_sum(reals, options);
  if (largest < 0x1p53) return multiply_reals(invocation, reals, options);
  const bool came_as_f64 = inputs[0].dtype() == DType::f64;
  if (!product::IntegerProduct::is_possible(largest, options) ||
      (came_as_f64 && !std::ranges::all_of(reals, fits_i64))) {
    invocation.lose_digits("sums of these whole numbers may pass 2^53, and lose their last digits in f64");
    return multiply_reals(invocation, reals, options);
  }
  for (AnyArray& operand : inputs) operand = came_as_f64 ? operand.converted(DType::i64) : operand;
  reals.clear();
  std::optional<product::IntegerProduct> exact;
  const Report report = invocation.compute({}, [&](const Team& team, const CallOptions& call) {
    options.call = call;
    exact.emplace(team, inputs, options);
  });
  const AnyArray c = exact->result();
  if (exact->is_rounded())
    invocation.lose_digits("the product is too large for i64, and loses its last digits in f64");
  if (c.dtype() == DType::i64)
    invocation.console.note(
        "the product is summed from exact parts into i64, since f64 would lose its last digits");
  invocation.verify([&] { return exact->verify(); });
  return {c, report};
}

ExitStatus run_matmul(Invocation& invocation) {
  const std::string path = invocation.text("--output");
  io::check_output_path(path);
  MatmulOptions options{.alpha = invocation.real("--alpha", 1),
                        .beta = invocation.real("--beta", invocation.has("--add") ? 1 : 0),
                        .transpose_a = invocation.has("--transpose-a"),
                        .transpose_b = invocation.has("--transpose-b"),
                        .math = product::math_from(invocation)};
  if (options.beta != 0 && !invocation.has("--add"))
    throw InputError("--beta scales the matrix given by --add, and there is none");

  DType type = DType::f64;
  const auto widen = [&](DType stored) {
    if (stored >= DType::c64)
      throw InputError(fmt::format("matmul takes f16, f32 or f64, not {}", name_of(stored)));
    if (invocation.has("--precision")) return type;
    if (!core::is_integer(stored)) return type = stored;
    invocation.console.note(fmt::format("the {} inputs are multiplied in f64", name_of(stored)));
    return size_of(stored) == size_of(DType::f64) ? stored
                                                  : DType::f64;  // until it is known that f64 will do
  };
  if (invocation.cluster != nullptr) return on_cluster::matmul(invocation, options, widen);
  const auto check = [&](const std::vector<Shape>& shapes) {
    const Shape shape = matmul_shape(shapes[0], shapes[1], options);
    io::check_array_output(path, type, shape);
    core::require_host_memory(core::checked_bytes(shape, size_of(type)), "the product");
  };
  std::vector<std::string> flags{"a", "b"};
  if (invocation.has("--add")) flags.emplace_back("--add");
  const std::vector<DType> precisions{DType::f16, DType::f32, DType::f64};
  type = invocation.precision(precisions).value_or(type);
  const std::vector<AnyArray> inputs =
      invocation.load(flags, {.widen = widen, .check = check, .as_tables = true, .precisions = precisions});
  check({inputs[0].shape(), inputs[1].shape()});

  const auto [c, report] = invocation.has_whole_inputs() ? multiply_whole_numbers(invocation, inputs, options)
                                                         : multiply_reals(invocation, inputs, options);
  save(path, c);
  invocation.console.add({{"math", product::name_of(options.math)}, {"shape", c.shape()}});
  invocation.summarize(report);
  return kDone;
}

}  // namespace

Command matmul_command() {
  return {
      "matmul", "Multiply matrices, or batches of them", "polykern matmul a.npy b.npy -o c.npy",
      workload_options(
          {{"a", "FILE", "The left operand: .npy, .npz, .csv, .tsv or .txt", Option::Kind::required},
           {"b", "FILE", "The right operand", Option::Kind::required},
           output_option("The product"),
           mpi_option(),
           {"--math", "exact|tf32x3|tf32", "Let f32 run on tensor cores, at less precision (default exact)"},
           {"--transpose-a", "", "Use the transpose of a", Option::Kind::toggle},
           {"--transpose-b", "", "Use the transpose of b", Option::Kind::toggle},
           {"--alpha", "X", "Scale the product (default 1)"},
           {"--add", "FILE", "A matrix to add to the product"},
           {"--beta", "X", "Scale that matrix (default 1)"}}),
      run_matmul};
}

}  // namespace polykern::cli
