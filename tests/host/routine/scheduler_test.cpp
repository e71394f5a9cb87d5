#include "host/routine/scheduler.hpp"

#include <algorithm>
#include <atomic>
#include <latch>
#include <numeric>
#include <polykern/error.hpp>
#include <thread>

#include "tests/support/errors.hpp"

namespace polykern::test {
namespace {

using routines::Division;

// Counts how often each unit was completed.
class Tally {
 public:
  explicit Tally(std::size_t units) : counts_(units) {}

  double complete(std::size_t begin, std::size_t end) {
    for (std::size_t unit = begin; unit < end; ++unit) ++counts_[unit];
    return 0;
  }
  bool each_once() const {
    return std::ranges::all_of(counts_, [](const std::atomic<int>& count) { return count == 1; });
  }

 private:
  std::vector<std::atomic<int>> counts_;
};

}  // namespace

TEST_CASE("every unit is done once, in pieces that keep to the grain and each member's room") {
  for (const std::size_t units : {0, 1, 7, 1000, 100003}) {
    const Division division{units, 8, {{1, 64, 3}, {5, units, 1}, {2, 800, 2}}};
    Tally tally(units);
    std::atomic<bool> kept_the_rules{true};
    const routines::Sharing sharing =
        routines::share(division, [&](std::size_t member, std::size_t begin, std::size_t end) {
          if (begin % 8 != 0 || end - begin > division.members[member].most_units || end <= begin)
            kept_the_rules = false;
          return tally.complete(begin, end);
        });
    CHECK(tally.each_once());
    CHECK(kept_the_rules.load());
    CHECK(std::accumulate(sharing.units_done.begin(), sharing.units_done.end(), std::size_t{0}) == units);
  }
}

TEST_CASE("a member too slow to finish one piece in time sits out") {
  const routines::Sharing sharing = routines::share(
      {10, 1, {{1000, 10}, {1, 10}}}, [](std::size_t, std::size_t, std::size_t) { return 0.0; });
  CHECK(sharing.units_done == std::vector<std::size_t>{10, 0});
}

TEST_CASE("a member with free slots leaves an equal member its half of a few pieces") {
  for (int turn = 0; turn < 50; ++turn) {
    std::latch all_taken(4);
    const routines::Sharing sharing = routines::share({4, 1, {{1, 1, 3}, {1, 1, 3}}}, [&](auto...) {
      all_taken.arrive_and_wait();
      return 0.0;
    });
    REQUIRE(sharing.units_done == std::vector<std::size_t>{2, 2});
  }
}

TEST_CASE("the others redo the piece of a member that fails") {
  Tally tally(5000);
  std::latch has_failed(1);
  std::atomic<int> pieces_of_second{0};
  const routines::Sharing sharing = routines::share(
      {5000, 1, {{1, 50}, {1, 50}}}, [&](std::size_t member, std::size_t begin, std::size_t end) {
        if (member == 0) has_failed.wait();
        if (member == 1 && ++pieces_of_second == 3) {
          has_failed.count_down();
          throw DeviceError("it fell off the bus");
        }
        return tally.complete(begin, end);
      });
  CHECK(tally.each_once());
  CHECK(sharing.failures == std::vector<std::string>{"", "it fell off the bus"});
  CHECK(sharing.units_done[1] == 100);
}

TEST_CASE("a member that runs out of memory takes smaller pieces, then fewer at once, and only then fails") {
  const Division division{1001, 4, {{1, 1001, 3}}, true};
  Tally tally(division.units);
  std::atomic<int> refusals_of_smallest{2};
  const routines::Sharing sharing =
      routines::share(division, [&](std::size_t, std::size_t begin, std::size_t end) {
        if (end - begin > 4 || --refusals_of_smallest >= 0) throw OutOfMemoryError("too much");
        return tally.complete(begin, end);
      });
  CHECK(tally.each_once());
  CHECK(sharing.refusals == std::vector<std::string>{"too much"});
  check_refuses<OutOfMemoryError>(
      [&] {
        routines::share(division, [](auto...) -> double { throw OutOfMemoryError("any is too much"); });
      },
      {"any"});
}

TEST_CASE("the last member's failure, or a stop, ends the job") {
  const Division division{100, 1, {{1, 10, 2}, {1, 10}}};
  check_refuses<DeviceError>(
      [&] { routines::share(division, [](auto...) -> double { throw DeviceError("lost"); }); }, {"lost"});
  check_refuses<Cancelled>(
      [&] { routines::share(division, [](auto...) -> double { throw Cancelled("stopped"); }); }, {"stopped"});
}

}  // namespace polykern::test
