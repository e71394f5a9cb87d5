#include <fmt/core.h>

#include <polykern/polykern.hpp>

#include "host/io/formats.hpp"
#include "host/workloads/matmul/descriptor.hpp"
#include "host/workloads/matmul/product.hpp"
#include "runtime/core/sizes.hpp"
#include "tools/cluster/workloads.hpp"

namespace polykern::cli {
namespace {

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
    if (stored <= DType::u64)
      invocation.console.note(fmt::format("the {} inputs are multiplied as f64", name_of(stored)));
    return type = stored <= DType::u64 ? DType::f64 : stored;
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
  const AnyArray& a = inputs[0];
  const AnyArray& b = inputs[1];
  check({a.shape(), b.shape()});

  const AnyArray* old_c = inputs.size() == 3 ? &inputs[2] : nullptr;
  const AnyArray c = old_c == nullptr ? AnyArray(a.dtype(), matmul_shape(a.shape(), b.shape(), options))
                     : invocation.has("--verify") ? old_c->clone()
                                                  : *old_c;
  const Report report = invocation.compute({c}, [&](const Team& team, const CallOptions& call) {
    options.call = call;
    matmul_into(team, c, a, b, options);
  });
  invocation.verify([&]() -> bench::Verdict { return product::verify(c, a, b, options, old_c); });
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
