#pragma once

#include <cstddef>
#include <optional>

// Every OpenMP region of the project is the one behind `share_loop`. It computes in the default
// floating-point mode, passes the first exception to its caller, and keeps short loops on one thread while
// the cores are contended. threads.hpp says how many threads it gets.
namespace polykern::cpu {

/// As OpenMP's static, dynamic and guided.
enum class Schedule { fixed, dynamic, guided };

struct Loop {
  bool parallel = true;  ///< False for work too small to share.
  Schedule schedule = Schedule::fixed;
  std::size_t chunk = 1;  ///< Indices taken at a time if dynamic, and the fewest if guided.
  unsigned most_threads = ~0U;
  /// Seconds on one thread before the others join; by default as contention suggests. A loop that measures
  /// the machine gives 0.
  std::optional<double> head_start;
};

/// One thread's share of a loop's indices.
class Turns {
 public:
  struct Source;
  Turns(Source& source, unsigned thread, unsigned threads)
      : source_(source), thread_(thread), threads_(threads) {}

  /// Takes the next indices, [begin, end). False, from then on, once there are none.
  bool take(std::size_t& begin, std::size_t& end);

  template <class Body>
  void for_each(const Body& body) {
    for (std::size_t begin = 0, end = 0; take(begin, end);) {
      for (std::size_t index = begin, last = end; index < last; ++index) body(index);
    }
  }

 private:
  Source& source_;
  unsigned thread_;
  unsigned threads_;
  bool has_taken_ = false;
};

/// What `share_loop` calls. A plain pointer compiles and starts faster than std::function.
struct LoopWork {
  void (*call)(const void* work, Turns& turns);
  const void* work;
};
void run_loop(std::size_t count, const Loop& loop, LoopWork work);

/// Shares [0, count) among calls of `work(turns)`, each of which takes index ranges until none are left. It
/// is for loops with per-thread state. A thread may be called twice, or not at all.
template <class Work>
void share_loop(std::size_t count, const Loop& loop, const Work& work) {
  run_loop(count, loop,
           {[](const void* erased, Turns& turns) { (*static_cast<const Work*>(erased))(turns); }, &work});
}

/// Calls `body(index)` for each of [0, count).
template <class Body>
void parallel_for(std::size_t count, const Loop& loop, const Body& body) {
  share_loop(count, loop, [&](Turns& turns) { turns.for_each(body); });
}

}  // namespace polykern::cpu
