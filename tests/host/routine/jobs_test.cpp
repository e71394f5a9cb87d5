#include <algorithm>
#include <atomic>
#include <polykern/polykern.hpp>

#include "runtime/core/text.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fake_machine.hpp"

namespace polykern::test {
namespace {

constexpr std::size_t kElements = 1 << 18;

Array<float> filled(float value, Shape shape = {kElements}) {
  Array<float> array(std::move(shape));
  std::ranges::fill(array.write(), value);
  return array;
}

Team two_hosts() { return Team({Runtime().device("openmp"), Runtime().device("openmp")}); }

TEST_CASE("a living view keeps conflicting work away on every device and team") {
  std::vector<Team> teams{two_hosts(),
                          Runtime({.memory_limit = 1 << 20}).device(kernel_devices().front().info().id)};
  for (const Device& device : devices()) teams.emplace_back(device);
  for (const Team& team : teams) {
    INFO(team.id());
    const Array<float> x = filled(1, {512, 512});
    const Array<float> y = filled(2, {512, 512});
    const LifeBoard start(64, 4096);
    const LifeBoard end(64, 4096);
    {
      const auto seen = y.read();
      const auto cells = end.words().read();
      check_refuses<InputError>([&] { add_into(team, y, x, x); }, {"view from read()"});
      check_refuses<InputError>([&] { matmul_into(team, y, x, x); }, {"view from read()"});
      check_refuses<InputError>([&] { life_into(team, end, start, 1); }, {"view from read()"});
      CHECK(std::ranges::count(seen, 2.0F) == kElements);
      add_into(team, x, y, y);
      CHECK(x.read()[0] == 4);
    }
    const auto changing = x.write();
    check_refuses<InputError>([&] { add_into(team, y, x, x); }, {"view from write()"});
  }
}

TEST_CASE("a build that several pieces wait for is reported once") {
  const Device device = Runtime({.memory_limit = 1 << 20}).device(kernel_devices().front().info().id);
  Report report;
  add_into(device, filled(0), filled(1), filled(2), {.report = &report});
  CHECK(report.pieces > 1);
  CHECK(report.build_seconds > 0);
  CHECK(report.build_seconds <= device.activity().build_seconds);
}

template <class Thrown>
void check_passes_through(const Team& team, const Thrown& thrown) {
  const Array<float> y = filled(0);
  int calls = 0;
  const auto progress = [&](double) {
    if (++calls == 1) throw thrown;
  };
  CHECK_THROWS_AS(saxpy_into(team, y, 1, filled(1), y, {.progress = progress}), Thrown);
  CHECK(calls == 1);
  CHECK(std::ranges::max(y.read()) == 1);
}

TEST_CASE("what a progress callback throws ends the call, and no piece is applied twice") {
  const Team streaming = Runtime({.memory_limit = 1 << 20}).device(kernel_devices().front().info().id);
  for (const Team& team : {two_hosts(), streaming}) {
    check_passes_through(team, DeviceError("the caller's own"));
    check_passes_through(team, OutOfMemoryError("the caller's own"));
    check_passes_through(team, 7);
  }

  const TemporaryFolder folder;
  const Device device = kernel_devices().front();
  const SharedKernel kernel(
      Team({device, Runtime().device(device.info().id)}),
      folder.write("k.cl", "kernel void k(global float* y) { y[get_global_id(0)] += 1; }"), "k");
  const Array<float> y = filled(0, {64});
  const std::vector<Argument> arguments{inout(y)};
  bool has_thrown = false;
  const auto progress = [&](double) {
    if (!std::exchange(has_thrown, true)) throw DeviceError("the caller's own");
  };
  check_refuses<DeviceError>(
      [&] { kernel.launch({.global = 64, .local = 1}, arguments, {0}, {.progress = progress}); },
      {"the caller's own"});
  CHECK(std::ranges::max(y.read()) == 0);
}

// Adds 1 to each of 100 units in place. Memory is refused to a piece of more than 10, before or after its
// work.
Report increment(const Array<float>& y, bool refused_after_work) {
  const Job job{.type = DType::f32, .units = 100, .operands = {{y, Access::inout, 1}}};
  Report report;
  Routine({.name = "increment"})
      .run(kernel_devices().front(), job, {.report = &report}, [&](Call& call, const Piece& piece) {
        if (piece.size() <= 10 || refused_after_work) {
          call.on_host([&] {
            for (float& value : piece[0].as<float>().write()) ++value;
          });
        }
        if (piece.size() > 10) throw OutOfMemoryError("the driver says no");
      });
  return report;
}

TEST_CASE("a job that is refused memory goes on in smaller pieces, unless its input is already changed") {
  const Array<float> y = filled(0, {100});
  const Report report = increment(y, false);
  CHECK(std::ranges::count(y.read(), 1.0F) == 100);
  CHECK(report.pieces >= 10);
  check_mentions(report.notes.back(), {"smaller pieces", "the driver says no"});
  check_refuses<OutOfMemoryError>([&] { increment(y, true); }, {"the driver says no"});
  CHECK(std::ranges::count(y.read(), 2.0F) == 100);
}

TEST_CASE("work streams through a driver that has less memory than it says") {
  if (skip_on_windows("fake drivers")) return;
  FakeMachine machine("scarce-memory=1500000");
  save(machine.folder / "x.npy", filled(1, {4 * kElements}));
  save(machine.folder / "tall.npy", filled(1, {16384, 64}));
  save(machine.folder / "square.npy", filled(1, {64, 64}));
  for (const char* line : {"add x.npy x.npy", "add x.npy x.npy --memory-limit 8M",
                           "matmul tall.npy square.npy", "sort x.npy --indices order.npy"}) {
    const JsonValue json = machine.json(core::words(line + std::string(" -d opencl:0 --verify -o out.npy")));
    CHECK(json_text(json["verified"]) == "true");
    CHECK(json["pieces"].number() > 2);
    check_mentions(json_text(json["notes"]), {"opencl:0 refused memory"});
  }
  CHECK(machine.json(core::words("sort x.npy -d opencl:0 -o out.npy"))["pieces"].number() > 2);  // in place
  machine.variables["POLYKERN_FAULT"] = "scarce-memory=1000";
  check_fails(machine.run(core::words("add x.npy x.npy -d opencl:0 -o out.npy")), 3, {"out of memory"});
}

}  // namespace
}  // namespace polykern::test
