// Sorting along an axis, and what is made of it: searches, distinct values and sums by key.
#include "host/arrays/sorting.hpp"

#include <fmt/core.h>

#include <polykern/sort.hpp>

#include "host/arrays/evaluation.hpp"
#include "host/arrays/indexing.hpp"
#include "host/arrays/reductions.hpp"

namespace polykern {
namespace arrays {
namespace {

void require_order(DType type) {
  if (core::is_complex(type))
    throw TypeError(fmt::format("{} has no order to sort or search by", name_of(type)));
}

// Either result may be left out.
void sort_flat(Evaluation& evaluation, const Expression& x, bool descending, const AnyArray* sorted,
               const AnyArray* order) {
  const AnyArray keys = evaluation.dense(x).slice(0, core::stored_as(x.dtype()), {x.size()});
  evaluation.call().run_nested([&](const CallOptions& call) {
    SortOptions options{.call = call, .descending = descending};
    if (order != nullptr) options.indices = order->reshaped(keys.shape()).as<std::int64_t>();
    sort_into(evaluation.call().device(),
              sorted != nullptr ? sorted->slice(0, keys.dtype(), keys.shape())
                                : temporary(keys.dtype(), keys.shape()),
              keys, options);
  });
}

// Unsigned integers that are in the order wanted.
Expression radix_keys(const Expression& x, bool descending) {
  const Expression value = astype(x, register_type(x.dtype()));
  const bool is_wide = size_of(value.dtype()) == 8;
  const DType type = is_wide ? DType::u64 : DType::u32;
  const std::uint64_t sign = std::uint64_t{1} << (is_wide ? 63 : 31);
  if (!core::is_real(x.dtype())) {
    const Expression key = astype(value, type) ^ (core::is_signed_integer(value.dtype()) ? sign : 0);
    return descending ? ~key : key;
  }
  const Expression bits = reinterpreted(descending ? -value : value, type);
  const Expression magnitude = bits & (sign - 1);
  return where(isnan(value), sign | (sign - 1), where(bits >= sign, sign - magnitude, sign + magnitude));
}

// Long rows are sorted all together, and then by their row, which keeps each in order.
void order_rows(Evaluation& evaluation, const Expression& x, bool descending, const AnyArray& order) {
  const std::size_t length = x.shape().back();
  if (length == x.size()) return sort_flat(evaluation, x, descending, nullptr, &order);
  if (const Expression keys = radix_keys(x, descending); length <= kShortRow) {
    const Program program = evaluation.program_of({&keys});
    if (&engine_for(evaluation.call(), program) == &gpu_engine())
      return sort_short_rows(evaluation.call(), program, length, order);
  }
  const Expression overall = argsort(flattened(x), {.descending = descending});
  const Expression rows =
      astype(floor_divide(overall, length), x.size() / length <= UINT32_MAX ? DType::u32 : DType::i64);
  evaluation.fill(order, taken_along(overall, argsort(rows), 0) % length);
}

// Complex numbers go by their real part, and then the imaginary.
Expression grouping_order(const Expression& vector) {
  if (!core::is_complex(vector.dtype())) return argsort(vector);
  const Expression by_imaginary = argsort(imag(vector));
  return staged(taken_along(by_imaginary, argsort(taken_along(real(vector), by_imaginary, 0)), 0));
}

KeyedSums sums_of_runs(Evaluation& evaluation, const Expression& keys, const Expression& values) {
  const Expression is_last = ends_run(keys);
  const Expression sums =
      scanned({astype(values, total_type(values.dtype())), starts_run(keys)}, 0, Fold::sum);
  return {evaluation.compact(keys, is_last), evaluation.compact(sums, is_last)};
}

}  // namespace

KeyedSums sums_of_keys(Evaluation& evaluation, const Expression& keys, const Expression& values) {
  const Expression order = grouping_order(flattened(keys));
  return sums_of_runs(evaluation, staged(taken_along(flattened(keys), order, 0)),
                      taken_along(flattened(broadcast_to(values, keys.shape())), order, 0));
}

}  // namespace arrays

Expression argsort(const Expression& x, const SortOrder& order) {
  using namespace arrays;
  require_order(x.dtype());
  const Expression rows = moveaxis(x, order.axis, -1);
  const auto run = [order](Evaluation& evaluation, const Stage& stage, const AnyArray& result) {
    order_rows(evaluation, stage.inputs[0], order.descending, result);
  };
  return moveaxis(make_stage({DType::i64, rows.shape(), {rows}, run}), -1, order.axis);
}

Expression sort(const Expression& x, const SortOrder& order) {
  using namespace arrays;
  require_order(x.dtype());
  const std::size_t axis = checked_axis(order.axis, x.shape().size());
  const auto run = [order, axis](Evaluation& evaluation, const Stage& stage, const AnyArray& result) {
    const Expression& keys = stage.inputs[0];
    if (keys.size() == keys.shape()[axis])
      return sort_flat(evaluation, keys, order.descending, &result, nullptr);
    evaluation.fill(result, taken_along(keys, argsort(keys, order), axis));
  };
  return make_stage({x.dtype(), x.shape(), {x}, run});
}

Expression searchsorted(const Expression& sorted, const Expression& values, bool right) {
  using namespace arrays;
  if (sorted.shape().size() != 1)
    throw InputError("searchsorted looks in a vector, not the shape " + core::describe(sorted.shape()));
  const DType type = common_type(std::array{sorted, values});
  require_order(type);
  Expression keys = astype(sorted, type);
  if (!is_whole_source(keys)) keys = staged(keys);
  return make_elementwise({.kind = right ? Kind::search_right : Kind::search_left,
                           .type = DType::i64,
                           .operands = {astype(values, type), scalar(keys.size(), DType::i64)},
                           .source = keys.node()->source});
}

Expression isin(const Expression& x, const Expression& candidates) {
  using namespace arrays;
  const DType type = common_type(std::array{x, candidates});
  const Expression values = astype(x, type);
  const Expression listed = flattened(astype(candidates, type));
  if (listed.size() == 0) return full(x.shape(), false);
  if (core::is_complex(type)) return any(expand_dims(values, {-1}) == listed, {.axes = {-1}});
  const Expression sorted = sort(listed);
  return leaf_at(*sorted.node(), x.shape(), searchsorted(sorted, values)) == values;
}

AnyArray unique_values(const Device& device, const Expression& x, const CallOptions& options) {
  using namespace arrays;
  const Expression vector = flattened(x);
  const Expression sorted =
      core::is_complex(x.dtype()) ? staged(taken_along(vector, grouping_order(vector), 0)) : sort(vector);
  AnyArray values;
  with_evaluation(device, options,
                  [&](Evaluation& evaluation) { values = evaluation.compact(sorted, starts_run(sorted)); });
  return values;
}

Unique unique_all(const Device& device, const Expression& x, const CallOptions& options) {
  using namespace arrays;
  const Expression order = grouping_order(flattened(x));
  const Expression sorted = staged(taken_along(flattened(x), order, 0));
  const Expression is_first = starts_run(sorted);
  Unique unique{.inverse_indices = AnyArray::uninitialized(DType::i64, x.shape())};
  with_evaluation(device, options, [&](Evaluation& evaluation) {
    const AnyArray starts = evaluation.compact(arange(x.size()), is_first);
    unique.values = evaluation.copy_of(taken_along(sorted, starts, 0));
    unique.indices = evaluation.copy_of(taken_along(order, starts, 0));
    const Expression next = arange(starts.size()) + 1;
    unique.counts =
        evaluation.copy_of(where(next == starts.size(), x.size(), taken_along(starts, next, 0)) - starts);
    evaluation.scatter(unique.inverse_indices, order, cumulative_sum(is_first) - 1);
  });
  return unique;
}

KeyedSums sum_by_key(const Device& device, const Expression& keys, const Expression& values,
                     const CallOptions& options) {
  KeyedSums sums;
  arrays::with_evaluation(device, options, [&](arrays::Evaluation& evaluation) {
    sums = arrays::sums_of_keys(evaluation, keys, values);
  });
  return sums;
}

KeyedSums sum_by_run(const Device& device, const Expression& keys, const Expression& values,
                     const CallOptions& options) {
  const Expression terms = arrays::flattened(broadcast_to(values, keys.shape()));
  KeyedSums sums;
  arrays::with_evaluation(device, options, [&](arrays::Evaluation& evaluation) {
    sums = arrays::sums_of_runs(evaluation, arrays::flattened(keys), terms);
  });
  return sums;
}

}  // namespace polykern
