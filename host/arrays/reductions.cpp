// Reductions and scans, as stages.
#include "host/arrays/reductions.hpp"

#include <fmt/core.h>

#include <limits>
#include <ranges>

#include "host/arrays/evaluation.hpp"

namespace polykern {
namespace arrays {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// For each axis, how far its neighbours lie apart in memory. One that moves through no array counts as
// slowest.
std::vector<std::uint64_t> pitches_of(const Expression& x) {
  std::vector<std::uint64_t> pitches(x.shape().size());
  for_each_node(x, false, [&](const Node& node) {
    for (std::size_t axis = 0; node.kind == Kind::view && axis < pitches.size(); ++axis)
      pitches[axis] += std::abs(node.layout.strides[pitches.size() - 1 - axis]);
  });
  std::ranges::replace(pitches, std::uint64_t{0}, UINT64_MAX);
  return pitches;
}

std::size_t terms_of(const Expression& x, const ReduceOptions& options) {
  const std::vector<bool> is_reduced = marked_axes(options.axes, x.shape().size());
  std::size_t terms = 1;
  for (std::size_t axis = 0; axis < is_reduced.size(); ++axis)
    terms *= is_reduced[axis] ? x.shape()[axis] : 1;
  return terms;
}

// The axes are put in the order of memory, as far as the shape (outer, terms, inner) allows. `if_empty` is
// the result of no terms.
Expression reduced(const Expression& x, const ReduceOptions& options, Folding folding, DType type,
                   std::optional<Number> if_empty) {
  const Shape& shape = x.shape();
  const std::vector<bool> is_reduced = marked_axes(options.axes, shape.size());
  std::vector<int> kept;
  std::vector<int> folded;
  Shape final_shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    (is_reduced[axis] ? folded : kept).push_back(static_cast<int>(axis));
    if (!is_reduced[axis] || options.keepdims) final_shape.push_back(is_reduced[axis] ? 1 : shape[axis]);
  }
  folding.terms = terms_of(x, options);
  if (folding.terms == 0 && if_empty) return full(final_shape, *if_empty, type);
  if (folding.terms == 0)
    throw InputError(
        fmt::format("an empty axis of the shape {} has no least or greatest element", core::describe(shape)));

  const std::vector<std::uint64_t> pitches = pitches_of(x);
  const auto pitch = [&](int axis) { return pitches[axis]; };
  std::vector<int> order = kept;
  std::ranges::stable_sort(order, std::greater(), pitch);
  if (!folding.finds_place()) std::ranges::stable_sort(folded, std::greater(), pitch);
  const std::uint64_t least_pitch = folded.empty() ? UINT64_MAX : pitch(std::ranges::min(folded, {}, pitch));
  Shape stage_shape;
  std::size_t outer_axes = 0;
  folding.outer = folding.inner = 1;
  for (const int axis : order) {
    stage_shape.push_back(shape[axis]);
    (pitch(axis) < least_pitch ? folding.inner : folding.outer) *= shape[axis];
    outer_axes += pitch(axis) < least_pitch ? 0 : 1;
  }
  for (int& axis : kept) axis = static_cast<int>(std::ranges::find(order, axis) - order.begin());
  order.insert(order.begin() + static_cast<std::ptrdiff_t>(outer_axes), folded.begin(), folded.end());

  const auto run = [folding](Evaluation& evaluation, const Stage& stage, const AnyArray& result) {
    const Program program = evaluation.program_of({stage.inputs.data()});
    engine_for(evaluation.call(), program).reduce(evaluation.call(), program, folding, result);
  };
  return reshape(permute_dims(make_stage({type, stage_shape, {permute_dims(x, order)}, run}), kept),
                 final_shape);
}

Expression extreme(const Expression& x, const ReduceOptions& options, Fold fold) {
  if (core::is_complex(x.dtype()))
    throw TypeError(fmt::format("{} has no order, so no least or greatest element", name_of(x.dtype())));
  const Folding folding{fold};
  return reduced(x, options, folding, folding.finds_place() ? DType::i64 : x.dtype(), std::nullopt);
}

Expression as_terms(const Expression& x, std::optional<DType> type) {
  if (type == DType::boolean) throw TypeError("a sum or a product cannot have the type bool: use any or all");
  return astype(x, type.value_or(total_type(x.dtype())));
}

DType mean_type(DType type) { return core::is_real(type) || core::is_complex(type) ? type : DType::f64; }

Expression cumulative(const Expression& x, const ScanOptions& options, Fold fold) {
  if (!options.axis && x.shape().size() != 1)
    throw InputError(
        fmt::format("a cumulative sum or product of the shape {} needs an axis", core::describe(x.shape())));
  const std::size_t axis = checked_axis(options.axis.value_or(0), x.shape().size());
  const Expression totals = scanned({as_terms(x, options.type)}, axis, fold);
  if (!options.include_initial) return totals;
  Shape edge = x.shape();
  edge[axis] = 1;
  return concat({full(edge, fold == Fold::product, totals.dtype()), totals}, static_cast<int>(axis));
}

}  // namespace

DType total_type(DType type) {
  if (core::is_signed_integer(type) || type == DType::boolean) return DType::i64;
  return core::is_integer(type) ? DType::u64 : type;
}

Expression scanned(const std::vector<Expression>& inputs, std::size_t axis, Fold fold) {
  const std::span shape(inputs[0].shape());
  const Folding folding{fold, count_of(shape.first(axis)), shape[axis], count_of(shape.subspan(axis + 1))};
  const auto run = [folding](Evaluation& evaluation, const Stage& stage, const AnyArray& result) {
    const Expression* const terms = stage.inputs.data();
    const Program program =
        stage.inputs.size() == 1 ? evaluation.program_of({terms}) : evaluation.program_of({terms, terms + 1});
    engine_for(evaluation.call(), program).scan(evaluation.call(), program, folding, result);
  };
  return make_stage({inputs[0].dtype(), inputs[0].shape(), inputs, run});
}

}  // namespace arrays

Expression sum(const Expression& x, const ReduceOptions& options, std::optional<DType> type) {
  const Expression terms = arrays::as_terms(x, type);
  return arrays::reduced(terms, options, {arrays::Fold::sum}, terms.dtype(), 0);
}

Expression prod(const Expression& x, const ReduceOptions& options, std::optional<DType> type) {
  const Expression factors = arrays::as_terms(x, type);
  return arrays::reduced(factors, options, {arrays::Fold::product}, factors.dtype(), 1);
}

Expression min(const Expression& x, const ReduceOptions& options) {
  return arrays::extreme(x, options, arrays::Fold::least);
}
Expression max(const Expression& x, const ReduceOptions& options) {
  return arrays::extreme(x, options, arrays::Fold::greatest);
}
Expression argmin(const Expression& x, const ReduceOptions& options) {
  return arrays::extreme(x, options, arrays::Fold::place_of_least);
}
Expression argmax(const Expression& x, const ReduceOptions& options) {
  return arrays::extreme(x, options, arrays::Fold::place_of_greatest);
}

Expression mean(const Expression& x, const ReduceOptions& options) {
  using namespace arrays;
  const DType type = mean_type(x.dtype());
  const Folding folding{.fold = Fold::sum, .divisor = static_cast<double>(terms_of(x, options))};
  return reduced(astype(x, type), options, folding, type,
                 core::is_complex(type) ? Number(std::complex(kNan, kNan)) : Number(kNan));
}

// In two passes, since a sum of squares less a squared sum would cancel.
Expression var(const Expression& x, const ReduceOptions& options, double correction) {
  using namespace arrays;
  const DType type = mean_type(x.dtype());
  const Expression values = astype(x, register_type(type));
  const Expression deviation = values - mean(values, {options.axes, true});
  const Expression squares =
      core::is_complex(type) ? square(real(deviation)) + square(imag(deviation)) : square(deviation);
  const double freedom = static_cast<double>(terms_of(x, options)) - correction;
  return reduced(squares, options, {.fold = Fold::sum, .divisor = freedom > 0 ? freedom : kNan},
                 core::part_of(type), kNan);
}

Expression stddev(const Expression& x, const ReduceOptions& options, double correction) {
  const DType type = arrays::mean_type(x.dtype());
  return astype(sqrt(var(astype(x, arrays::register_type(type)), options, correction)), core::part_of(type));
}

Expression any(const Expression& x, const ReduceOptions& options) {
  return arrays::reduced(astype(x, DType::boolean), options, {arrays::Fold::greatest}, DType::boolean, false);
}

Expression all(const Expression& x, const ReduceOptions& options) {
  return arrays::reduced(astype(x, DType::boolean), options, {arrays::Fold::least}, DType::boolean, true);
}

Expression count_nonzero(const Expression& x, const ReduceOptions& options) {
  return sum(astype(x, DType::boolean), options);
}

Expression cumulative_sum(const Expression& x, const ScanOptions& options) {
  return arrays::cumulative(x, options, arrays::Fold::sum);
}
Expression cumulative_prod(const Expression& x, const ScanOptions& options) {
  return arrays::cumulative(x, options, arrays::Fold::product);
}

Expression diff(const Expression& x, int axis, std::size_t times) {
  const std::size_t along = arrays::checked_axis(axis, x.shape().size());
  if (times >= x.shape()[along]) return arrays::slice_along(x, along, {0, 0});
  Expression result = x;
  for (std::size_t turn = 0; turn < times; ++turn) {
    // Each turn doubles the tree.
    if (turn % 2 == 0 && turn != 0) result = arrays::staged(result);
    const Expression later = arrays::slice_along(result, along, {1, end});
    const Expression earlier = arrays::slice_along(result, along, {0, -1});
    result = x.dtype() == DType::boolean ? later != earlier : later - earlier;
  }
  return result;
}

}  // namespace polykern
