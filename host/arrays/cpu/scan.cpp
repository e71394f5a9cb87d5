// Scans on the host. A task is one split of a band of columns. With several splits, a first pass finds their
// totals, from which each learns what to start with.
#include <cstring>

#include "host/arrays/cpu/folds.hpp"
#include "runtime/core/visit.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::arrays {
namespace {

template <class T, Fold kFold>
class Scan {
 public:
  Scan(const HostProgram& host, const Folding& folding, std::byte* result)
      : host_(host),
        folding_(folding),
        result_(result),
        span_(ceil_div(folding.terms, scan_splits(folding, kBlock))),
        splits_(ceil_div(folding.terms, span_)),
        bands_(ceil_div(folding.inner, kBlock)),
        period_(scan_period(span_, folding.inner == 1 ? kBlock : 1)),
        carries_(splits_ == 1 ? 0 : folding.outer * splits_ * folding.inner, kIdentity),
        restarts_(carries_.size()) {}

  void run() {
    if (splits_ > 1) {
      pass(false);
      carry_totals();
    }
    pass(true);
  }

 private:
  // Only -0 leaves every real as it is.
  static constexpr T kIdentity = kFold == Fold::product ? T{1} : std::is_integral_v<T> ? T{0} : -T{0};

  static T joined(T a, T b) {
    return definition::Body<operation_row(kFold == Fold::sum ? "add" : "multiply",
                                          dtype_of<T>)>::template of<T>(a, b);
  }

  // Turns each split's total into that of the splits before it.
  void carry_totals() {
    const std::size_t inner = folding_.inner;
    for (std::size_t column = 0; column < folding_.outer * inner; ++column) {
      T carry = kIdentity;
      for (std::size_t split = 0; split < splits_; ++split) {
        const std::size_t place = (column / inner * splits_ + split) * inner + column % inner;
        const T total = std::exchange(carries_[place], carry);
        carry = restarts_[place] != 0 ? total : joined(carry, total);
      }
    }
  }

  // A few terms at a time are scanned apart, so that the next need not wait for them. True if it restarted.
  static bool scan_row(T* to, const T* terms, const std::int32_t* restarts, std::size_t count, T& old,
                       T& recent) {
    constexpr std::size_t kRun = 8;
    bool has_restarted = false;
    T before = joined(old, recent);
    T of_runs = kIdentity;
    for (std::size_t first = 0; first < count; first += kRun) {
      T total = kIdentity;
      T base = joined(before, of_runs);
      for (std::size_t i = first; i < std::min(first + kRun, count); ++i) {
        if (restarts != nullptr && restarts[i] != 0) {
          before = of_runs = base = total = kIdentity;
          has_restarted = true;
        }
        total = joined(total, terms[i]);
        to[i] = joined(base, total);
      }
      of_runs = joined(of_runs, total);
    }
    if (has_restarted) old = recent = kIdentity;
    recent = joined(recent, of_runs);
    return has_restarted;
  }

  static void scan_columns(T* to, const T* terms, std::size_t count, std::size_t width, const T* old,
                           T* recent) {
    for (std::size_t row = 0; row < count; row += width) {
#pragma omp simd
      for (std::size_t lane = 0; lane < width; ++lane) {
        recent[lane] = joined(recent[lane], terms[row + lane]);
        to[row + lane] = joined(old[lane], recent[lane]);
      }
    }
  }

  void write(std::size_t first, const T* values, std::size_t count) const {
    const DType type = host_.program.result(0).type;
    if (const Loop narrow = host_.loops.narrow(type))
      return narrow(result_ + first * size_of(type), values, nullptr, nullptr, count);
    std::memcpy(result_ + first * sizeof(T), values, count * sizeof(T));
  }

  // What one thread scans with. A running total is the sum of an old part and a recent one, which joins the
  // old after each period. A term is then never added to a total that is so much larger that it would be
  // lost.
  struct Worker {
    Worker(const HostProgram& host, std::size_t width)
        : interpreter(host), totals(kBlock), old(width), recent(width, kIdentity) {}

    Interpreter interpreter;
    std::vector<T> totals;
    std::vector<T> old;
    std::vector<T> recent;
  };

  // Leaves its running totals in the worker's. True if it restarted.
  bool scan_block(Worker& worker, std::size_t start, std::size_t count, std::size_t width) const {
    worker.interpreter.evaluate(start, count);
    const auto* const terms = reinterpret_cast<const T*>(worker.interpreter.result(0));
    if (folding_.inner > 1) {
      scan_columns(worker.totals.data(), terms, count, width, worker.old.data(), worker.recent.data());
      return false;
    }
    const std::byte* const restarts =
        host_.program.result_count == 2 ? worker.interpreter.result(1) : nullptr;
    return scan_row(worker.totals.data(), terms, reinterpret_cast<const std::int32_t*>(restarts), count,
                    worker.old[0], worker.recent[0]);
  }

  void scan_task(Worker& worker, std::size_t task, bool writes) {
    const std::size_t inner = folding_.inner;
    const std::size_t block_terms = std::max<std::size_t>(kBlock / inner, 1);
    const std::size_t column = task % bands_ * kBlock;
    const std::size_t width = std::min(kBlock, inner - column);
    const std::size_t place = task / bands_ * inner + column;
    const std::size_t first = task / bands_ % splits_ * span_;
    const std::size_t stop = std::min(first + span_, folding_.terms);
    const std::size_t corner = task / bands_ / splits_ * folding_.terms * inner + column;
    bool has_restarted = false;
    for (std::size_t lane = 0; lane < width; ++lane)
      worker.old[lane] = splits_ == 1 ? kIdentity : carries_[place + lane];
    for (std::size_t period_start = first; period_start < stop; period_start += period_) {
      const std::size_t period_end = std::min(period_start + period_, stop);
      for (std::size_t term = period_start; term < period_end; term += block_terms) {
        const std::size_t count = std::min(block_terms, period_end - term) * width;
        has_restarted |= scan_block(worker, corner + term * inner, count, width);
        if (writes) write(corner + term * inner, worker.totals.data(), count);
      }
      for (std::size_t lane = 0; lane < width; ++lane)
        worker.old[lane] = joined(worker.old[lane], std::exchange(worker.recent[lane], kIdentity));
    }
    if (writes) return;
    std::copy_n(worker.old.begin(), width, &carries_[place]);
    restarts_[place] = has_restarted;
  }

  void pass(bool writes) {
    const cpu::Loop loop{.parallel = is_worth_sharing(host_.program)};
    cpu::share_loop(folding_.outer * splits_ * bands_, loop, [&](cpu::Turns& turns) {
      Worker worker(host_, std::min(folding_.inner, kBlock));
      turns.for_each([&](std::size_t task) { scan_task(worker, task, writes); });
    });
  }

  const HostProgram& host_;
  const Folding& folding_;
  std::byte* result_;
  std::size_t span_;
  std::size_t splits_;
  std::size_t bands_;
  std::size_t period_;
  std::vector<T> carries_;  // for each split of each column
  std::vector<std::uint8_t> restarts_;
};

}  // namespace

void scan_on_host(const HostProgram& host, const Folding& folding, std::byte* result) {
  // Signed integers wrap round as unsigned ones do.
  const DType type = register_type(host.program.result(0).type);
  core::visit_type<std::uint32_t, std::uint64_t, float, double, std::complex<float>, std::complex<double>>(
      type == DType::i32   ? DType::u32
      : type == DType::i64 ? DType::u64
                           : type,
      "a scan", [&]<class T>(T) {
        folding.fold == Fold::sum ? Scan<T, Fold::sum>(host, folding, result).run()
                                  : Scan<T, Fold::product>(host, folding, result).run();
      });
}

}  // namespace polykern::arrays
