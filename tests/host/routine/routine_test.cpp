#include <atomic>
#include <numeric>
#include <polykern/polykern.hpp>

#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {
namespace {

constexpr std::size_t kRows = 1000;
constexpr std::size_t kRow = 64;

// Sums each column over the rows from `up` above to `down` below, of those that it was given.
constexpr std::string_view kWindow = R"(
  #include "scale.h"
  kernel void window(global T* to, global const T* from, int before, int rows, int up, int down) {
    const int x = get_global_id(0), y = get_global_id(1) + before, width = get_global_size(0);
    T sum = 0;
    for (int row = max(y - up, 0); row <= min(y + down, rows - 1); ++row) sum += from[row * width + x];
    to[get_global_id(1) * width + x] = SCALED(sum);
  })";

Array<int> counting(std::size_t rows = kRows) {
  Array<int> array({rows, kRow});
  const auto values = array.write();
  std::iota(values.begin(), values.end(), 0);
  return array;
}

struct Window {
  Window() {
    files.write("window.cl", kWindow);
    files.write("scale.h", "#define SCALED(x) (SCALE * (x))\n");
    files.write("broken.cl", "kernel void window(global int* to) { to[0] = undeclared; }");
  }

  // Checks the result against the definition. `first` is called before each piece.
  Report check(const Team& team, Halo halo, std::size_t rows = kRows, const Routine::Body& first = {}) const {
    const Array<int> from = counting(rows);
    const Array<int> to({rows, kRow});
    Report report;
    routine.run(team, {.type = DType::i32, .units = rows, .operands = {out(to, kRow), in(from, kRow, halo)}},
                {.report = &report}, [&](Call& call, const Piece& piece) {
                  if (first) first(call, piece);
                  const std::size_t given = piece.size() + piece.halo(1).size();
                  if (piece[1].size() != given * kRow) throw std::logic_error("the halo has the wrong size");
                  call.launch(call.kernel("window", "window"), {{kRow, piece.size()}}, out(piece[0]),
                              in(piece[1]), int(piece.halo(1).before), int(given), int(halo.before),
                              int(halo.after));
                });
    const int count = static_cast<int>(rows);
    std::vector<int> expected(to.size());
    for (int y = 0; y < count; ++y) {
      for (int row = y - int(halo.before); row <= y + int(halo.after); ++row) {
        if (!halo.wraps && (row < 0 || row >= count)) continue;
        for (int x = 0; x < int(kRow); ++x)
          expected[y * kRow + x] += 3 * ((row % count + count) % count * int(kRow) + x);
      }
    }
    CHECK(std::ranges::equal(to.read(), expected));
    return report;
  }

  TemporaryFolder files;
  Routine routine{
      {.name = "windows", .files = folder(files.path()), .variants = {{"only", {{"SCALE", 3, {1, 3}}}}}}};
};

Device fresh_device(const RuntimeOptions& options = {}) {
  return Runtime(options).device(kernel_devices().front().info().id);
}
Device small_device() { return fresh_device({.memory_limit = 64 << 10, .zero_copy = false}); }
Team two_devices() { return Team({fresh_device(), fresh_device()}); }
void do_nothing(Call&, const Piece&) {}

TEST_CASE("a prologue goes before the kernel's file, and is generated once for each key") {
  const TemporaryFolder files;
  files.write("put.cl", "kernel void put(global int* to) { *to = value(); }");
  const Routine routine({.name = "put", .files = folder(files.path())});
  const Device device = fresh_device();
  int generated = 0;
  for (const std::string value : {"3", "4", "3"}) {
    const Array<int> result({1});
    const Prologue prologue{value, [&] { return ++generated, "int value() {\n  return " + value + ";\n}"; }};
    routine.run(device, {}, {}, [&](Call& call, const Piece&) {
      call.launch(call.kernel("put", "put", {}, prologue), {1}, out(result));
    });
    CHECK(result.read()[0] == std::stoi(value));
  }
  CHECK(generated == 2);
}

TEST_CASE("halos are clipped or wrapped, in one piece, streamed and on a team") {
  const Window window;
  for (const Halo::Edges edges : {Halo::Edges::clip, Halo::Edges::wrap}) {
    for (const Device& device : program_devices()) {
      CHECK(window.check(device, {2, edges}).pieces == 1);
      window.check(device, {7, 11, edges}, 3);  // deeper than the array
    }
    CHECK(window.check(small_device(), {1, 3, edges}).pieces > 8);
    CHECK(window.check(two_devices(), {4, 0, edges}).pieces > 1);
    window.check(two_devices(), {7, 11, edges}, 5);
  }
}

TEST_CASE("halos count against a memory limit") {
  const Window window;
  CHECK(window.check(small_device(), 30).notes.empty());  // so no allocation was refused
  check_refuses<OutOfMemoryError>([&] { window.check(small_device(), 200); },
                                  {"windows", "even for one piece"});
}

TEST_CASE("a piece that is redone gets its halo again") {
  std::atomic<bool> failed = false;
  const Report report =
      Window().check(two_devices(), {2, Halo::Edges::wrap}, kRows, [&](Call&, const Piece& piece) {
        if (piece.begin == 0 && !failed.exchange(true)) throw DeviceError("unplugged");
      });
  check_mentions(report.notes.at(0), {"redid", "unplugged"});
}

TEST_CASE("operands that do not divide, or that alias across pieces, are refused") {
  const Routine routine({.name = "mine"});
  const Array<int> a = counting();
  const auto refuses = [&](std::size_t units, std::vector<Operand> operands, std::string_view cause) {
    check_refuses<InputError>(
        [&] { routine.run(fresh_device(), {.units = units, .operands = operands}, {}, do_nothing); },
        {"mine: ", cause});
  };
  refuses(999, {in(a, kRow)}, "operand 0 has 64000 elements, which do not divide into 999 units of 64");
  refuses(1016, {in(a, 63)}, "do not divide");
  refuses(kRows, {out(a)}, "operand 0 is written");
  refuses(kRows, {out(a, kRow), in(a, kRow, 1)}, "shares memory with operand 1");
  refuses(kRows, {out(a, kRow), in(a)}, "shares memory with operand 1");
  refuses(kRows, {{a, Access::inout, kRow, 1}}, "has a halo");
  routine.run(fresh_device(), {.units = 1016, .operands = {in(a, 63)}, .ragged = true}, {}, do_nothing);
  CHECK(std::ranges::equal(a.read(), counting().read()));
}

TEST_CASE("unknown names and wrong arguments are refused with the routine's name") {
  const Window window;
  const auto refuses = [&](const CallOptions& options, const std::function<void(Call&)>& use,
                           std::string_view cause) {
    check_refuses<InputError>(
        [&] {
          window.routine.run(kernel_devices().front(), {.type = DType::i32}, options,
                             [&](Call& call, const Piece&) { use(call); });
        },
        {"windows", cause});
  };
  refuses({}, [](Call& call) { call.parameter("TILE"); }, "no parameter TILE");
  refuses({.parameters = {{"TILE", 1}}}, {}, "no parameter TILE");
  refuses({.variant = "tiled"}, {}, "it has only");
  refuses({}, [](Call& call) { call.kernel("widow", "window"); }, "no file widow.cl");
  refuses({}, [](Call& call) { call.kernel("window", "widow"); }, "no kernel named \"widow\"");
  refuses(
      {},
      [](Call& call) {
        call.launch(call.kernel("window", "window"), {1}, out(Array<float>({1})), in(counting()), 0, 1, 0, 0);
      },
      "f32");
}

TEST_CASE("a variant without a name, or for an unknown back end, is refused") {
  check_refuses<InputError>([] { Routine({.name = "mine", .variants = {{""}}}).name(); },
                            {"mine: ", "needs a name"});
  check_refuses<InputError>([] { Routine({.name = "mine", .variants = {{"plain", {}, {"OpenCL"}}}}).name(); },
                            {"mine: ", "\"OpenCL\""});
}

TEST_CASE("a launch cannot write an input of its job") {
  const Window window;
  for (const Team& team : {Team(fresh_device()), Team(small_device()), two_devices()}) {
    const Array<int> from = counting();
    const Job job{.type = DType::i32, .units = kRows, .operands = {out(counting(), kRow), in(from, kRow)}};
    const auto swapped = [](Call& call, const Piece& piece) {
      call.launch(call.kernel("window", "window"), {{kRow, 1}}, out(piece[1]), in(piece[0]), 0, 1, 0, 0);
    };
    check_refuses<InputError>([&] { window.routine.run(team, job, {}, swapped); },
                              {"windows: operand 1 is an input"});
    CHECK(std::ranges::equal(from.read(), counting().read()));
  }
}

TEST_CASE("a variant falls back from a device's limit, but a build error is hidden only on request") {
  const Window window;
  RoutineOptions options{
      .name = "mine", .files = folder(window.files.path()), .variants = {{"first"}, {"second"}}};
  const auto run = [&](const Team& team, const std::function<void(Call&)>& first) {
    Report report;
    Routine(options).run(team, {.units = 100}, {.report = &report}, [&](Call& call, const Piece&) {
      if (call.variant() == "first") first(call);
    });
    return report;
  };
  const auto build = [](Call& call) { call.kernel("broken", "window"); };
  check_mentions(run(fresh_device(), [](Call& call) { call.require_group(1 << 30); }).notes.at(0),
                 {"fell back from the variant first to second", "work-group"});
  check_refuses<BuildError>([&] { run(fresh_device(), build); },
                            {"mine: variant first: ", "broken.cl", "undeclared"});
  std::atomic<bool> built = false;  // so only one member meets the error, and the other could hide it
  check_refuses<BuildError>(
      [&] {
        run(two_devices(), [&](Call& call) {
          if (!built.exchange(true)) build(call);
        });
      },
      {"mine: ", "undeclared"});
  options.tolerates_build_errors = true;
  CHECK(run(fresh_device(), build).variant == "second");
}

TEST_CASE("whatever a body throws names the routine, and leaves the inputs as they were") {
  const Routine routine({.name = "mine"});
  for (const Team& team : {Team(fresh_device()), Team(small_device()), two_devices()}) {
    const Array<int> from = counting();
    const Array<int> to({kRows, kRow});
    const auto run = [&](auto thrown) {
      routine.run(team, {.units = kRows, .operands = {out(to, kRow), in(from, kRow, 1)}}, {},
                  [&](Call&, const Piece& piece) {
                    if (piece.end == kRows) throw thrown;
                  });
    };
    check_refuses<Error>([&] { run(std::range_error("too far")); }, {"mine: too far"});
    check_refuses<Error>([&] { run(7); }, {"mine: "});
    check_refuses<InputError>([&] { run(InputError("bad")); }, {"mine: bad"});
    check_refuses<DeviceError>([&] { run(DeviceError("lost")); }, {"mine: lost"});
    check_refuses<OutOfMemoryError>([&] { run(std::bad_alloc()); }, {"mine: "});
    try {
      run(std::range_error("too far"));
    } catch (const Error& error) {
      CHECK_THROWS_AS(std::rethrow_if_nested(error), std::range_error);
    }
    CHECK(std::ranges::equal(from.read(), counting().read()));
  }
}

TEST_CASE("a piece that fails leaves its part of an inout operand as it was") {
  const Array<int> values = counting();
  const auto spoil = [](Call&, const Piece& piece) {
    std::ranges::fill(piece[0].as<int>().write(), -1);
    throw std::runtime_error("midway");
  };
  check_refuses<Error>(
      [&] {
        Routine({.name = "mine"})
            .run(two_devices(), {.units = kRows, .operands = {inout(values, kRow)}}, {}, spoil);
      },
      {"midway"});
  CHECK(std::ranges::equal(values.read(), counting().read()));
}

TEST_CASE("a member without a variant is left out, and host code runs where it is declared") {
  const Runtime runtime;
  const Team hosts = runtime.team("openmp+serial");
  Window window;
  CHECK(window.check(hosts, 1).source == "mapped");
  window.routine = Routine({.name = "windows",
                            .files = folder(window.files.path()),
                            .variants = {{"only", {{"SCALE", 3}}, {"opencl", "cuda"}}}});
  check_mentions(window.check(Team({runtime.device("openmp"), fresh_device()}), 1).notes.at(0),
                 {"openmp is left out", "no variant"});
  check_refuses<UnsupportedError>([&] { window.check(hosts, 1); },
                                  {"windows has no variant", "openmp+serial"});
  check_refuses<UnsupportedError>([&] { window.check(runtime.device("serial"), 1); },
                                  {"windows has no variant", "serial"});

  const Routine routine(
      {.name = "mine", .variants = {{"plain"}, {.name = "loop", .backends = {"openmp", "serial"}}}});
  const Array<int> ones({kRows});
  Report report;
  routine.run(hosts, {.units = kRows, .operands = {out(ones, 1)}}, {.report = &report},
              [](Call& call, const Piece& piece) {
                call.on_host([&] { std::ranges::fill(overwrite<int>(piece[0]), 1); });
              });
  CHECK(report.variant == "loop");
  CHECK(std::ranges::count(ones.read(), 1) == kRows);
}

TEST_CASE("routines of one name share no programs, and copies of one do") {
  const Device device = fresh_device({.cache_folder = ""});
  for (const int value : {1, 2}) {
    const TemporaryFolder files;
    files.write("k.cl", "kernel void k(global int* T) { *T = " + std::to_string(value) + "; }");
    const Routine routine({.name = "mine", .files = folder(files.path())});
    const Array<int> result({1});
    for (const Routine& copy : {routine, routine}) {
      copy.run(device, {.operands = {out(result)}}, {}, [](Call& call, const Piece& piece) {
        call.launch(call.kernel("k", "k"), {1}, out(piece[0]));
      });
    }
    CHECK(result.read()[0] == value);
    CHECK(device.activity().compilations == std::uint64_t(value));
  }
}

TEST_CASE("each of many calls gets its own parameters, macros, type, values and arrays") {
  const TemporaryFolder files;
  files.write(
      "k.cl",
      "kernel void k(global T* to, int value) { *to = 1000 * sizeof(T) + 100 * TILE + 10 * EXTRA + value; }");
  const Routine routine(
      {.name = "mine", .files = folder(files.path()), .variants = {{"tiled", {{"TILE", 1, {1, 2}}}}}});
  const Device device = fresh_device();
  const auto run = [&](const AnyArray& result, std::int64_t tile, int extra, int value) {
    routine.run(device, {.type = result.dtype(), .operands = {out(result)}}, {.parameters = {{"TILE", tile}}},
                [&](Call& call, const Piece& piece) {
                  call.launch(call.kernel("k", "k", {{"EXTRA", std::to_string(extra)}}), {1}, out(piece[0]),
                              value);
                });
    return result.converted(DType::i32).as<int>().read()[0];
  };
  const Array<int> kept({1});
  for (int round = 0; round < 2; ++round) {
    CHECK(run(kept, 1, 3, 5) == 4135);
    CHECK(run(kept, 1, 3, 6) == 4136);
    // Each of these arrays may get the handle of the one before it.
    for (int again = 0; again < 3; ++again) CHECK(run(Array<int>({1}), 1, 3, 6) == 4136);
    CHECK(run(kept, 2, 3, 6) == 4236);
    CHECK(run(kept, 1, 4, 6) == 4146);
    CHECK(run(Array<std::int64_t>({1}), 1, 3, 6) == 8136);
  }
  CHECK(core::state_of(device).programs_built == 4);
}

TEST_CASE("a routine follows each device's tuning as it changes, and keeps no device open") {
  const TemporaryFolder files;
  const auto tune_to = [&](const std::string& variant) {
    return files.write(
        "user.json",
        R"({"schema": 1, "entries": [{"routine": "mine", "when": ["i32"], "variant": ")" + variant + "\"}]}");
  };
  files.write("k.cl", "kernel void k(global int* to) {}");
  const Routine routine(
      {.name = "mine", .files = folder(files.path()), .variants = {{"plain"}, {"first"}, {"second"}}});
  const auto chosen = [&](const Device& device, DType type) {
    std::string variant;
    routine.run(device, {.operands = {in(AnyArray(type, {1}))}}, {}, [&](Call& call, const Piece&) {
      call.kernel("k", "k");
      variant = call.variant();
    });
    return variant;
  };
  std::weak_ptr<core::DeviceState> state;
  {
    const Device device = fresh_device({.tuning_file = tune_to("first")});
    state = core::Internals::state(device);
    CHECK(chosen(device, DType::i32) == "first");
    CHECK(chosen(device, DType::f32) == "plain");
    tune_to("second");
    core::state_of(device).context().tuning.reload();
    CHECK(chosen(device, DType::i32) == "second");
  }
  CHECK(state.expired());
  CHECK(chosen(fresh_device({.tuning_file = tune_to("first")}), DType::i32) == "first");
}

TEST_CASE("the user's tuning comes before a routine's tuned.json, and plain comes last") {
  const TemporaryFolder files;
  files.write(
      "tuned.json",
      R"({"schema": 1, "entries": [{"routine": "mine", "variant": "tiled", "parameters": {"TILE": 8}}]})");
  const auto tuning = files.write(
      "user.json",
      R"({"schema": 1, "entries": [{"routine": "mine", "when": ["i32"], "variant": "tiled", "parameters": {"TILE": 32}}]})");
  const Routine routine({.name = "mine",
                         .files = folder(files.path()),
                         .variants = {{"plain"}, {"tiled", {{"TILE", 16, {8, 16, 32}}}}}});
  const Device device = fresh_device({.tuning_file = tuning});
  const auto tiled = [](std::int64_t tile) { return Configuration{"tiled", {{"TILE", tile}}}; };
  const Configuration plain{"plain"};
  CHECK(routine.configurations(device, {}, {}) == std::vector{tiled(8), plain});
  CHECK(routine.configurations(device, traits_of({.operands = {in(counting())}}), {}) ==
        std::vector{tiled(32), plain});
  CHECK(routine.shipped_configurations(routine.variants(device.info(), {})) ==
        std::vector{plain, tiled(8), tiled(16)});
}

}  // namespace
}  // namespace polykern::test
