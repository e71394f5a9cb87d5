#include "host/workloads/matmul/workload.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/workloads/matmul/backends.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::matmul {
namespace {

std::vector<std::string> transpositions() { return {"none", "a", "b", "both"}; }

Case make_case(const Settings& settings) {
  Case one;
  std::vector<std::size_t> mnk = settings.extents("size");
  const Field size = mnk.size() == 1 ? Field("size", mnk[0]) : Field("size", settings.text("size"));
  if (mnk.size() == 1) mnk.resize(3, mnk[0]);
  if (mnk.size() != 3 || std::ranges::count(mnk, 0) != 0)
    throw InputError(fmt::format("`size` must be N or MxNxK, from 1, not \"{}\"", settings.text("size")));
  const std::size_t batch = settings.count("batch", 1, 1);
  const DType type = type_from(settings);
  const std::size_t transposed = settings.choice("transpose", transpositions());
  const MatmulOptions options{.transpose_a = (transposed & 1) != 0,
                              .transpose_b = (transposed & 2) != 0,
                              .math = type == DType::f32 ? math_from(settings) : Math::exact};

  const auto [m, n, k] = std::tie(mnk[0], mnk[1], mnk[2]);
  const Shape a = options.transpose_a ? Shape{batch, k, m} : Shape{batch, m, k};
  const Shape b = options.transpose_b ? Shape{batch, n, k} : Shape{batch, k, n};
  const Shape c = matmul_shape(a, b, options);  // refuses a long axis before any input is made
  const std::size_t bytes = (core::checked_bytes(a, 4 * size_of(type)) / 4) +
                            (core::checked_bytes(b, 4 * size_of(type)) / 4) +
                            (core::checked_bytes(c, 4 * size_of(type)) / 4);
  core::require_host_memory(bytes, "matmul");
  one.inputs = {random_array(type, a, 1), random_array(type, b, 2)};
  one.outputs = {AnyArray(type, c)};

  one.parameters = {size, {"precision", name_of(type)}};
  if (batch != 1) one.parameters.push_back({"batch", batch});
  if (transposed != 0) one.parameters.push_back({"transpose", transpositions()[transposed]});
  if (options.math != Math::exact) one.parameters.push_back({"math", name_of(options.math)});
  const Task task{sizes_of(a, b, options), one.outputs[0], one.inputs[0], one.inputs[1], 1, 0, options.math};
  one.traits = traits_of(task);
  one.traits.emplace_back(name_of(task.sum_type()));
  // No measured peak bounds the tensor cores, which f64 may use too.
  const bool ordinary = type == DType::f32 && options.math == Math::exact;
  one.work = {.bytes = static_cast<double>(bytes),
              .operations = task.operations(),
              .arithmetic = ordinary ? type : DType::opaque,
              .amount = task.operations(),
              .unit = "FLOP",
              .serial_seconds = task.operations() * (options.transpose_b ? 4e-9 : 4e-10)};
  const auto number = [](std::size_t value) { return static_cast<std::int64_t>(value); };
  one.peer_task = {"matmul",
                   type,
                   {{"m", number(m)},
                    {"n", number(n)},
                    {"k", number(k)},
                    {"batch", number(batch)},
                    {"transpose_a", options.transpose_a},
                    {"transpose_b", options.transpose_b},
                    {"tf32", options.math == Math::tf32}},
                   {in(one.inputs[0]), in(one.inputs[1]), out(one.outputs[0])}};
  one.run = [=](const Team& team, const CallOptions& call) {
    MatmulOptions with_call = options;
    with_call.call = call;
    matmul_into(team, task.c, task.a, task.b, with_call);
  };
  one.verify = [=] {
    ProductVerdict verdict = verify(task.c, task.a, task.b, options);
    verdict.method += fmt::format(" (error {:.1e})", verdict.relative_error);
    return verdict;
  };
  return one;
}

}  // namespace

DType type_from(const Settings& settings) { return settings.precision(precisions()).value_or(DType::f32); }

Math math_from(const Settings& settings) { return static_cast<Math>(settings.choice("math", math_names())); }

void add_to(std::vector<Workload>& all) {
  const std::vector<Setting> settings{precision_setting(precisions()),
                                      case_choice("math", math_names()),
                                      {"batch", "", "matrices in a batch"},
                                      case_choice("transpose", transpositions())};
  all.push_back({"matmul", routine(), settings, "1024", "4096", make_case, on_files(), draw_case});
}

}  // namespace polykern::workloads::matmul
