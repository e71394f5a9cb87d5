#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "host/arrays/evaluation.hpp"
#include "host/arrays/indexing.hpp"
#include "host/arrays/sorting.hpp"

namespace polykern {
namespace arrays {
namespace {

// How often an i64 is each of [0, bins), and then how often it is none of them.
Expression counts_of(Evaluation& evaluation, const Expression& bin, std::size_t bins) {
  const Program program = evaluation.program_of({&bin});
  if (program.count == 0) return full({bins + 1}, 0);
  const AnyArray tables = engine_for(evaluation.call(), program).count(evaluation.call(), program, bins);
  return tables.shape().size() == 1 ? Expression(tables) : sum(tables, {.axes = {0}});
}

std::size_t length_for(Evaluation& evaluation, const Expression& x, std::size_t least) {
  if (x.size() == 0) return least;
  if (const auto lowest = core::is_signed_integer(x.dtype()) ? evaluation.value_of<std::int64_t>(min(x)) : 0;
      lowest < 0)
    throw InputError(fmt::format("bincount cannot count {}, which is negative", lowest));
  const auto greatest = evaluation.value_of<std::uint64_t>(max(x));
  return std::max(least, core::checked_bytes({greatest}, sizeof(std::int64_t)) / sizeof(std::int64_t) + 1);
}

// Most counts fit a small table, and trying that first saves reading the elements to find the greatest.
AnyArray plain_counts(Evaluation& evaluation, const Expression& x, std::size_t least_length) {
  const Expression bin = astype(x, DType::i64);
  const std::size_t guess = std::max(least_length, kLocalBins);
  const Array<std::int64_t> table = reply<std::int64_t>(guess + 1);
  evaluation.fill(table, counts_of(evaluation, bin, guess));
  evaluation.call().wait();
  const HostView<const std::int64_t> counts = table.read();
  if (counts[guess] == 0) {
    std::size_t length = guess;
    while (length > least_length && counts[length - 1] == 0) --length;
    return Array<std::int64_t>::copy_of({counts.data(), length});
  }
  return evaluation.copy_of(counts_of(evaluation, bin, length_for(evaluation, x, least_length))[{0, -1}]);
}

// By sorting, since atomic additions of reals would round differently from run to run.
AnyArray weighted_counts(Evaluation& evaluation, const Expression& x, const Expression& weights,
                         std::size_t least_length) {
  const std::size_t length = length_for(evaluation, x, least_length);
  const KeyedSums sums = sums_of_keys(evaluation, x, weights);
  AnyArray result(sums.sums.dtype(), {length});
  evaluation.scatter(result, astype(sums.keys, DType::i64), sums.sums);
  return result;
}

Expression histogram_stage(const Expression& bin, const Expression& edges, bool checks_edges) {
  const auto run = [checks_edges](Evaluation& evaluation, const Stage& stage, const AnyArray& result) {
    const Expression& bounds = stage.inputs[1];
    if (checks_edges && evaluation.value_of<std::uint8_t>(all(bounds[{0, -1}] <= bounds[{1, end}])) == 0)
      throw InputError("a histogram's edges must ascend, and none may be NaN");
    evaluation.fill(result, counts_of(evaluation, stage.inputs[0], result.size())[{0, -1}]);
  };
  return make_stage({DType::i64, {edges.size() - 1}, {bin, edges}, run});
}

}  // namespace
}  // namespace arrays

AnyArray bincount(const Device& device, const Expression& x, const BincountOptions& options) {
  if (!core::is_integer(core::stored_as(x.dtype())))
    throw TypeError(fmt::format("bincount counts integers, not {}", name_of(x.dtype())));
  core::checked_bytes({options.least_length}, sizeof(std::int64_t));
  AnyArray result;
  arrays::with_evaluation(device, options.call, [&](arrays::Evaluation& evaluation) {
    result = options.weights ? arrays::weighted_counts(evaluation, x, *options.weights, options.least_length)
                             : arrays::plain_counts(evaluation, x, options.least_length);
  });
  return result;
}

Expression histogram(const Expression& x, const Expression& edges) {
  if (edges.shape().size() != 1 || edges.size() < 2)
    throw InputError("a histogram's edges are a vector of two or more, not the shape " +
                     core::describe(edges.shape()));
  return arrays::histogram_stage(searchsorted(edges, x, true) - 1 - (x == edges[-1]), edges, true);
}

Expression histogram(const Expression& x, std::size_t bins, double low, double high) {
  using namespace arrays;
  if (core::is_complex(x.dtype()))
    throw TypeError(fmt::format("{} has no order, so no histogram", name_of(x.dtype())));
  if (bins == 0 || !(low < high) || !std::isfinite(high - low))
    throw InputError(fmt::format(
        "a histogram needs at least one bin over a finite range that ascends, not {} bins from {} to {}",
        bins, low, high));
  const DType type = core::is_real(x.dtype()) ? register_type(x.dtype()) : DType::f64;
  const bool is_wide = type == DType::f64;
  const double epsilon =
      is_wide ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
  const double most = is_wide ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  const double largest = std::max(std::abs(low), std::abs(high));
  const double scale = static_cast<double>(bins) / (high - low);
  if (!(scale < most && largest < most / 2 && 8 * epsilon * largest * scale < 1))
    throw InputError(
        fmt::format("{} cannot tell {} bins apart between {} and {}", name_of(type), bins, low, high));
  // Scaling finds the bin or its neighbour, and the edges decide.
  const Expression value = astype(x, type);
  const Expression edges = staged(linspace(low, high, bins + 1, type));
  const Expression guess = clip(astype((value - low) * scale, DType::i64), 0, bins - 1);
  const auto edge = [&](const Expression& index) { return leaf_at(*edges.node(), x.shape(), index); };
  const Expression bin = guess - (value < edge(guess)) + ((value >= edge(guess + 1)) & (guess != bins - 1));
  return histogram_stage(where(value <= high, bin, -1), edges, false);
}

}  // namespace polykern
