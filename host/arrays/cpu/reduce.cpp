// Reductions on the host. Blocks of terms are combined side by side, by the loops of the elementwise
// operations, and the lanes are then folded pairwise. The order depends only on the shape.
#include <cstring>

#include "host/arrays/cpu/folds.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::arrays {
namespace {

// Blocks that are added in a row, which bounds the rounding of a long sum.
constexpr std::size_t kLongestRun = 256;
// Columns that are folded together: enough for the hardware's prefetcher, few enough for the cache.
constexpr std::size_t kWidestBand = 16384;
// Rows up to this long are folded many at a time.
constexpr std::size_t kShortTerms = 64;

// Values, and if a place is sought, where each was found.
class Totals {
 public:
  Totals(const HostProgram& host, const Folding& folding, std::size_t capacity)
      : host_(host),
        folding_(folding),
        type_(register_type(host.program.result(0).type)),
        bytes_(size_of(type_)),
        values_(capacity * bytes_),
        places_(folding.finds_place() ? capacity : 0),
        combine_(host.loops.operations[folding.row(type_)](type_)),
        contest_((folding.fold == Fold::place_of_least ? host.loops.least : host.loops.greatest)(type_)) {}

  void set(std::size_t at, const std::byte* values, const std::int64_t* places, std::int64_t shift,
           std::size_t count) {
    std::memcpy(value(at), values, count * bytes_);
    for (std::size_t i = 0; i < count && folding_.finds_place(); ++i) places_[at + i] = places[i] + shift;
  }
  void set(std::size_t at, const Totals& other, std::size_t count) {
    set(at, other.value(0), other.places_.data(), 0, count);
  }

  /// Takes rows of terms as its columns.
  void set_transposed(const std::byte* rows, std::size_t count, std::size_t terms) {
    copy_rows({value(0), static_cast<std::int64_t>(count), 1}, {rows, 1, static_cast<std::int64_t>(terms)},
              terms, count, bytes_);
    for (std::size_t term = 0; term < terms && folding_.finds_place(); ++term)
      std::fill_n(&places_[term * count], count, term);
  }

  void join(std::size_t at, const std::byte* values, const std::int64_t* places, std::int64_t shift,
            std::size_t count) {
    if (folding_.finds_place()) return contest_(value(at), &places_[at], values, places, shift, count);
    combine_(value(at), value(at), values, nullptr, count);
  }

  /// Leaves the total of each column in the first row.
  void fold_rows(std::size_t at, std::size_t rows, std::size_t width) {
    while (rows > 1) {
      const std::size_t pairs = rows / 2;
      rows -= pairs;
      const std::size_t upper = at + rows * width;
      join(at, value(upper), folding_.finds_place() ? &places_[upper] : nullptr, 0, pairs * width);
    }
  }

  void write(std::size_t at, std::size_t count, DType type, std::byte* to) {
    if (folding_.finds_place()) return void(std::memcpy(to, &places_[at], count * sizeof(std::int64_t)));
    if (const std::size_t parts = count * (core::is_complex(type_) ? 2 : 1); folding_.divisor) {
      const auto divide = [&]<class Part>(Part divisor) {
        for (Part& part : std::span(reinterpret_cast<Part*>(value(at)), parts)) part /= divisor;
      };
      core::part_of(type_) == DType::f64 ? divide(*folding_.divisor)
                                         : divide(static_cast<float>(*folding_.divisor));
    }
    if (const Loop narrow = host_.loops.narrow(type)) return narrow(to, value(at), nullptr, nullptr, count);
    std::memcpy(to, value(at), count * bytes_);
  }

 private:
  std::byte* value(std::size_t at) const { return values_.data() + at * bytes_; }

  const HostProgram& host_;
  const Folding& folding_;
  DType type_;
  std::size_t bytes_;
  Buffer values_;
  std::vector<std::int64_t> places_;
  Loop combine_;
  Contest contest_;
};

void reduce_short_rows(const HostProgram& host, const Folding& folding, DType type, std::byte* result) {
  const std::size_t batch = kBlock / folding.terms;
  cpu::share_loop(ceil_div(folding.outer, batch), {.parallel = is_worth_sharing(host.program)},
                  [&](cpu::Turns& turns) {
                    Interpreter interpreter(host);
                    Totals totals(host, folding, kBlock);
                    turns.for_each([&](std::size_t task) {
                      const std::size_t rows = std::min(batch, folding.outer - task * batch);
                      interpreter.evaluate(task * batch * folding.terms, rows * folding.terms);
                      totals.set_transposed(interpreter.result(0), rows, folding.terms);
                      totals.fold_rows(0, folding.terms, rows);
                      totals.write(0, rows, type, result + task * batch * size_of(type));
                    });
                  });
}

}  // namespace

void reduce_on_host(const HostProgram& host, const Folding& folding, DType type, std::byte* result) {
  const std::size_t inner = folding.inner;
  if (inner == 1 && folding.terms <= kShortTerms) return reduce_short_rows(host, folding, type, result);
  // A task is one split of a band of columns. A block holds several terms of each column if it can.
  const std::size_t block_terms = std::min(std::max<std::size_t>(kBlock / inner, 1), folding.terms);
  const std::size_t span = block_terms * kLongestRun;
  const std::size_t splits = ceil_div(folding.terms, span);
  const std::size_t bands = ceil_div(inner, kWidestBand);
  const std::size_t capacity = block_terms * std::min(inner, kWidestBand);
  std::vector<std::int64_t> term_of_lane(folding.finds_place() ? std::min(capacity, kBlock) : 0);
  for (std::size_t lane = 0; lane < term_of_lane.size(); ++lane)
    term_of_lane[lane] = static_cast<std::int64_t>(lane / inner);
  Totals of_splits(host, folding, splits == 1 ? 0 : folding.outer * splits * inner);

  const cpu::Loop loop{.parallel = is_worth_sharing(host.program)};
  cpu::share_loop(folding.outer * splits * bands, loop, [&](cpu::Turns& turns) {
    Interpreter interpreter(host);
    Totals totals(host, folding, capacity);
    turns.for_each([&](std::size_t task) {
      const std::size_t column = task % bands * kWidestBand;
      const std::size_t width = std::min(kWidestBand, inner - column);
      const std::size_t slab = task / bands / splits;
      const std::size_t first = task / bands % splits * span;
      const std::size_t stop = std::min(first + span, folding.terms);
      for (std::size_t term = first; term < stop; term += block_terms) {
        const std::size_t size = std::min(block_terms, stop - term) * width;
        for (std::size_t at = 0; at < size; at += kBlock) {
          const std::size_t count = std::min(kBlock, size - at);
          const auto shift = static_cast<std::int64_t>(term);
          interpreter.evaluate((slab * folding.terms + term) * inner + column + at, count);
          term == first ? totals.set(at, interpreter.result(0), term_of_lane.data(), shift, count)
                        : totals.join(at, interpreter.result(0), term_of_lane.data(), shift, count);
        }
      }
      totals.fold_rows(0, std::min(block_terms, stop - first), width);
      const std::size_t place = task / bands * inner + column;
      splits == 1 ? totals.write(0, width, type, result + place * size_of(type))
                  : of_splits.set(place, totals, width);
    });
  });
  if (splits == 1) return;
  cpu::parallel_for(folding.outer, loop, [&](std::size_t slab) {
    of_splits.fold_rows(slab * splits * inner, splits, inner);
    of_splits.write(slab * splits * inner, inner, type, result + slab * inner * size_of(type));
  });
}

}  // namespace polykern::arrays
