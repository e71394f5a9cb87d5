#include "host/workloads/matmul/descriptor.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/bench/random.hpp"
#include "host/workloads/matmul/product.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::product {
namespace {

class MatmulProblem final : public bench::Problem {
 public:
  explicit MatmulProblem(const io::Settings& settings) {
    std::vector<std::size_t> mnk = io::parse_extents(settings.text("--size"), "--size");
    const io::Value size = mnk.size() == 1 ? io::Value(mnk[0]) : io::Value(settings.text("--size"));
    if (mnk.size() == 1) mnk.resize(3, mnk[0]);
    if (mnk.size() != 3 || std::ranges::count(mnk, 0) != 0)
      throw InputError(fmt::format("--size must be N or MxNxK, from 1, not \"{}\"", settings.text("--size")));
    const std::size_t batch = settings.count("--batch", 1, 1);
    const DType type = settings.precision({DType::f16, DType::f32, DType::f64}).value_or(DType::f32);
    const std::vector<std::string> transpositions{"none", "a", "b", "both"};
    const std::size_t transposed = settings.choice("--transpose", transpositions);
    options_ = {.transpose_a = (transposed & 1) != 0,
                .transpose_b = (transposed & 2) != 0,
                .math = type == DType::f32 ? math_from(settings) : Math::exact};

    const auto [m, n, k] = std::tie(mnk[0], mnk[1], mnk[2]);
    const Shape a = options_.transpose_a ? Shape{batch, k, m} : Shape{batch, m, k};
    const Shape b = options_.transpose_b ? Shape{batch, n, k} : Shape{batch, k, n};
    const Shape c = matmul_shape(a, b, options_);  // refuses a long axis before any input is made
    const std::size_t bytes = (core::checked_bytes(a, 4 * size_of(type)) / 4) +
                              (core::checked_bytes(b, 4 * size_of(type)) / 4) +
                              (core::checked_bytes(c, 4 * size_of(type)) / 4);
    core::require_host_memory(bytes, "matmul");
    inputs = {bench::random_array(type, a, 1), bench::random_array(type, b, 2)};
    outputs = {AnyArray(type, c)};

    parameters = {{"size", size}, {"precision", name_of(type)}};
    if (batch != 1) parameters.push_back({"batch", batch});
    if (transposed != 0) parameters.push_back({"transpose", transpositions[transposed]});
    if (options_.math != Math::exact) parameters.push_back({"math", name_of(options_.math)});
    const Task task{sizes_of(a, b, options_), outputs[0], inputs[0], inputs[1], 1, 0, options_.math};
    traits = traits_of(task);
    traits.emplace_back(name_of(task.sum_type()));
    // No measured peak bounds the tensor cores, which f64 may use too.
    const bool ordinary = type == DType::f32 && options_.math == Math::exact;
    work = {.bytes = static_cast<double>(bytes),
            .operations = task.operations(),
            .arithmetic = ordinary ? type : DType::opaque,
            .amount = task.operations(),
            .unit = "FLOP",
            .serial_seconds = task.operations() * (options_.transpose_b ? 4e-9 : 4e-10)};
    const auto number = [](std::size_t value) { return static_cast<std::int64_t>(value); };
    peer_task = {"matmul",
                 type,
                 {{"m", number(m)},
                  {"n", number(n)},
                  {"k", number(k)},
                  {"batch", number(batch)},
                  {"transpose_a", options_.transpose_a},
                  {"transpose_b", options_.transpose_b},
                  {"tf32", options_.math == Math::tf32}},
                 {in(inputs[0]), in(inputs[1]), out(outputs[0])}};
  }

  void run(const Team& team, const CallOptions& call) override {
    MatmulOptions options = options_;
    options.call = call;
    matmul_into(team, outputs[0], inputs[0], inputs[1], options);
  }

  bench::Verdict verify() override {
    Verdict verdict = product::verify(outputs[0], inputs[0], inputs[1], options_);
    verdict.method += fmt::format(" (error {:.1e})", verdict.relative_error);
    return verdict;
  }

 private:
  MatmulOptions options_;
};

}  // namespace

Math math_from(const io::Settings& settings) {
  return static_cast<Math>(settings.choice("--math", {"exact", "tf32x3", "tf32"}));
}

bench::Workload workload() {
  return {.name = "matmul",
          .routine = "matmul",
          .flags = {{"--math", "exact, tf32x3 or tf32"},
                    {"--batch", "matrices in a batch"},
                    {"--transpose", "none, a, b or both"}},
          .cpu_size = "1024",
          .gpu_size = "4096",
          .make = [](const io::Settings& settings) { return std::make_unique<MatmulProblem>(settings); }};
}

}  // namespace polykern::product
