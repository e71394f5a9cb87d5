#pragma once

#include <polykern/routine.hpp>

#include "runtime/cpu/parallel.hpp"

// Runs the kernels' own code as C++, so that `openmp` and `serial` need no compiler.
namespace polykern::workloads::drawing {

#ifdef __x86_64__
template <class Work>
[[gnu::target("fma"), gnu::flatten]] void compiled_for_fma(const Work& work) {
  work();
}
#endif

/// Baseline x86-64 calls the C library for every fma, which would inflate every speed-up over such code.
template <class Work>
void with_fma(const Work& work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("fma")) return compiled_for_fma(work);
#endif
  work();
}

/// Shares `body(index)` for each of [begin, end) among the threads.
template <class Body>
void in_parallel(std::size_t begin, std::size_t end, const Body& body) {
  cpu::parallel_for(end - begin, {.schedule = cpu::Schedule::dynamic},
                    [&](std::size_t index) { with_fma([&] { body(begin + index); }); });
}

/// The same as part of a call, in steps. `share` is its fraction of the call's operations.
template <class Body>
void each_on_host(Call& call, std::size_t count, double share, const Body& body) {
  constexpr std::size_t kTurnsPerThread = 4;
  const auto step = [&](std::size_t begin, std::size_t end) {
    call.on_host([&] { in_parallel(begin, end, body); });
  };
  call.in_steps(count, kTurnsPerThread * call.info().compute_units, step, share);
}

}  // namespace polykern::workloads::drawing
