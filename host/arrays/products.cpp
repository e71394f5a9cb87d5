// Matrix products of expressions.
#include <fmt/core.h>

#include <polykern/matmul.hpp>

#include "host/arrays/evaluation.hpp"

namespace polykern {
namespace arrays {
namespace {

Shape batch_of(const Expression& x) { return {x.shape().begin(), x.shape().end() - 2}; }

Shape with_matrix(Shape batch, std::size_t rows, std::size_t columns) {
  batch.insert(batch.end(), {rows, columns});
  return batch;
}

// As `matmul_into` takes it: one matrix or a batch of them, perhaps transposed. Other layouts are copied.
AnyArray factor_of(Evaluation& evaluation, const Expression& x, const Shape& batch, bool& is_transposed) {
  const bool is_single = count_of(batch_of(x)) == 1;
  const Expression spread =
      is_single ? x : broadcast_to(x, with_matrix(batch, x.shape().end()[-2], x.shape().back()));
  is_transposed = !is_whole_source(spread) && is_whole_source(spread.t());
  const AnyArray array = evaluation.dense(is_transposed ? spread.t() : spread);
  return array.reshaped({is_single ? 1 : count_of(batch), array.shape().end()[-2], array.shape().back()});
}

void multiply_reals(Evaluation& evaluation, const Stage& stage, const AnyArray& result) {
  const Shape batch(stage.shape.begin(), stage.shape.end() - 2);
  MatmulOptions options;
  const AnyArray a = factor_of(evaluation, stage.inputs[0], batch, options.transpose_a);
  const AnyArray b = factor_of(evaluation, stage.inputs[1], batch, options.transpose_b);
  evaluation.call().run_nested([&](const CallOptions& call) {
    options.call = call;
    matmul_into(evaluation.call().device(), result.reshaped(matmul_shape(a.shape(), b.shape(), options)), a,
                b, options);
  });
}

// Both have one type, and at least two axes.
Expression product_of(const Expression& a, const Expression& b, const Shape& shape) {
  const DType type = a.dtype();
  if (core::is_real(type)) return make_stage({type, shape, {a, b}, multiply_reals});
  if (core::is_integer(type)) return sum(expand_dims(a, {-1}) * expand_dims(b, {-3}), {.axes = {-2}}, type);
  const std::array parts{staged(real(a)), staged(imag(a)), staged(real(b)), staged(imag(b))};
  const auto product = [&](std::size_t left, std::size_t right) {
    return product_of(parts[left], parts[right], shape);
  };
  return make_complex(product(0, 2) - product(1, 3), product(0, 3) + product(1, 2));
}

[[noreturn]] void refuse_product(const Expression& a, const Expression& b, std::string_view why) {
  throw InputError(
      fmt::format("cannot multiply {} by {}: {}", core::describe(a.shape()), core::describe(b.shape()), why));
}

}  // namespace
}  // namespace arrays

Expression matmul(const Expression& a, const Expression& b) {
  using namespace arrays;
  if (a.shape().empty() || b.shape().empty()) refuse_product(a, b, "each needs at least one axis");
  const DType type = result_type(a.dtype(), b.dtype());
  if (type == DType::boolean) throw TypeError("matmul is not defined for bool: convert it to a number first");
  const Expression left = astype(a.shape().size() == 1 ? expand_dims(a, {0}) : a, type);
  const Expression right = astype(b.shape().size() == 1 ? expand_dims(b, {1}) : b, type);
  const std::size_t columns = left.shape().back();
  const std::size_t rows = right.shape().end()[-2];
  if (columns != rows)
    refuse_product(a, b, fmt::format("the first has {} columns and the second {} rows", columns, rows));
  Shape shape;
  try {
    shape = broadcast_shapes(batch_of(left), batch_of(right));
  } catch (const InputError&) {
    refuse_product(a, b, "their batches do not broadcast together");
  }
  const Expression product =
      product_of(left, right, with_matrix(shape, left.shape().end()[-2], right.shape().back()));
  if (a.shape().size() > 1) shape.push_back(a.shape().end()[-2]);
  if (b.shape().size() > 1) shape.push_back(b.shape().back());
  return reshape(product, shape);
}

Expression tensordot(const Expression& a, const Expression& b, const std::vector<int>& axes_of_a,
                     const std::vector<int>& axes_of_b) {
  using namespace arrays;
  Shape shape;
  // With the summed axes last, as the second axis of a matrix.
  const auto as_matrix = [&](const Expression& x, const std::vector<int>& summed, Shape& extents) {
    const std::vector<bool> is_summed = marked_axes(summed, x.shape().size());
    std::vector<int> order;
    Shape kept;
    for (std::size_t axis = 0; axis < is_summed.size(); ++axis) {
      if (is_summed[axis]) continue;
      order.push_back(static_cast<int>(axis));
      kept.push_back(x.shape()[axis]);
    }
    for (const int axis : summed) extents.push_back(x.shape()[checked_axis(axis, is_summed.size())]);
    order.insert(order.end(), summed.begin(), summed.end());
    shape.insert(shape.end(), kept.begin(), kept.end());
    return reshape(permute_dims(x, order), Shape{count_of(kept), count_of(extents)});
  };
  Shape summed_in_a;
  Shape summed_in_b;
  const Expression left = as_matrix(a, axes_of_a, summed_in_a);
  const Expression right = as_matrix(b, axes_of_b, summed_in_b);
  if (summed_in_a != summed_in_b)
    refuse_product(a, b,
                   fmt::format("the axes to be summed have the extents {} and {}",
                               core::describe(summed_in_a), core::describe(summed_in_b)));
  return reshape(matmul(left, right.t()), shape);
}

Expression vecdot(const Expression& a, const Expression& b, int axis) {
  if (axis >= 0)
    throw InputError(fmt::format("vecdot counts its axis from the end, so it cannot be {}", axis));
  const auto extent_of = [&](const Expression& x) {
    return x.shape()[arrays::checked_axis(axis, x.shape().size())];
  };
  if (extent_of(a) != extent_of(b))
    arrays::refuse_product(a, b, fmt::format("they differ along axis {}", axis));
  const DType type = result_type(a.dtype(), b.dtype());
  const DType computed = type == DType::f16 ? DType::f32 : type;
  return astype(sum(conj(astype(a, computed)) * astype(b, computed), {.axes = {axis}}, computed), type);
}

}  // namespace polykern
