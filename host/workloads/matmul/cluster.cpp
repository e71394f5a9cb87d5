// A batch divides among ranks by matrices; otherwise the larger operand divides by rows or columns of C.
#include <fmt/core.h>

#include "host/files/parts.hpp"
#include "host/io/formats.hpp"
#include "host/workloads/matmul/backends.hpp"
#include "host/workloads/matmul/integers.hpp"
#include "host/workloads/matmul/workload.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::matmul {

void run_on_cluster(FileJob& job, MatmulOptions options, const FileJob::Loading& loading) {
  const Cluster& cluster = *job.cluster;
  const PartedInput a_file(job, "a");
  const PartedInput b_file(job, "b");
  const DType widened = common_type(job, a_file, b_file, loading);
  const DType type = core::is_integer(widened) ? DType::f64 : widened;
  const Sizes sizes = sizes_of(a_file.shape(), b_file.shape(), options);
  const Shape shape = matmul_shape(a_file.shape(), b_file.shape(), options);
  if (shape.empty())
    throw InputError(
        "the product of two vectors is one number, which does not divide among ranks: use `polykern dot`");
  if (cluster.is_root()) io::check_array_output(job.text("output"), type, shape);

  const bool by_matrix = sizes.a_is_batch || sizes.b_is_batch;
  const bool by_row =
      !by_matrix && a_file.shape().size() > 1 && (sizes.m >= sizes.n || b_file.shape().size() == 1);
  const std::size_t count = by_matrix ? sizes.batch : by_row ? sizes.m : sizes.n;
  const auto read = [&](const PartedInput& file, bool is_batch, bool has_the_axis, bool along_k) {
    if (by_matrix ? !is_batch : !has_the_axis) return file.whole(type);
    return file.part(type, by_matrix ? 0 : file.shape().size() - (along_k ? 2 : 1), cluster.begin(count),
                     cluster.end(count));
  };
  const AnyArray a = read(a_file, sizes.a_is_batch, by_row, sizes.a_along_k);
  const AnyArray b = read(b_file, sizes.b_is_batch, !by_row, sizes.b_along_k);
  const std::size_t c_axis = by_matrix ? 0 : shape.size() - (by_row && b_file.shape().size() > 1 ? 2 : 1);
  AnyArray old_c(type, matmul_shape(a.shape(), b.shape(), options));
  if (job.has("add")) {
    const PartedInput c_file(job, "add");
    if (c_file.shape() != shape)
      throw InputError(fmt::format("the product has shape {}, and C has shape {}", core::describe(shape),
                                   core::describe(c_file.shape())));
    old_c = c_file.part(type, c_axis, cluster.begin(count), cluster.end(count));
  }
  const AnyArray c = job.has("verify") ? old_c.clone() : old_c;
  const bool is_whole = !job.has("precision") && a_file.holds_whole_numbers() && b_file.holds_whole_numbers();
  if (is_whole && cluster.any(largest_sum({a, b, old_c}, options) >= 0x1p53))
    job.lose_digits(
        "sums of these whole numbers may pass 2^53, and lose their last digits in f64; on one machine they "
        "are exact");

  job.add({{"math", name_of(options.math)}, {"shape", shape}});
  job.compute({}, [&](const Team& team, const CallOptions& call) {
    options.call = call;
    matmul_into(team, c, a, b, options);
    job.verify([&] { return verify(c, a, b, options, &old_c); });
  });
  job.merge_reports(fraction_of(cluster, count));
  save_parts(cluster, job.text("output"), shape, c_axis, c);
}

}  // namespace polykern::workloads::matmul
