// Reading and writing at indices that are themselves expressions.
#include "host/arrays/indexing.hpp"

#include <fmt/core.h>

#include "host/arrays/evaluation.hpp"
#include "host/arrays/reductions.hpp"

namespace polykern {
namespace arrays {
namespace {

// For each axis of an expression, what indexes it: an axis of the result, or i64 values that are in range.
using AxisIndex = std::variant<std::size_t, Expression>;

Expression offsets_in(const Layout& layout, const Shape& shape, const std::vector<AxisIndex>& indices) {
  Layout direct{layout.offset};
  std::optional<Expression> looked_up;
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const std::int64_t stride = layout.strides[indices.size() - 1 - axis];
    if (const auto* const own = std::get_if<std::size_t>(&indices[axis])) {
      direct.strides[shape.size() - 1 - *own] = stride;
    } else if (stride != 0) {
      const Expression part = std::get<Expression>(indices[axis]) * stride;
      looked_up = looked_up ? *looked_up + part : part;
    }
  }
  return looked_up ? positions(shape, direct) + *looked_up : positions(shape, direct);
}

Expression indexed(const Expression& x, const Shape& shape, const std::vector<AxisIndex>& indices) {
  require_rank(shape);
  const auto rewrite = [&](const Node& leaf) {
    const Expression offsets = offsets_in(leaf.layout, shape, indices);
    return offsets.node()->kind == Kind::position ? relaid(leaf, shape, offsets.node()->layout)
                                                  : leaf_at(leaf, shape, offsets);
  };
  const Expression result = with_leaves(x, shape, rewrite);
  if (has_room_to_grow(result)) return result;
  return with_leaves(x.node()->kind == Kind::view ? x : staged(x), shape, rewrite);
}

std::vector<AxisIndex> own_axes(std::size_t rank) {
  std::vector<AxisIndex> indices;
  for (std::size_t axis = 0; axis < rank; ++axis) indices.emplace_back(axis);
  return indices;
}

// The user's indices, as i64 from the start of the axis.
Expression from_start(const Expression& indices, std::size_t extent) {
  if (!core::is_integer(indices.dtype())) {
    throw TypeError(fmt::format("indices must be integers, not {}{}", name_of(indices.dtype()),
                                indices.dtype() == DType::boolean ? ": for a mask, use select" : ""));
  }
  const Expression wide = astype(indices, DType::i64);
  return core::is_signed_integer(indices.dtype()) ? where(wide < 0, wide + extent, wide) : wide;
}

Expression checked(const Expression& result, const Expression& indices, std::size_t axis,
                   std::size_t extent) {
  return make({.kind = Kind::checked,
               .type = result.dtype(),
               .shape = result.shape(),
               .operands = {result},
               .check = std::make_shared<const IndexCheck>(IndexCheck{indices, axis, extent})});
}

// With that many more axes of one element at its end.
Expression padded(const Expression& x, std::size_t axes) {
  Shape shape = x.shape();
  shape.resize(shape.size() + axes, 1);
  return reshape(x, shape);
}

Shape shape_along(const Shape& shape, const Shape& of_indices, std::size_t axis) {
  if (of_indices.size() != shape.size()) {
    throw InputError(fmt::format("indices of shape {} need as many axes as the shape {}",
                                 core::describe(of_indices), core::describe(shape)));
  }
  Shape result = of_indices;
  for (std::size_t other = 0; other < shape.size(); ++other) {
    if (other == axis || shape[other] == 1 || shape[other] == result[other]) continue;
    if (std::exchange(result[other], shape[other]) == 1) continue;
    throw InputError(fmt::format("the shapes {} and {} do not broadcast together, apart from axis {}",
                                 core::describe(shape), core::describe(of_indices), axis));
  }
  return result;
}

Expression differs_from_neighbour(const Expression& x, int direction) {
  const std::size_t axis = x.shape().size() - 1;
  const Expression index = index_along(x.shape(), axis);
  const Expression is_edge = index == (direction < 0 ? 0 : static_cast<std::int64_t>(x.shape()[axis]) - 1);
  return is_edge | (x != taken_along(x, where(is_edge, index, index + direction), axis));
}

// Sorting the indices brings those that repeat together, in their order, so that one work-item writes each.
void scatter_last_axis(Evaluation& evaluation, const Expression& target, const Expression& indices,
                       const Expression& values, bool adds) {
  const std::size_t axis = target.shape().size() - 1;
  const Expression keys = astype(indices, target.shape()[axis] <= UINT32_MAX ? DType::u32 : DType::i64);
  const Expression order = argsort(keys);
  const Expression sorted = staged(taken_along(keys, order, axis));
  std::vector<AxisIndex> places = own_axes(axis + 1);
  places[axis] = astype(sorted, DType::i64);
  const Expression offsets = offsets_in(target.node()->layout, values.shape(), places);
  Expression written = taken_along(values, order, axis);
  if (adds) {
    const Expression sums =
        scanned({written, broadcast_to(starts_run(sorted), values.shape())}, axis, Fold::sum);
    written = leaf_at(*target.node(), values.shape(), offsets) + sums;
  }
  evaluation.scatter(target.node()->source.array.value(), where(ends_run(sorted), offsets, -1), written);
}

}  // namespace

Expression taken_along(const Expression& x, const Expression& indices, std::size_t axis) {
  std::vector<AxisIndex> all = own_axes(x.shape().size());
  all[axis] = indices;
  return indexed(x, shape_along(x.shape(), indices.shape(), axis), all);
}

Expression starts_run(const Expression& x) { return differs_from_neighbour(x, -1); }
Expression ends_run(const Expression& x) { return differs_from_neighbour(x, 1); }

}  // namespace arrays

Expression take(const Expression& x, const Expression& indices, int axis) {
  using namespace arrays;
  const Shape& old = x.shape();
  const std::size_t along = checked_axis(axis, old.size());
  const auto place = static_cast<std::ptrdiff_t>(along);
  Shape shape = old;
  shape.insert(shape.erase(shape.begin() + place), indices.shape().begin(), indices.shape().end());
  std::vector<AxisIndex> all = own_axes(old.size());
  all[along] = padded(from_start(indices, old[along]), old.size() - 1 - along);
  for (std::size_t later = along + 1; later < old.size(); ++later)
    all[later] = later + shape.size() - old.size();
  return checked(indexed(x, shape, all), indices, along, old[along]);
}

Expression take_along_axis(const Expression& x, const Expression& indices, int axis) {
  const std::size_t along = arrays::checked_axis(axis, x.shape().size());
  const std::size_t extent = x.shape()[along];
  return arrays::checked(arrays::taken_along(x, arrays::from_start(indices, extent), along), indices, along,
                         extent);
}

Expression gather(const Expression& x, const std::vector<Expression>& indices) {
  using namespace arrays;
  const Shape& old = x.shape();
  if (indices.size() > old.size())
    throw IndexError(
        fmt::format("{} indices are too many for the shape {}", indices.size(), core::describe(old)));
  Shape shape;
  std::vector<AxisIndex> all;
  for (const Expression& index : indices) {
    shape = broadcast_shapes(shape, index.shape());
    all.emplace_back(padded(from_start(index, old[all.size()]), old.size() - indices.size()));
  }
  while (all.size() < old.size()) {
    shape.push_back(old[all.size()]);
    all.emplace_back(shape.size() - 1);
  }
  Expression result = indexed(x, shape, all);
  for (std::size_t axis = 0; axis < indices.size(); ++axis)
    result = checked(result, indices[axis], axis, old[axis]);
  return result;
}

void scatter(const Device& device, const Expression& target, const Expression& indices,
             const Expression& values, const ScatterOptions& options) {
  using namespace arrays;
  require_writable(target);
  const Shape& shape = target.shape();
  const std::size_t axis = checked_axis(options.axis, shape.size());
  if (options.adds && target.dtype() == DType::boolean)
    throw TypeError("scatter cannot add to an array of bool");
  Shape as_vector(shape.size(), 1);
  as_vector[axis] = indices.size();
  const Expression places =
      reshape(from_start(indices, shape[axis]), indices.shape().size() > 1 ? indices.shape() : as_vector);
  Shape written = shape;
  written[axis] = shape_along(shape, places.shape(), axis)[axis];
  require_broadcast(places.shape(), written);
  Shape given = written;
  if (indices.shape().empty()) given.erase(given.begin() + static_cast<std::ptrdiff_t>(axis));
  const Expression typed =
      reshape(broadcast_to(converted_for(values, target.dtype(), given), given), written);
  const auto to_last = [&](const Expression& x) { return moveaxis(x, static_cast<int>(axis), -1); };
  with_evaluation(device, options.call, [&](Evaluation& evaluation) {
    evaluation.require(std::make_shared<const IndexCheck>(IndexCheck{indices, axis, shape[axis]}));
    scatter_last_axis(evaluation, to_last(target), to_last(places), to_last(typed), options.adds);
  });
}

void assign_at(const Device& device, const Expression& target, const std::vector<Expression>& indices,
               const Expression& values, const CallOptions& options) {
  using namespace arrays;
  require_writable(target);
  const Shape& shape = target.shape();
  const Shape given = gather(target, indices).shape();
  const Expression typed = broadcast_to(converted_for(values, target.dtype(), given), given);
  const std::size_t rest = shape.size() - indices.size();
  const Shape of_indices(given.begin(), given.end() - static_cast<std::ptrdiff_t>(rest));
  Shape written{count_of(of_indices)};
  written.insert(written.end(), shape.end() - static_cast<std::ptrdiff_t>(rest), shape.end());

  // Each element's place among the indexed axes, sorted as for `scatter`.
  Expression keys = full(of_indices, 0);
  for (std::size_t axis = 0; axis < indices.size(); ++axis)
    keys = keys * shape[axis] + from_start(indices[axis], shape[axis]);
  keys = astype(flattened(keys), target.size() <= UINT32_MAX ? DType::u32 : DType::i64);
  const Expression order = argsort(keys);
  const Expression sorted = staged(taken_along(keys, order, 0));
  std::vector<AxisIndex> places;
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const std::size_t later = count_of(std::span(shape).first(indices.size()).subspan(axis + 1));
    places.emplace_back(padded(floor_divide(astype(sorted, DType::i64), later) % shape[axis], rest));
  }
  for (std::size_t axis = 1; axis <= rest; ++axis) places.emplace_back(axis);
  const Expression offsets = offsets_in(target.node()->layout, written, places);

  with_evaluation(device, options, [&](Evaluation& evaluation) {
    for (std::size_t axis = 0; axis < indices.size(); ++axis)
      evaluation.require(std::make_shared<const IndexCheck>(IndexCheck{indices[axis], axis, shape[axis]}));
    evaluation.scatter(target.node()->source.array.value(),
                       where(padded(ends_run(sorted), rest), offsets, -1),
                       taken_along(reshape(typed, written), padded(order, rest), 0));
  });
}

AnyArray select(const Device& device, const Expression& x, const Expression& mask,
                const CallOptions& options) {
  const Shape& leading = mask.shape();
  const auto [past_mask, rest] = std::ranges::mismatch(leading, x.shape());
  if (past_mask != leading.end()) {
    throw IndexError(fmt::format("a mask of shape {} does not match the leading axes of the shape {}",
                                 core::describe(leading), core::describe(x.shape())));
  }
  Shape shape(rest, x.shape().end());
  const std::size_t row = arrays::count_of(shape);
  const Expression spread = broadcast_to(arrays::padded(mask, shape.size()), x.shape());
  shape.insert(shape.begin(), 0);
  AnyArray result;
  arrays::with_evaluation(device, options, [&](arrays::Evaluation& evaluation) {
    result = evaluation.compact(x, spread);
    shape[0] = row == 0 ? evaluation.value_of<std::uint64_t>(count_nonzero(mask)) : result.size() / row;
  });
  return result.reshaped(shape);
}

std::vector<AnyArray> nonzero(const Device& device, const Expression& x, const CallOptions& options) {
  const Shape& shape = x.shape();
  if (shape.empty()) throw InputError("nonzero needs at least one axis");
  std::vector<AnyArray> indices;
  arrays::with_evaluation(device, options, [&](arrays::Evaluation& evaluation) {
    const AnyArray places = evaluation.compact(arrays::positions(shape, arrays::dense_layout(shape)), x);
    indices.assign(shape.size(), places);
    for (std::size_t axis = 0; shape.size() > 1 && axis < shape.size(); ++axis)
      indices[axis] = evaluation.copy_of(
          floor_divide(places, arrays::count_of(std::span(shape).subspan(axis + 1))) % shape[axis]);
  });
  return indices;
}

}  // namespace polykern
