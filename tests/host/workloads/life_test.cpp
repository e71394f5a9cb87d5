#include <polykern/polykern.hpp>

#include "host/workloads/life/workload.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {
namespace {

void check_board(const Team& team, const LifeOptions& options, std::size_t width, std::size_t height,
                 std::uint64_t generations) {
  INFO(width, "x", height, ", ", generations, " generations of ", options.rule.text());
  const LifeBoard start = LifeBoard::random(width, height, 5);
  const LifeBoard end(width, height);
  const std::uint64_t population = life_into(team, end, start, generations, options);
  const Verdict verdict = workloads::life::verify(end, population, start, generations, options);
  CHECK_MESSAGE(verdict.right, verdict.detail);
  CHECK(life_into(team, start, start, generations, options) == population);
  CHECK(std::ranges::equal(start.words().read(), end.words().read()));
}

void check_awkward_boards(const Device& device, const CallOptions& call) {
  // The second rule fills the void beyond dead edges if it can, and tells every count from its neighbours.
  for (const LifeOptions& options : {LifeOptions{{}, LifeEdges::torus, call},
                                     LifeOptions{LifeRule::parse("B0357/S1468"), LifeEdges::dead, call}}) {
    check_board(device, options, 1, 1, 1);
    check_board(device, options, 33, 5, 3);
    check_board(device, options, 7, 2, 0);
    if (skip_on_simulator()) continue;
    check_board(device, options, 5, 70, 33);
    check_board(device, options, 1001, 523, 65);
    check_board(device, options, 4700, 9, 32);
  }
  check_board(device, {.call = call}, 64, 40, small_only() ? 2 : 70);
}

TEST_CASE("life is right on awkward boards") { on_every_variant("life", {"u32"}, check_awkward_boards); }

TEST_CASE("life is right with every instruction set") {
  on_every_instruction_set([] { check_awkward_boards(guarded_runtime().device("openmp"), {}); });
}

TEST_CASE("life gives the known populations") {
  if (skip_on_simulator()) return;
  const TemporaryFolder folder;
  for (const Device& device : devices()) {
    INFO(device.info().id);
    const auto after = [&](const LifeBoard& board, std::uint64_t count) {
      return life_into(device, board, board, count);
    };
    CHECK(after(LifeBoard::random(256, 256, 1985), 1024) == 3281);
    const LifeBoard diehard = load_life(folder.write("diehard", "6bo$2o$bo3b3o!"), 64, 64).board;
    CHECK(after(diehard, 129) != 0);
    CHECK(after(diehard, 1) == 0);
    if (device.info().backend == Backend::serial) continue;  // the rest would take it minutes
    CHECK(after(LifeBoard::random(1024, 1024, 1985), 1024) == 45224);
    CHECK(after(load_life(folder.write("r", "b2o$2o$bo!")).board, 1103) == 116);
  }
}

TEST_CASE("verifying life finds a wrong cell and a wrong population") {
  const LifeBoard start = LifeBoard::random(40, 40, 1);
  const LifeBoard end(40, 40);
  const std::uint64_t population = life_into(guarded_runtime().device("serial"), end, start, 9);
  CHECK_FALSE(workloads::life::verify(end, population + 1, start, 9, {}).right);
  end.words().write()[6] ^= 4;
  check_mentions(workloads::life::verify(end, population, start, 9, {}).detail, {"row 3, column 2"});
}

TEST_CASE("verifying a strip finds a wrong cell on either seam, and none beyond them") {
  if (skip_on_simulator()) return;
  constexpr std::uint64_t kGenerations = 3;
  // The second board is so large that only windows are checked, at column 0 and three fifths across.
  for (const std::size_t width : {320, 160000}) {
    const io::LifeRows own{300, 200};
    const io::LifeStrip start = io::random_life_strip(width, 700, 1, [&](const io::LifeOutline& whole) {
      return workloads::life::rows_to_verify_from(own, whole.height, kGenerations);
    });
    CHECK(start.rows.count < 350);
    const io::LifeStrip end{start.whole, start.rows, {width, start.rows.count}};
    life_into(guarded_runtime().device("openmp"), end.board, start.board, kGenerations);
    const auto with_wrong_cell = [&](std::size_t row, std::size_t column) {
      const auto flip = [&] {
        end.board.words().write()[((row - end.rows.first) * width + column) / 32] ^= 1;
      };
      flip();
      const Verdict verdict = workloads::life::verify_strip(end, own, start, kGenerations, {});
      flip();
      return verdict;
    };
    check_mentions(with_wrong_cell(300, 0).detail, {"row 300, column 0"});
    check_mentions(with_wrong_cell(499, width / 5 * 3).detail, {"row 499"});
    CHECK(with_wrong_cell(299, 0).right);
    CHECK(with_wrong_cell(500, width / 5 * 3).right);
  }
}

TEST_CASE("a board stays on its device") {
  const Device device = kernel_devices().front();
  const LifeBoard board = LifeBoard::random(64, 64, 1);
  const Activity before = device.activity();
  life_into(device, board, board, small_only() ? 4 : 500);
  CHECK(device.activity().uploads - before.uploads == 1);
  CHECK(device.activity().downloads - before.downloads == 1);  // the counts
}

TEST_CASE("a team shares a board in strips") {
  if (skip_on_simulator()) return;
  const Team team({guarded_runtime().device("opencl:0"), guarded_runtime().device("openmp")});
  for (const LifeEdges edges : {LifeEdges::torus, LifeEdges::dead}) {
    Report report;
    check_board(team, {.edges = edges, .call = {.report = &report}}, 333, 517, 101);
    CHECK(report.shares.at(0).fraction > 0);
    CHECK(report.shares.at(0).fraction + report.shares.at(1).fraction == doctest::Approx(1));
  }
}

TEST_CASE("a team's strips are right when a round takes several passes") {
  if (skip_on_simulator()) return;
  const Team team = guarded_runtime().team("opencl:0+openmp");
  check_board(team, {.call = {.parameters = {{"DEPTH", 8}}}}, 333, 1100, 70);
  check_board(team, {.edges = LifeEdges::dead, .call = {.variant = "plain"}}, 70, 300, 40);
}

TEST_CASE("a team takes a board that none of its devices could hold") {
  if (skip_on_simulator()) return;
  const auto small = [] { return Runtime({.memory_limit = 200 << 10}).device("opencl:0"); };
  for (const auto& [width, height] : {std::pair(2048, 512), {16384, 64}, {16384, 256}})
    check_board(Team({small(), small()}), {}, width, height, 40);
}

TEST_CASE("a team advances a board in place, whatever the number of rounds") {
  if (skip_on_simulator()) return;
  for (const std::uint64_t generations : {1, 17, 40}) {
    const LifeBoard board = LifeBoard::random(70, 300, 1);
    const LifeBoard expected(70, 300);
    life_into(guarded_runtime().device("serial"), expected, board, generations);
    life_into(guarded_runtime().team("opencl:0+openmp"), board, board, generations);
    CHECK(std::ranges::equal(board.words().read(), expected.words().read()));
  }
}

TEST_CASE("a device too small for a board refuses it, and leaves its strip to a team") {
  if (skip_on_simulator()) return;
  const Runtime runtime({.memory_limit = 16 << 10});
  const LifeBoard board(2048, 512);
  check_refuses<OutOfMemoryError>([&] { life_into(runtime.device("opencl:0"), board, board, 1); },
                                  {"256 KiB", "16 KiB"});
  Report report;
  check_board(runtime.team("opencl:0+openmp"), {.call = {.report = &report}}, 2048, 512, 40);
  check_mentions(report.notes.at(0), {"opencl:0 is left out", "256 KiB", "16 KiB"});
  CHECK(report.shares.at(0).device == "openmp");
  CHECK(report.shares.at(0).fraction == doctest::Approx(1));
}

TEST_CASE("life refuses what has no meaning") {
  check_refuses<InputError>([] { LifeBoard(0, 3); }, {"0x3"});
  check_refuses<InputError>([] { life_into(guarded_runtime().device("serial"), {3, 4}, {4, 3}, 1); },
                            {"3x4", "4x3"});
}

}  // namespace
}  // namespace polykern::test
