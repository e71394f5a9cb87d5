#include "runtime/cpu/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "runtime/core/clock.hpp"
#include "runtime/cpu/contention.hpp"
#include "runtime/cpu/threads.hpp"
#include "runtime/os/threads.hpp"

namespace polykern::cpu {

struct Turns::Source {
  std::size_t count;
  Loop loop;
  double head_start_ends = 0;  // 0 outside the single-threaded head start
  alignas(64) std::atomic<std::size_t> next{0};
};

namespace {

std::mutex contention_mutex;
Contention contention;

void work_alone(Turns::Source& source, LoopWork work) {
  const os::DefaultFloatMode mode;
  Turns turns(source, 0, 1);
  work.call(work.work, turns);
}

// Returns the seconds that the threads worked, in total.
double work_together(Turns::Source& source, LoopWork work, unsigned threads) {
  std::exception_ptr failure;
  std::atomic<bool> failed{false};
  double worked = 0;
#pragma omp parallel num_threads(threads) reduction(+ : worked)
  try {
    const double start = core::now();
    const os::DefaultFloatMode mode;
    Turns turns(source, omp_get_thread_num(), omp_get_num_threads());
    work.call(work.work, turns);
    worked = core::now() - start;
  } catch (...) {
    source.next = source.count;
    if (!failed.exchange(true)) failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
  return worked;
}

double head_start_at(double now) {
  const std::scoped_lock lock(contention_mutex);
  return contention.head_start(now);
}

}  // namespace

bool Turns::take(std::size_t& begin, std::size_t& end) {
  const std::size_t count = source_.count;
  const Loop& loop = source_.loop;
  const bool is_first = !has_taken_;
  has_taken_ = true;
  begin = loop.schedule == Schedule::dynamic && source_.head_start_ends == 0
              ? source_.next.fetch_add(loop.chunk, std::memory_order_relaxed)
              : source_.next.load(std::memory_order_relaxed);
  if (begin >= count) return false;

  if (source_.head_start_ends != 0) {
    if (!is_first && core::now() > source_.head_start_ends) return false;
    // Under static and guided schedules an iteration may cost less than reading the clock.
    end = std::min(count, begin + loop.chunk + (loop.schedule == Schedule::dynamic ? 0 : begin / 2));
    source_.next = end;
  } else if (loop.schedule == Schedule::fixed) {
    const std::size_t each = (count - begin) / threads_;
    const std::size_t longer = (count - begin) % threads_;
    begin += thread_ * each + std::min<std::size_t>(thread_, longer);
    end = begin + (is_first ? each + (thread_ < longer ? 1 : 0) : 0);
  } else if (loop.schedule == Schedule::dynamic) {
    end = std::min(count, begin + loop.chunk);
  } else {
    do {
      end = std::min(count, begin + std::max(loop.chunk, (count - begin) / threads_));
    } while (!source_.next.compare_exchange_weak(begin, end, std::memory_order_relaxed));
  }
  return begin < end;
}

void run_loop(std::size_t count, const Loop& loop, LoopWork work) {
  if (count == 0) return;
  Turns::Source source{count, loop};
  source.loop.chunk = std::clamp<std::size_t>(loop.chunk, 1, count);
  const Threads::Grant threads =
      loop.parallel && count > 1 ? Threads::obtain(loop.most_threads) : Threads::Grant{1, false};
  if (threads.count == 1) return work_alone(source, work);
  // Thread creation would be mistaken for contention.
  if (threads.are_new) return void(work_together(source, work, threads.count));

  double start = core::now();
  if (const double head_start = loop.head_start.value_or(head_start_at(start)); head_start != 0) {
    source.head_start_ends = start + head_start;
    work_alone(source, work);
    if (source.next == count) return;
    source.head_start_ends = 0;
    start = core::now();
  }
  const double worked = work_together(source, work, threads.count);
  if (loop.head_start) return;
  const double end = core::now();
  const std::scoped_lock lock(contention_mutex);
  contention.record(end, end - start, worked);
}

}  // namespace polykern::cpu
