#include <cmath>
#include <numbers>
#include <polykern/error.hpp>
#include <polykern/io.hpp>
#include <polykern/peer.hpp>

#include "host/services/bench/peers.hpp"
#include "host/workloads/sht/workload.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/installation.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

using Complex = std::complex<double>;
using std::numbers::pi;
using workloads::sht::Direction;

double distance(const AnyArray& first, const AnyArray& second) {
  const auto a = first.converted(DType::c128).as<Complex>().read();
  const auto b = second.converted(DType::c128).as<Complex>().read();
  REQUIRE(a.size() == b.size());
  double most = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double difference = std::abs(a[i] - b[i]);
    if (std::isnan(difference)) return INFINITY;
    most = std::max(most, difference);
  }
  return most;
}

void check_round_trip(const Team& team, const CallOptions& call, const ShtOptions& options) {
  const ShtPlan plan(team, options);
  INFO("T", options.truncation, " on ", plan.options().nlat, "x", plan.options().nlon, ", levels ",
       options.levels);
  const AnyArray coefficients = workloads::sht::random_coefficients(options);
  const GuardedOutput grid(options.precision, plan.grid_shape());
  const GuardedOutput back(coefficients.dtype(), plan.coefficient_shape());
  plan.synthesis_into(grid.array(), coefficients, call);
  plan.analysis_into(back.array(), grid.array(), call);
  for (const Verdict& verdict :
       {workloads::sht::verify(plan, Direction::synthesis, grid.array(), coefficients),
        workloads::sht::verify(plan, Direction::analysis, back.array(), grid.array()),
        workloads::sht::verify_return(plan.options(), back.array(), coefficients)})
    CHECK_MESSAGE(verdict.right, verdict.detail);
}

TEST_CASE("every variant of the transform follows the definition, on awkward grids") {
  for (const DType type : {DType::f64, DType::f32}) {
    on_every_variant("sht", {std::string(name_of(type))}, [&](const Device& device, const CallOptions& call) {
      check_round_trip(device, call,
                       {.truncation = 9, .nlat = 11, .nlon = 66, .levels = 2, .precision = type});
      if (skip_on_simulator()) return;
      check_round_trip(device, call,
                       {.truncation = 70, .nlat = 135, .nlon = 840, .levels = 3, .precision = type});
      if (type == DType::f32) return;
      check_round_trip(device, call, {.truncation = 0, .nlat = 1, .nlon = 1});
      check_round_trip(device, call, {.truncation = 21, .levels = 37});
      check_round_trip(device, call, {.truncation = 21, .table_bytes = 10'000});
    });
  }
}

TEST_CASE("the transform takes any nlon, with every instruction set") {
  on_every_instruction_set([] {
    for (std::size_t nlon = 1; nlon <= 50; ++nlon) {
      check_round_trip(guarded_runtime().device("openmp"), {},
                       {(nlon - 1) / 2, nlon, nlon, 1 + nlon % 19, nlon % 3 == 0 ? DType::f32 : DType::f64});
    }
  });
}

TEST_CASE("a CPU's Legendre stage gives the same with a table and without") {
  if (skip_on_simulator()) return;
  // At this truncation the polar rings join the recurrence late, or never. The levels make two groups.
  for (const DType type : {DType::f64, DType::f32}) {
    const ShtOptions kept{.truncation = 200, .nlat = 203, .nlon = 405, .levels = 11, .precision = type};
    ShtOptions without = kept;
    without.table_bytes = 0;
    const AnyArray coefficients = workloads::sht::random_coefficients(kept);
    const auto compare = [&](const Device& device) {
      const ShtPlan reads(device, kept), computes(device, without);
      const AnyArray grid = reads.synthesis(coefficients);
      const double tolerance = type == DType::f64 ? 1e-12 : 1e-5;
      CHECK(distance(computes.synthesis(coefficients), grid) < 200 * tolerance);
      CHECK(distance(computes.analysis(grid), reads.analysis(grid)) < tolerance);
    };
    compare(guarded_runtime().device("opencl:0"));
    on_every_instruction_set([&] { compare(guarded_runtime().device("openmp")); });
  }
}

TEST_CASE("harmonics of low degree have their closed forms") {
  for (const Device& device : devices()) {
    const ShtPlan plan(device, {.truncation = 2, .nlat = 3, .nlon = 6, .precision = DType::f32});
    CHECK(std::sin(plan.latitudes()[0]) == doctest::Approx(std::sqrt(0.6)).epsilon(1e-15));
    CHECK(plan.weights()[1] == doctest::Approx(8.0 / 9).epsilon(1e-15));
    const std::vector<Complex> a{{1, 9}, {2, 9}, {3, 9}, {4, 5}, {6, -7}, {-8, 0.5}};
    std::vector<double> expected;
    for (const double latitude : plan.latitudes()) {
      const double z = std::sin(latitude);
      for (int k = 0; k < 6; ++k) {
        const Complex w = std::polar(std::cos(latitude), pi * k / 3);
        const Complex turning =
            -std::sqrt(1.5) * a[3] * w - std::sqrt(7.5) * a[4] * z * w + std::sqrt(15.0 / 8) * a[5] * w * w;
        const double zonal =
            a[0].real() + std::sqrt(3) * a[1].real() * z + std::sqrt(1.25) * a[2].real() * (3 * z * z - 1);
        expected.push_back((zonal + 2 * turning.real()) / std::sqrt(4 * pi));
      }
    }
    const AnyArray grid = plan.synthesis(Array<Complex>::copy_of(a).converted(DType::c64));
    CHECK(grid.shape() == Shape{3, 6});
    CHECK(distance(grid, Array<double>::copy_of(expected)) < 1e-5);
  }
}

TEST_CASE("the transform agrees with libsharp") {
  const os::Library module = os::open_module("libsharp");
  decltype(&polykern_describe_peer) describe = nullptr;
  if (skip_on_simulator()) return;
  if (!module.find("polykern_describe_peer", describe)) return skip("built without the libsharp peer");
  Peer libsharp;
  describe(libsharp);
  const auto one = builtin_workload("sht").make({{"size", "85"}, {"levels", "3"}});
  services::run_peer(libsharp, one.peer_task.value(), guarded_runtime().device("serial"), false);
  for (const Device& device : devices()) {
    if (!device.info().f64) continue;
    const ShtPlan plan(device, {.truncation = 85, .levels = 3});
    CHECK(distance(plan.synthesis(one.inputs[0]), one.outputs[0]) < 1e-10);
    CHECK(distance(plan.analysis(one.outputs[0]), one.outputs[1]) < 1e-12);
  }
}

TEST_CASE("in f32 a constant field comes back with 20 bits in RMS and 18 everywhere") {
  if (skip_on_simulator()) return;
  for (const Device& device : devices()) {
    const ShtPlan plan(device, {.truncation = 260, .precision = DType::f32});
    const Array<float> ones(plan.grid_shape());
    std::ranges::fill(ones.write(), 1);
    const AnyArray coefficients = plan.analysis(ones);
    CHECK(coefficients.as<std::complex<float>>().read()[0].real() ==
          doctest::Approx(std::sqrt(4 * pi)).epsilon(1e-6));
    const Array<float> back = plan.synthesis(coefficients).as<float>();
    double squares = 0;
    for (const double value : back.read()) squares += (value - 1) * (value - 1);
    CHECK(std::sqrt(squares / static_cast<double>(back.size())) < 0x1p-20);
    CHECK(distance(back, ones) < 0x1p-18);
  }
}

TEST_CASE("at T1279 coefficients of unit variance come back within 1e-11, in under 1 GiB") {
  if (skip_on_simulator()) return;
  const Runtime runtime({.memory_limit = std::size_t{1} << 29});
  for (const Device& device : devices(runtime)) {
    if (!device.info().f64 || device.info().backend == Backend::serial) continue;
    const ShtPlan plan(device, {.truncation = 1279});
    const auto coefficients = workloads::sht::random_coefficients(plan.options()).as<Complex>();
    for (Complex& value : coefficients.write()) value *= std::sqrt(3);
    const double error = distance(plan.analysis(plan.synthesis(coefficients)), coefficients);
    MESSAGE(device.info().id, ": ", error);
    CHECK(error < 1e-11);
  }
}

TEST_CASE("the stages alone make up the transform, and a team divides it by level") {
  const ShtOptions options{.truncation = 21, .levels = 37, .precision = DType::f32};
  const AnyArray coefficients = workloads::sht::random_coefficients(options);
  for (const Device& device : devices()) {
    const ShtPlan plan(device, options);
    const AnyArray waves(DType::c64, plan.wave_shape());
    const AnyArray grid(DType::f32, plan.grid_shape());
    const AnyArray back(DType::c64, plan.coefficient_shape());
    plan.legendre_synthesis_into(waves, coefficients);
    plan.fourier_synthesis_into(grid, waves);
    CHECK(distance(grid, plan.synthesis(coefficients)) == 0);
    plan.fourier_analysis_into(waves, grid);
    plan.legendre_analysis_into(back, waves);
    CHECK(distance(back, plan.analysis(grid)) == 0);
  }
  Report report;
  check_round_trip(Team(devices()), {.report = &report}, options);
  CHECK(report.shares.size() == devices().size());
}

TEST_CASE("the transform's checks notice a wrong number") {
  const ShtPlan plan(guarded_runtime().device("serial"), {.truncation = 5});
  const AnyArray coefficients = workloads::sht::random_coefficients(plan.options());
  const AnyArray grid = plan.synthesis(coefficients);
  const AnyArray back = plan.analysis(grid);
  back.as<Complex>().write()[3] += 1e-9;
  CHECK_FALSE(workloads::sht::verify(plan, Direction::analysis, back, grid).right);
  CHECK_FALSE(workloads::sht::verify(plan, Direction::synthesis, grid, back).right);
  CHECK_FALSE(workloads::sht::verify_return(plan.options(), back, coefficients).right);
}

TEST_CASE("the transform's checks ignore the imaginary parts that it ignores") {
  const ShtPlan plan(guarded_runtime().device("serial"), {.truncation = 5});
  const AnyArray coefficients = workloads::sht::random_coefficients(plan.options());
  coefficients.as<Complex>().write()[2].imag(NAN);
  const AnyArray grid = plan.synthesis(coefficients);
  CHECK(workloads::sht::verify(plan, Direction::synthesis, grid, coefficients).right);
  grid.as<double>().write()[0] += 1e-9;
  CHECK_FALSE(workloads::sht::verify(plan, Direction::synthesis, grid, coefficients).right);
}

TEST_CASE("a plan names what it expected") {
  const Device serial = guarded_runtime().device("serial");
  const ShtPlan plan(serial, {.truncation = 190});
  CHECK(plan.grid_shape() == Shape{1, 288, 576});
  check_refuses<InputError>([&] { plan.analysis(Array<double>({576, 288})); },
                            {"(1, 288, 576)", "transposed"});
  check_refuses<InputError>([&] { plan.synthesis(Array<double>({18336})); }, {"complex", "f64"});
  check_refuses<InputError>([&] { ShtPlan(serial, {.truncation = 10, .nlat = 10, .nlon = 21}); },
                            {"11 latitudes"});
  const ShtPlan cramped(kernel_devices(Runtime({.memory_limit = 1 << 20})).front(),
                        {.truncation = 190, .levels = 4, .precision = DType::f32});
  check_refuses<OutOfMemoryError>([&] { cramped.analysis(Array<float>(cramped.grid_shape())); },
                                  {"sht needs", "1 MiB"});
}

TEST_CASE("polykern sht goes there and back, and refuses bad input") {
  const TemporaryFolder folder;
  const auto run = [&](const std::string& line) {
    return run_polykern(core::words("sht -d openmp " + line), folder.path());
  };
  const AnyArray coefficients = workloads::sht::random_coefficients({.truncation = 10}).reshaped({66});
  save(folder / "a.npy", coefficients);
  save(folder / "odd.npy", Array<Complex>({2, 70}));
  save(folder / "turned.npy", Array<double>({64, 32}));
  REQUIRE(run("synthesis a.npy -o grid.npy --verify").status == 0);
  CHECK(load(folder / "grid.npy").shape() == Shape{16, 32});
  REQUIRE(run("analysis grid.npy --truncation 10 -o b.npy --verify").status == 0);
  CHECK(distance(load(folder / "b.npy"), coefficients) < 1e-14);
  check_fails(run("synthesis odd.npy -o x.npy"), 2, {"70", "66 for T10", "78 for T11"});
  check_fails(run("synthesis grid.npy -o x.npy"), 2, {"complex"});
  check_fails(run("synthesis a.npy --grid 10x32 -o x.npy"), 2, {"too coarse", "11 latitudes"});
  check_fails(run("analysis a.npy -o x.npy"), 2, {"real grid"});
  check_fails(run("analysis turned.npy --truncation 10 -o x.npy"), 2, {"transposed", "32x64"});
  CHECK(run("analysis turned.npy --truncation 10 --grid 64x32 -o x.npy").status == 0);
}

TEST_CASE("polykern sht notices levels on the last axis, and names the truncation it chose") {
  const TemporaryFolder folder;
  const auto run = [&](const AnyArray& input, const std::string& line) {
    save(folder / "in.npy", input);
    return run_polykern(core::words("sht -d serial -o out.npy " + line), folder.path());
  };
  const auto notes = [&](const AnyArray& input, const std::string& line) {
    const auto outcome = run(input, line);
    CHECK(outcome.status == 0);
    return outcome.errors;
  };
  using doctest::Contains;
  check_fails(run(Array<Complex>({253, 5}), "synthesis in.npy"), 2, {"transposed", "(5, 253)"});
  check_fails(run(Array<double>({32, 64, 5}), "analysis in.npy --truncation 21"), 2, {"(5, 32, 64)"});
  check_fails(run(Array<double>({64, 32, 5}), "analysis in.npy --truncation 21"), 2, {"(5, 32, 64)"});
  CHECK(notes(Array<Complex>({253, 28}), "synthesis in.npy").c_str() == Contains("(28, 253)"));
  CHECK(notes(Array<double>({32, 64, 91}), "analysis in.npy --truncation 21").c_str() ==
        Contains("(91, 32, 64)"));
  CHECK(notes(Array<double>({16, 32}), "analysis in.npy").c_str() == Contains("chose T10"));
  CHECK(notes(Array<Complex>({253, 28}), "synthesis in.npy --truncation 6").empty());
  CHECK(notes(Array<Complex>({28, 253}), "synthesis in.npy").empty());
  CHECK(notes(Array<double>({32, 64, 128}), "analysis in.npy --truncation 21").empty());
}

}  // namespace
}  // namespace polykern::test
