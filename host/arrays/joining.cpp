// Concatenating, rolling, tiling and repeating.
#include <fmt/core.h>

#include "host/arrays/evaluation.hpp"
#include "host/arrays/indexing.hpp"

namespace polykern {
namespace arrays {
namespace {

std::size_t multiplied_extent(std::size_t extent, std::size_t times) {
  return core::checked_bytes({extent, times}, 1);
}

void copy_parts(Evaluation& evaluation, const std::vector<Expression>& parts, std::size_t axis,
                const AnyArray& result) {
  // Any bad index is found before the first part is written.
  for (const Expression& part : parts) evaluation.program_of({&part});
  std::int64_t start = 0;
  for (const Expression& part : parts) {
    const std::int64_t stop = start + static_cast<std::int64_t>(part.shape()[axis]);
    evaluation.assign(slice_along(result, axis, {std::exchange(start, stop), stop}), part);
  }
}

}  // namespace
}  // namespace arrays

Expression concat(const std::vector<Expression>& parts, int axis) {
  if (parts.empty()) throw InputError("there are no arrays to join");
  Shape shape = parts[0].shape();
  const std::size_t along = arrays::checked_axis(axis, shape.size());
  const DType type = arrays::common_type(parts);
  std::size_t length = 0;
  std::vector<Expression> converted;
  for (const Expression& part : parts) {
    if (part.shape().size() == shape.size()) shape[along] = part.shape()[along];
    if (part.shape() != shape) {
      throw InputError(fmt::format("the shapes {} and {} cannot be joined along axis {}",
                                   core::describe(parts[0].shape()), core::describe(part.shape()), along));
    }
    length = core::checked_bytes({length + shape[along]}, 1);
    converted.push_back(astype(part, type));
  }
  shape[along] = length;
  return arrays::make_stage(
      {type, shape, converted,
       [along](arrays::Evaluation& evaluation, const arrays::Stage& stage, const AnyArray& result) {
         arrays::copy_parts(evaluation, stage.inputs, along, result);
       }});
}

Expression stack(const std::vector<Expression>& parts, int axis) {
  const DType type = arrays::common_type(parts);
  std::vector<Expression> layers;
  for (const Expression& part : parts) {
    if (part.shape() != parts[0].shape())
      throw InputError(fmt::format("the shapes {} and {} differ, so they cannot be stacked",
                                   core::describe(parts[0].shape()), core::describe(part.shape())));
    layers.push_back(expand_dims(astype(part, type), {axis}));
  }
  return concat(layers, axis);
}

Expression roll(const Expression& x, std::int64_t shift, std::optional<int> axis) {
  if (!axis) return reshape(roll(arrays::flattened(x), shift, 0), x.shape());
  const std::size_t along = arrays::checked_axis(*axis, x.shape().size());
  const auto extent = static_cast<std::int64_t>(x.shape()[along]);
  if (extent == 0) return x;
  const Expression index =
      arrays::index_along(x.shape(), along) - (shift % extent + (shift % extent < 0 ? extent : 0));
  return arrays::taken_along(x, where(index < 0, index + extent, index), along);
}

Expression tile(const Expression& x, const Shape& repetitions) {
  const std::size_t rank = std::max(x.shape().size(), repetitions.size());
  const auto extent_in = [&](const Shape& shape, std::size_t axis) {
    return axis + shape.size() < rank ? 1 : shape[axis + shape.size() - rank];
  };
  Shape spaced;
  Shape repeated;
  Shape shape;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::size_t extent = extent_in(x.shape(), axis);
    const std::size_t times = extent_in(repetitions, axis);
    spaced.insert(spaced.end(), {1, extent});
    repeated.insert(repeated.end(), {times, extent});
    shape.push_back(arrays::multiplied_extent(extent, times));
  }
  return reshape(broadcast_to(reshape(x, spaced), repeated), shape);
}

Expression repeat(const Expression& x, std::size_t times, std::optional<int> axis) {
  Shape shape = axis ? x.shape() : Shape{x.size()};
  const std::size_t along = arrays::checked_axis(axis.value_or(0), shape.size());
  shape[along] = arrays::multiplied_extent(shape[along], times);
  const std::size_t new_axis = axis ? along + 1 : x.shape().size();
  const Expression spaced = expand_dims(x, {static_cast<int>(new_axis)});
  Shape repeated = spaced.shape();
  repeated[new_axis] = times;
  return reshape(broadcast_to(spaced, repeated), shape);
}

AnyArray repeat(const Device& device, const Expression& x, const Expression& counts, std::optional<int> axis,
                const CallOptions& options) {
  const Expression source = axis ? x : arrays::flattened(x);
  const std::size_t along = arrays::checked_axis(axis.value_or(0), source.shape().size());
  if (!core::is_integer(counts.dtype()))
    throw TypeError(fmt::format("counts must be integers, not {}", name_of(counts.dtype())));
  const Expression each = broadcast_to(astype(counts, DType::i64), {source.shape()[along]});
  const Expression ends = cumulative_sum(each);
  AnyArray result;
  arrays::with_evaluation(device, options, [&](arrays::Evaluation& evaluation) {
    // A total that overflows turns negative on the way.
    if (evaluation.value_of<std::uint8_t>(any((each < 0) | (ends < 0))) != 0)
      throw InputError("a count of repetitions is negative, or they add up to more than 63 bits");
    Shape shape(source.shape().size(), 1);
    shape[along] = each.size() == 0 ? 0 : evaluation.value_of<std::uint64_t>(ends[-1]);
    result = evaluation.copy_of(
        arrays::taken_along(source, searchsorted(ends, arrays::index_along(shape, along), true), along));
  });
  return result;
}

}  // namespace polykern
