#include <fmt/core.h>

#include <array>

#include "host/workloads/matmul/backends.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/visit.hpp"
#include "runtime/os/threads.hpp"

namespace polykern {
namespace workloads::matmul {
namespace {

// Kernels hold a row, a column or a k in 32 bits, with room to round it up to a tile.
constexpr std::size_t kLongestAxis = (std::size_t{1} << 31) - 65536;

void check_types(const AnyArray& c, const AnyArray& a, const AnyArray& b, Math math) {
  core::visit_type<Half, float, double>(a.dtype(), "matmul", [](auto) {});
  if (a.dtype() != b.dtype())
    throw InputError(fmt::format("matmul needs operands of one type, not {} and {}", name_of(a.dtype()),
                                 name_of(b.dtype())));
  if (c.dtype() != a.dtype() && !(a.dtype() == DType::f16 && c.dtype() == DType::f32)) {
    throw InputError(fmt::format("the product of {} matrices cannot be stored as {}", name_of(a.dtype()),
                                 name_of(c.dtype())));
  }
  if (math != Math::exact && a.dtype() != DType::f32) {
    throw InputError(
        fmt::format("{} is for f32 matrices, and these are {}", name_of(math), name_of(a.dtype())));
  }
}

// Divides the job by matrices of a batch or by rows of C, where those are contiguous in every operand they
// divide.
void describe_division(Job& job, const Task& task) {
  const Access access = task.beta == 0 ? Access::out : Access::inout;
  if (task.batch > 1) {
    job.units = task.batch;
    job.operands = {{task.c, access, task.m * task.n},
                    {task.a, Access::in, task.a_is_batch ? task.m * task.k : 0},
                    {task.b, Access::in, task.b_is_batch ? task.n * task.k : 0}};
    return;
  }
  job.units = task.m;
  job.grain = task.a_along_k ? 128 : task.m;
  job.operands = {{task.c, access, task.n}, {task.a, Access::in, task.k}, {task.b, Access::in, 0}};
}

// Whether every member holds what all pieces share, with as much room again for the pieces themselves.
bool divides_simply(const Team& team, const Job& job) {
  if (team.members().size() == 1 && fits(team.members()[0], job)) return true;
  Job needs = job;
  std::erase_if(needs.operands, [](const Operand& operand) { return operand.per_unit != 0; });
  needs.units = std::min(4 * job.grain, job.units);
  for (const Operand& operand : job.operands) {
    const std::size_t elements = operand.per_unit == 0
                                     ? operand.array.size()
                                     : std::min(4 * job.grain * operand.per_unit, operand.array.size());
    needs.operands.push_back({AnyArray(operand.array.dtype(), {elements}), Access::in});
  }
  return job.units > job.grain &&
         std::ranges::all_of(team.members(), [&](const Device& device) { return fits(device, needs); });
}

Shape shape_of_product(const Sizes& sizes, const Shape& a, const Shape& b) {
  Shape shape;
  shape.reserve(3);
  if (a.size() == 3 || b.size() == 3) shape.push_back(sizes.batch);
  if (a.size() > 1) shape.push_back(sizes.m);
  if (b.size() > 1) shape.push_back(sizes.n);
  return shape;
}

}  // namespace

std::string_view name_of(Math math) {
  return std::array{"exact", "tf32x3", "tf32"}.at(static_cast<std::size_t>(math));
}

Sizes sizes_of(const Shape& a, const Shape& b, const MatmulOptions& options) {
  const auto refuse = [&](std::string_view why) {
    throw InputError(fmt::format("cannot multiply {}{} by {}{}: {}", core::describe(a),
                                 options.transpose_a ? " transposed" : "", core::describe(b),
                                 options.transpose_b ? " transposed" : "", why));
  };
  if (a.empty() || b.empty() || a.size() > 3 || b.size() > 3) refuse("each must have 1, 2 or 3 dimensions");
  Sizes sizes{.a_along_k = !options.transpose_a || a.size() == 1,
              .b_along_k = options.transpose_b || b.size() == 1};
  const auto outer_and_depth = [](const Shape& shape, bool along_k) {
    const std::size_t slow = shape.size() == 1 ? 1 : shape[shape.size() - 2];
    return along_k ? std::pair(slow, shape.back()) : std::pair(shape.back(), slow);
  };
  std::size_t b_depth = 0;
  std::tie(sizes.m, sizes.k) = outer_and_depth(a, sizes.a_along_k);
  std::tie(sizes.n, b_depth) = outer_and_depth(b, sizes.b_along_k);
  if (sizes.k != b_depth)
    refuse(fmt::format("the first has {} columns and the second {} rows", sizes.k, b_depth));
  sizes.a_is_batch = a.size() == 3 && a[0] != 1;
  sizes.b_is_batch = b.size() == 3 && b[0] != 1;
  if (sizes.a_is_batch && sizes.b_is_batch && a[0] != b[0])
    refuse(fmt::format("the batches have {} and {} matrices", a[0], b[0]));
  sizes.batch = sizes.a_is_batch ? a[0] : sizes.b_is_batch ? b[0] : 1;
  core::checked_bytes({sizes.batch, sizes.m, sizes.n}, sizeof(double));
  if (std::max({sizes.m, sizes.n, sizes.k}) > kLongestAxis)
    refuse(fmt::format("no axis may be longer than {}", kLongestAxis));
  return sizes;
}

std::vector<std::string> traits_of(const Task& task) {
  const std::size_t tiles = task.batch * ceil_div(task.m, 128) * ceil_div(task.n, 128);
  const bool is_deep = tiles * task.k >= 65536;  // splitting k gives a large GPU enough to do
  const char* shape = std::min(task.m, task.n) == 1    ? "thin"
                      : std::max(task.m, task.n) <= 64 ? (is_deep ? "deep" : "small")
                      : task.n <= 64                   ? "tall"
                      : task.m <= 64                   ? "wide"
                      : tiles >= 200                   ? "large"
                      : tiles >= 24                    ? "medium"
                                                       : "small";
  const bool ragged = task.a_pitch() % 4 != 0 || task.b_pitch() % 4 != 0;
  return {task.a.dtype() == DType::f16 ? "f16" : std::string(name_of(task.math)), shape,
          ragged ? "ragged" : "aligned"};
}

void multiply(Call& call, Task task) {
  if (task.alpha == 0) task.k = 0;  // as in BLAS, the operands are then not read
  if (task.m == 1 && task.n != 1) {
    // A row times a matrix is the transposed matrix times a column, with the same layout in memory.
    std::swap(task.m, task.n);
    std::swap(task.a, task.b);
    std::swap(task.a_is_batch, task.b_is_batch);
    std::swap(task.a_along_k, task.b_along_k);
  }
  if (task.is_thin()) task.b_along_k = true;
  if (task.m == 1) task.a_along_k = true;
  if (task.math != Math::exact) {
    const bool on_tensor_cores = call.variant() == "mma" || call.variant() == "wgmma";
    call.note(on_tensor_cores ? fmt::format("computed in {}, as asked", name_of(task.math))
                              : fmt::format("{} was allowed, but the variant {} computes in exact f32",
                                            name_of(task.math), call.variant()));
  }
  if (call.info().runs_kernels()) return launch(call, task);
  call.variant() == "plain" || task.k == 0 ? run_plain(call, task) : run_simd(call, task);
}

}  // namespace workloads::matmul

Shape matmul_shape(const Shape& a, const Shape& b, const MatmulOptions& options) {
  return workloads::matmul::shape_of_product(workloads::matmul::sizes_of(a, b, options), a, b);
}

void matmul_into(const Team& team, const AnyArray& c, const AnyArray& a, const AnyArray& b,
                 const MatmulOptions& options) {
  const os::DefaultFloatMode mode;
  workloads::matmul::check_types(c, a, b, options.math);
  const workloads::matmul::Sizes sizes = workloads::matmul::sizes_of(a.shape(), b.shape(), options);
  if (const Shape shape = workloads::matmul::shape_of_product(sizes, a.shape(), b.shape());
      shape != c.shape()) {
    throw InputError(fmt::format("the product has shape {}, and C has shape {}", core::describe(shape),
                                 core::describe(c.shape())));
  }
  if (overlap(c, a) || overlap(c, b))
    throw InputError("C shares memory with an operand of matmul: clone() the operand");

  const workloads::matmul::Task task{sizes, c, a, b, options.alpha, options.beta, options.math};
  Job job{.type = task.sum_type(),
          .traits = workloads::matmul::traits_of(task),
          .operations = task.operations(),
          .units = 0};
  if (c.size() != 0) {
    workloads::matmul::describe_division(job, task);
    if (!workloads::matmul::divides_simply(team, job))
      return workloads::matmul::run_in_blocks(team, task, job, options.call);
  }
  workloads::matmul::routine().run(team, job, options.call, [&](Call& call, const Piece& piece) {
    workloads::matmul::Task part{
        workloads::matmul::Sizes(task), piece[0], piece[1], piece[2], task.alpha, task.beta, task.math};
    (task.batch > 1 ? part.batch : part.m) = piece.size();
    workloads::matmul::multiply(call, std::move(part));
  });
}

}  // namespace polykern
