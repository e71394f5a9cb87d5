#include "runtime/cpu/parallel.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <polykern/polykern.hpp>

#include "runtime/core/text.hpp"
#include "runtime/cpu/contention.hpp"
#include "runtime/cpu/threads.hpp"
#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/skips.hpp"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace polykern::test {
namespace {

// As an application built with -ffast-math might leave a thread, and worse.
class CarelessFloatMode {
 public:
  CarelessFloatMode() {
    std::fegetenv(&before_);
    std::fesetround(FE_UPWARD);
#ifdef __SSE__
    _mm_setcsr(_mm_getcsr() | 0x8040);  // flush to zero, and take subnormal inputs for zero
#endif
  }
  ~CarelessFloatMode() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

void check_each_once(std::size_t count, const cpu::Loop& loop) {
  std::vector<std::atomic<int>> visits(count);
  cpu::parallel_for(count, loop, [&](std::size_t index) { ++visits.at(index); });
  CHECK(std::ranges::all_of(visits, [](const std::atomic<int>& times) { return times == 1; }));
}

TEST_CASE("a loop takes each index once, under every schedule, head start and number of threads") {
  for (const unsigned count_of_threads : {1, 2, 5}) {
    const cpu::Threads threads(count_of_threads);
    for (const cpu::Schedule schedule :
         {cpu::Schedule::fixed, cpu::Schedule::dynamic, cpu::Schedule::guided}) {
      for (const std::size_t count : {0, 1, 3, 1001}) {
        for (const std::size_t chunk : {std::size_t{1}, std::size_t{7}, SIZE_MAX}) {
          for (const double head_start : {0.0, 1e-6, 1e3})
            check_each_once(count, {.schedule = schedule, .chunk = chunk, .head_start = head_start});
        }
      }
    }
  }
}

TEST_CASE("what any thread of a loop throws reaches its caller") {
  const cpu::Threads threads(3);
  for (const std::size_t thrower : {0, 1, 2}) {
    const auto body = [&](std::size_t index) {
      if (index == thrower) throw std::range_error("from a thread");
    };
    check_refuses<std::range_error>([&] { cpu::parallel_for(3, {.head_start = 0}, body); },
                                    {"from a thread"});
  }
  check_fails(run_polykern(core::words("bench matmul --size 99 -d openmp --set DEPTH=1000000000")), 2,
              {"DEPTH", "at most"});
}

TEST_CASE("the host computes in the default floating-point mode, and leaves the caller's as it was") {
  constexpr float kTiny = 1e-40F;
  const auto tiny = Array<float>::copy_of(std::vector<float>(1 << 18, kTiny));
  const auto one = Array<float>::copy_of(std::vector<float>(1 << 18, 1));
  for (const char* id : {"openmp", "serial"}) {
    const Device device = Runtime({.threads = 7}).device(id);  // so many that some start in the caller's mode
    std::vector<Array<float>> sums;
    Scalar total;
    {
      const CarelessFloatMode mode;
      sums = {add(device, tiny, tiny), add(device, one, tiny)};
      total = reduce(device, Reduction::sum, AnyArray(tiny));
      CHECK(std::fegetround() == FE_UPWARD);
    }
    CHECK(std::ranges::count(sums[0].read(), 2 * kTiny) == 1 << 18);
    CHECK(std::ranges::count(sums[1].read(), 1.0F) == 1 << 18);
    CHECK(std::get<double>(total) == double{kTiny} * (1 << 18));
  }
}

TEST_CASE("threads that cannot start are an error on openmp, and elsewhere are done without") {
  const TemporaryFolder folder;
  const Environment huge_stacks{{"OMP_STACKSIZE", "900000000G"}, {"OMP_NUM_THREADS", "2"}};
  check_fails(run_polykern(core::words("fractal --size 64 -d openmp -o a.npy"), folder.path(), huge_stacks),
              3, {"openmp cannot start 2 threads", "OMP_STACKSIZE=900000000G"});
  CHECK(run_polykern(core::words("fractal --size 64 -d serial --verify -o a.npy"), folder.path(), huge_stacks)
            .status == 0);
#ifdef POLYKERN_SANITIZED
  skip("AddressSanitizer cannot start under ulimit -v");
#else
  if (skip_on_windows("POSIX shell")) return;
  check_fails(
      run_program(
          {"sh", "-c", "ulimit -v 500000; exec \"$0\" fractal --size 64 -d openmp --threads 4000 -o a.npy",
           kPolykern},
          folder.path()),
      3, {"openmp cannot start 4000 threads"});
#endif
}

TEST_CASE("a stack size is read as OpenMP reads it") {
  CHECK(cpu::stack_bytes_from("512") == 512 << 10);
  CHECK(cpu::stack_bytes_from(" 10 m ") == 10 << 20);
  CHECK(cpu::stack_bytes_from("70000B") == 70000);
  for (const char* ignored : {"", "big", "1X", "-1", "99999999999999G"})
    CHECK(cpu::stack_bytes_from(ignored) == 0);
}

#ifndef _WIN32
TEST_CASE("after a fork openmp is refused, and the host's other loops go on alone") {
  const Runtime runtime({.threads = 2});
  const Array<float> x({1 << 18});
  add(runtime.device("openmp"), x, x);
  const pid_t child = fork();
  if (child == 0) {
    alarm(300);
    const cpu::Threads threads(2);
    std::atomic<int> visits{0};
    cpu::parallel_for(10, {}, [&](std::size_t) { ++visits; });
    add(runtime.device("serial"), x, x);
    try {
      add(runtime.device("openmp"), x, x);
    } catch (const DeviceError& error) {
      if (visits == 10 && core::contains(error.what(), "cannot be used after a fork")) _exit(0);
    }
    _exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
#endif

// The mean time of many loops, each of which is `work` for one thread and `together` for a team.
double seconds_for_loops(double work, double together) {
  cpu::Contention contention;
  double now = 0;
  for (int loop = 0; loop < 10000; ++loop) {
    if (contention.head_start(now) >= work) {
      now += work;
    } else {
      now += together;
      contention.record(now, together, work);
    }
  }
  return now / 10000;
}

TEST_CASE("loops are never much slower than one thread, and keep their threads where those pay") {
  for (const double work : {50e-6, 1e-3}) {
    for (const double stall : {50e-6, 3e-3, 20e-3})
      CHECK(seconds_for_loops(work, work + stall) < 1.15 * work);
    CHECK(seconds_for_loops(work, work / 8) == doctest::Approx(work / 8).scale(0));
  }
  cpu::Contention contention;
  contention.record(1, 0.01, 0.16);
  contention.record(2, 0.02, 0.001);  // a hiccup, which what was saved covers
  CHECK(contention.head_start(2) == 0);
}

}  // namespace
}  // namespace polykern::test
