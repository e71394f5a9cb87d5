#include <doctest/doctest.h>

#include <polykern/polykern.hpp>

#include "runtime/os/library.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fake_machine.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

bool has_openacc() { return std::filesystem::exists(POLYKERN_BINARY_DIR "/modules/polykern-openacc.so"); }

// Each combination of the settings must have one right row on each device.
void check_openacc(const std::vector<Team>& teams, const char* workload, const Settings& settings,
                   std::size_t cases) {
  const Results results =
      bench(teams, {builtin_workload(workload)}, {.settings = settings, .seconds = 1e-6, .peers = true});
  std::size_t rows = 0;
  for (const Result& result : results.results) {
    if (result.implementation != "openacc") continue;
    ++rows;
    INFO(describe_case(result.workload, result.parameters), " on ", result.device);
    REQUIRE_MESSAGE(result.ok(), result.message);
    check_mentions(result.report.notes.at(0),
                   {result.device == "openmp" ? "on the host" : "offloaded to this GPU"});
  }
  CHECK(rows == cases * teams.size());
}

void check_every_loop(const std::vector<Team>& teams) {
  for (const char* name : {"add", "saxpy"})
    check_openacc(teams, name, {{"size", "4099"}, {"precision", "f32,f64"}}, 2);
  check_openacc(teams, "fractal",
                {{"size", "67x31"},
                 {"precision", "f32,f64"},
                 {"name", "mandelbrot,julia,julia-rabbit,julia-sine,julia-rational,julia-reciprocal"}},
                12);
  check_openacc(teams, "life",
                {{"size", "1x1,5x9,64x3,97x40"}, {"generations", "1,4"}, {"edges", "torus,dead"}}, 16);
  check_openacc(teams, "matmul",
                {{"size", "5x131x9"}, {"batch", "2"}, {"transpose", "a,b"}, {"precision", "f32,f64"}}, 4);
}

}  // namespace

TEST_CASE("OpenACC's loops are right on the host, and say that they ran there") {
  if (!has_openacc()) return skip("built without the OpenACC peer");
  const std::vector<Team> host = Runtime().teams("openmp");
  check_every_loop(host);
  check_openacc(host, "life", {{"size", "8"}, {"rule", "B36/S23"}}, 0);
  check_openacc(host, "dot", {{"size", "8"}}, 0);
}

TEST_CASE("OpenACC's loops are right on a GPU, in turns with the host") {
  if (!has_openacc()) return skip("built without the OpenACC peer");
  const Runtime runtime;
  if (std::ranges::none_of(runtime.devices(),
                           [](const Device& device) { return device.info().backend == Backend::cuda; }))
    return skip("on a machine with no CUDA device");
  if (!os::Library({"libgomp-plugin-nvptx.so.1"}).loaded())
    return skip("libgomp-plugin-nvptx1 is not installed");
  check_every_loop(runtime.teams("cuda:0,openmp"));
}

TEST_CASE("OpenACC has no row on a GPU that it cannot offload to") {
  if (!has_openacc()) return skip("built without the OpenACC peer");
  if (!std::filesystem::exists(kFakeCuda)) return skip("built without CUDA");
  FakeMachine machine("");
  machine.variables["POLYKERN_CUDA_LIBRARY"] = kFakeCuda;
  machine.variables["CUDA_VISIBLE_DEVICES"] = "-1";  // hides any real card from libgomp
  const Outcome outcome =
      machine.run({"bench", "add", "--size", "8", "--seconds", "0.001", "--peers", "-d", "cuda:0,openmp"});
  check_mentions(outcome.errors, {"no openacc peer on cuda"});
  check_mentions(outcome.output, {"on the host in one thread"});
  CHECK(outcome.output.find("(openacc)") == outcome.output.rfind("(openacc)"));
}

TEST_CASE("a sweep is not scored against OpenACC") {
  const Runtime runtime;
  const Results results = sweep(runtime, builtin_workload("add"),
                                {.teams = runtime.teams("openmp"), .cases = 1, .seconds = 1e-3});
  CHECK(results.results.size() == 1);
  CHECK(results.sweep.value_or(Sweep()).devices.at(0).peer.empty());
}

}  // namespace polykern::test
