#include <polykern/polykern.hpp>

#include "runtime/opencl/build_log.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {
namespace {

// Every work-item function, from a helper too, and a barrier.
constexpr std::string_view kSource = R"(
  int where(void) { return get_global_id(1) + 1000 * get_group_id(1) + 100000 * (get_num_groups(1) + get_global_size(1) + get_global_offset(1)); }
  __kernel void mark(__global int* cells, int base) {
    __local int row[4];
    row[get_local_id(0)] = where();
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[get_global_id(1) * 4 + get_global_id(0)] += base + row[3 - get_local_id(0)];
  })";

void check_marks(const Array<int>& cells) {
  const auto values = cells.read();
  for (int row = 0; row < 50; ++row) CHECK(values[4 * row + 1] == 7 + 1001 * row + 100000 * 100);
}

}  // namespace

TEST_CASE("a shared kernel sees the whole range, and does each group once") {
  const TemporaryFolder folder;
  const Runtime second;
  for (const Device& device : program_devices()) {
    const SharedKernel kernel(Team({device, second.device(device.info().id)}),
                              folder.write("mark.cl", kSource), "mark");
    const Array<int> cells({50, 4});
    const std::vector<Argument> arguments{inout(cells), 7};
    const Range range{.global = {4, 50}, .local = {4, 1}};
    Report report;
    double done = 0;
    kernel.launch(range, arguments, {0},
                  {.progress = [&](double fraction) { done = fraction; }, .report = &report});
    check_marks(cells);
    CHECK(done == 1);
    CHECK(report.pieces > 1);
    check_refuses<InputError>([&] { kernel.launch(range, arguments, {}); }, {"argument 1", "divided"});
    check_refuses<InputError>([&] { kernel.launch({.global = {4, 30}, .local = {4, 1}}, arguments, {0}); },
                              {"200", "30"});
  }
}

TEST_CASE("a shared kernel that writes outside its parts is refused, and changes nothing") {
  const TemporaryFolder folder;
  const Runtime second;
  const auto file = folder.write("turn.cl", R"(
    __kernel void turn(__global int* cells) { cells[get_global_id(0) * 64 + get_global_id(1)] = 1; })");
  for (const Device& device : program_devices()) {
    const SharedKernel kernel(Team({device, second.device(device.info().id)}), file, "turn");
    const Array<int> cells({4, 64});
    const std::vector<Argument> arguments{inout(cells)};
    check_refuses<InputError>([&] { kernel.launch({.global = {4, 64}, .local = {4, 1}}, arguments, {0}); },
                              {"argument 1", "outside"});
    CHECK(std::ranges::count(cells.read(), 0) == 256);
  }
}

TEST_CASE("run shares a kernel between devices with --divide") {
  if (skip_on_windows("second device under Wine")) return;
  const TemporaryFolder folder;
  folder.write("mark.cl", kSource);
  std::vector<std::string> words{"run",     "mark.cl", "--global", "4,50",
                                 "--local", "4,1",     "--arg",    "out:o.npy:i32:50x4",
                                 "--arg",   "7",       "-d",       "opencl:0+opencl:1",
                                 "--json"};
  const Environment two_devices{{"POCL_DEVICES", "basic basic"}};
  check_fails(run_polykern(words, folder.path(), two_devices), 2, {"--divide"});
  words.insert(words.end(), {"--divide", "cells"});
  CHECK(run_polykern(words, folder.path(), two_devices).json()["shares"].list().size() == 2);
  check_marks(load<int>(folder / "o.npy"));
}

TEST_CASE("a log that counts the lines of the whole text gets the user's own back") {
  const std::string_view text = "#define A 1\n#line 1 \"a b.cl\"\none\n#line 7 \"h.h\"\nseven\neight\n";
  CHECK(opencl::with_original_lines("<kernel>:6:2: error\n<kernel>:3:1: note\n<kernel>:1:1", text, {}) ==
        "h.h:8:2: error\na b.cl:1:1: note\n<kernel>:1:1");
}

}  // namespace polykern::test
