#include <doctest/doctest.h>
#include <fmt/core.h>

#include <polykern/polykern.hpp>
#include <set>

#include "host/services/bench/inversions.hpp"
#include "host/services/bench/scores.hpp"
#include "host/services/report/formats.hpp"
#include "runtime/core/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/skips.hpp"

namespace polykern::test {
namespace {

bool has_openblas() { return std::filesystem::exists(POLYKERN_BINARY_DIR "/modules/polykern-openblas.so"); }

// Products small enough for a test. The one with 19 rows is never found right.
Workload tiny_products() {
  Workload workload = builtin_workload("matmul");
  workload.draw = [](const Settings&, const Draw& draw) {
    return Settings{{"size", std::to_string(draw.seed + draw.index) + "x8x8"}};
  };
  workload.make = [make = workload.make](const Settings& settings) {
    Case one = make(settings);
    if (settings.text("size") == "19x8x8") one.verify = [] { return Verdict{false, "by decree", "spoilt"}; };
    return one;
  };
  return workload;
}

}  // namespace

TEST_CASE("drawn products keep to their limits, and have every kind in its share") {
  constexpr std::size_t kDraws = 2000;
  const Workload& matmul = builtin_workload("matmul");
  for (const bool for_gpu : {false, true}) {
    double extents = 0, ragged = 0, transposed = 0, batched = 0, thin = 0;
    for (std::size_t index = 0; index < kDraws; ++index) {
      const bool large = index % 2 != 0;
      const Settings drawn = matmul.draw({{"precision", "f64"}}, {7, index, large, for_gpu});
      const std::vector<std::size_t> mnk = drawn.extents("size");
      const std::size_t m = mnk.at(0), n = mnk.at(1), k = mnk.at(2), batch = drawn.count("batch");
      const auto operations = static_cast<double>(2 * batch * m * n * k);
      CHECK((operations > (for_gpu ? 10e9 : 0.2e9)) == large);
      CHECK(operations <= (for_gpu ? 2e12 : 20e9));
      CHECK(8 * batch * (m * k + k * n + m * n) <= 1'000'000'000);
      CHECK(batch <= 512);
      for (const std::size_t extent : mnk) {
        if (extent == 1) continue;
        CHECK((extent >= 8 && extent <= 65536));
        ++extents;
        ragged += extent % 8 != 0 ? 1 : 0;
      }
      transposed += drawn.text("transpose") != "none" ? 1 : 0;
      batched += batch > 1 ? 1 : 0;
      thin += std::min(m, n) == 1 ? 1 : 0;
    }
    CHECK(std::abs(ragged / extents - 0.5) < 0.03);
    CHECK(std::abs(transposed / kDraws - 0.3) < 0.03);
    CHECK(std::abs(batched / kDraws - 0.15) < 0.03);
    CHECK(std::abs(thin / kDraws - 0.1) < 0.03);
  }
  CHECK(matmul.draw({}, {1, 5}).all() == matmul.draw({}, {1, 5}).all());
  CHECK(matmul.draw({}, {1, 5}).all() != matmul.draw({}, {2, 5}).all());
}

TEST_CASE("the other workloads draw pairs of a larger and a smaller case") {
  for (const Workload& workload : builtin_workloads()) {
    if (workload.name == "matmul") continue;
    INFO(workload.name);
    for (std::size_t index = 0; index < 200; index += index % 2 == 0 ? 1 : 3) {
      for (const bool for_gpu : {false, true}) {
        const Settings larger = workload.draw({}, {5, index, index % 2 != 0, for_gpu});
        const Settings smaller = workload.draw({}, {5, index + 2, index % 2 != 0, for_gpu});
        CHECK(services::is_smaller(smaller, larger));
        CHECK_FALSE(services::is_smaller(larger, smaller));
      }
    }
  }
}

TEST_CASE("drawn sorts span the sizes, with and without indices, and leave given options alone") {
  const Workload& sort = builtin_workload("sort");
  std::set<std::uint64_t> sizes;
  std::set<std::string> indices;
  for (std::size_t index = 0; index < 1000; ++index) {
    const Settings drawn = sort.draw({{"precision", "u8"}}, {1, index, index % 2 != 0, true});
    sizes.insert(drawn.count("size"));
    indices.insert(drawn.text("indices"));
    CHECK_FALSE(drawn.has("precision"));
  }
  CHECK((*sizes.begin() >= 1000 && *sizes.begin() < 1300));
  CHECK((*sizes.rbegin() > 150'000'000 && *sizes.rbegin() <= 200'000'000));
  CHECK(indices == std::set<std::string>{"no", "yes"});
}

TEST_CASE("every workload can be swept") {
  const Runtime runtime;
  for (const Workload& workload : builtin_workloads()) {
    INFO(workload.name);
    const Results results = sweep(
        runtime, workload, {.teams = runtime.teams("openmp"), .cases = 1, .seconds = 1e-3, .peers = false});
    CHECK_MESSAGE(results.results.at(0).ok(), results.results.at(0).message);
    CHECK(results.results.at(0).call.median() > 0);
  }
}

TEST_CASE("a case is listed only if it is slower than a larger one both times") {
  const auto drawn = [](const char* size, const char* edges) {
    return Settings{{"size", size}, {"edges", edges}};
  };
  const std::vector<Settings> cases{drawn("10x10", "dead"), drawn("9x10", "dead"), drawn("10x8", "dead"),
                                    drawn("1x11", "dead"),  drawn("1x1", "torus"), drawn("9x9", "dead"),
                                    drawn("10x9", "dead"),  drawn("10x1", "dead")};
  DeviceSweep device{.device = "openmp",
                     .shares = {{"largest", false, 1},
                                {"cliff", false, 3},
                                {"unlucky", false, 2},
                                {"taller", false, 9},
                                {"other edges", false, 9},
                                {"about equal", false, 1.1},
                                {"failed"},
                                {"noisy", false, 5}}};
  std::vector<std::size_t> retimed;
  services::find_inversions(device, cases, [&](std::size_t smaller, std::size_t larger) {
    retimed.push_back(smaller);
    CHECK(larger == 0);
    const Samples slow = smaller == 1   ? Samples{{4, 4, 4}}
                         : smaller == 2 ? Samples{{1.1, 1.1, 1.1}}
                                        : Samples{{0.9, 5, 5}};
    return std::array{slow, Samples{{1, 1, 1}}};
  });
  CHECK(retimed == std::vector<std::size_t>{1, 2, 7});
  CHECK(device.pairs == 6);
  REQUIRE(device.inversions.size() == 1);

  Sweep summary{.devices = {device}};
  services::score(summary);
  CHECK(summary.inversions == 1);
  check_mentions(to_text(summary), {"slower than a larger case", "cliff", "largest", "4.00x"});
  const TemporaryFolder folder;
  report(folder / "sweep.json", {Results{.sweep = summary}});
  CHECK(to_text(load_results(folder / "sweep.json").sweep.value_or(Sweep())) == to_text(summary));
}

TEST_CASE("a dearer launch is allowed once for each call, and a failed case is the worst") {
  DeviceSweep device{
      .device = "opencl:1",
      .peer = "cublas",
      .peer_device = "cuda:0",
      .shares = {{"a", false, 10, 8}, {"b", true, 34, 8}, {"c", false, 5, 4}, {"d", true, 9, {}}}};
  services::score(device, {.own_seconds = 6, .peer_seconds = 4});
  CHECK(device.launch_allowance_seconds == 2);
  CHECK(device.shares[0].share == 1);
  CHECK(device.shares[0].share_without_allowance == 0.8);
  CHECK(device.shares[2].share == 1);  // no call is quicker than the peer's bare launch
  CHECK(device.geomean.value_or(0) == doctest::Approx(std::cbrt(0.25)));
  CHECK(device.worst == 0.25);
  CHECK(device.small.worst == 1);
  CHECK(device.without_allowance.small.geomean.value_or(0) == doctest::Approx(0.8));
  CHECK(device.large.cases == 2);
  CHECK(device.failed == 0);

  device.shares.push_back({.problem = "e", .peer_seconds = 1, .message = "it is lost"});
  services::score(device, {.own_seconds = 6, .peer_seconds = 4});
  Sweep both{.devices = {device, device}};
  services::score(both);
  CHECK(both.worst == 0);
  CHECK(both.cases == 5);
  CHECK(both.failed == 2);
  check_mentions(to_text(both), {"against cublas on cuda:0", "without allowance", "25.0%", "e: it is lost"});
}

TEST_CASE("a sweep scores each device against the library for its hardware, and survives a results file") {
  if (!has_openblas()) return skip("built without the OpenBLAS peer");
  const Runtime runtime;
  const Results results =
      sweep(runtime, tiny_products(),
            {.teams = runtime.teams("opencl,openmp"), .cases = 2, .seed = 18, .seconds = 0.001});
  const Sweep summary = results.sweep.value_or(Sweep());
  REQUIRE(summary.devices.size() == 2);
  CHECK(summary.cases == 2);
  CHECK(summary.failed == 2);
  CHECK(summary.worst == 0);
  CHECK(summary.devices[0].programs > 0);
  const DeviceSweep& host = summary.devices[1];
  CHECK(host.peer == "openblas");
  CHECK(host.programs == 0);
  CHECK(host.launch_allowance_seconds == 0);
  check_mentions(host.shares.at(1).message, {"spoilt"});
  const auto call_seconds = [&](const std::string& implementation) {
    const auto row = std::ranges::find_if(results.results, [&](const Result& result) {
      return result.device == "openmp" && result.implementation == implementation;
    });
    REQUIRE(row != results.results.end());
    return row->call.median();
  };
  CHECK(host.geomean.value_or(0) == doctest::Approx(call_seconds("openblas") / call_seconds("polykern")));

  const TemporaryFolder folder;
  report(folder / "sweep.json", {results});
  const Results loaded = load_results(folder / "sweep.json");
  CHECK(to_json(Results{.sweep = loaded.sweep}) == to_json(Results{.sweep = results.sweep}));
  CHECK(loaded.results.at(0).call.seconds == results.results.at(0).call.seconds);
  CHECK(loaded.results.at(0).total.seconds.empty());
  check_mentions(report({loaded}), {"openmp against openblas", "size=18x8x8"});
  for (const char* page : {"sweep.md", "sweep.html"}) {
    report(folder / page, {loaded});
    check_mentions(contents_of(folder / page), {"openmp against openblas", "geometric mean"});
  }
}

TEST_CASE("a sweep's CSV ends with the call time") {
  const Runtime runtime;
  const Results results = sweep(runtime, builtin_workload("dot"),
                                {.teams = runtime.teams("openmp"), .cases = 1, .seconds = 1e-3});
  check_mentions(
      services::to_csv({results}),
      {",share_of_limit,call_seconds\r\n", fmt::format(",{:.6g}\r\n", results.results.at(0).call.median())});
}

TEST_CASE("the command sweeps, and refuses flags that conflict with a sweep") {
  const auto run = [](const std::string& flags) { return run_polykern(core::words("bench " + flags)); };
  const JsonValue json =
      run("matmul --sweep 1 --seed 3 --precision f64 --variant plain --seconds 0.001 -d openmp --json")
          .json();
  CHECK(json["sweep"]["cases"].number() == 1);
  CHECK(json["sweep"]["seed"].number() == 3);
  const JsonValue& row = json["results"].list().at(0);
  CHECK(row["variant"].text() == "plain");
  CHECK(row["call_seconds"].number() > 0);
  CHECK(row["parameters"]["size"].text() ==
        builtin_workload("matmul").draw({{"precision", "f64"}}, {.seed = 3}).text("size"));

  check_fails(run("matmul --sweep 2 --size 64"), 2, {"draws --size"});
  check_fails(run("matmul --sweep 2 --transpose a"), 2, {"draws --transpose"});
  check_fails(run("matmul --sweep 2 --precision f32,f64"), 2, {"--precision", "one value"});
  check_fails(run("matmul --sweep 2 --precision i32"), 2, {"--precision", "i32"});
  check_fails(run("matmul --sweep 0"), 2, {"--sweep", "at least 1"});
  check_fails(run("matmul --seed 2"), 2, {"--seed", "--sweep"});
  check_fails(run("--sweep 2"), 2, {"one workload"});
  check_fails(run("knn --sweep 2 --queries 5"), 2, {"draws --queries"});
  check_fails(run("sht --sweep 2 --grid 64x128"), 2, {"--grid cannot be given"});

  Workload undrawn = builtin_workload("life");
  undrawn.draw = nullptr;
  check_refuses<InputError>([&] { sweep(Runtime(), undrawn); }, {"life", "`sweep`"});
}

TEST_CASE("the peers are right for a single row or column in every layout, and their calls are timed") {
  if (!has_openblas()) return skip("built without the OpenBLAS peer");
  const Results results =
      bench(Runtime().teams("openmp"), {builtin_workload("matmul")},
            {.settings = {{"size", "1x7x5,7x1x5"}, {"transpose", "none,both"}, {"batch", "2"}},
             .seconds = 1e-6,
             .peers = true});
  CHECK(std::ranges::count(results.results, "openblas", &Result::implementation) == 4);
  for (const Result& result : results.results) {
    CHECK_MESSAGE(result.ok(), result.message);
    CHECK(result.call.median() > 0);
  }
}

TEST_CASE("timed calls ask for no report, and a note is logged once however many there are") {
  Workload workload = builtin_workload("add");
  std::size_t without_report = 0;
  workload.make = [&, make = workload.make](const Settings& settings) {
    Case one = make(settings);
    one.run = [&, run = one.run](const Team& team, const CallOptions& options) {
      without_report += options.report == nullptr ? 1 : 0;
      run(team, options);
    };
    return one;
  };
  const Results results =
      bench(Runtime().teams("serial"), {workload}, {.settings = {{"size", "8"}}, .seconds = 0.001});
  CHECK(!results.results.at(0).call.seconds.empty());
  CHECK(without_report >= results.results.at(0).call.seconds.size());

  const std::string errors =
      run_polykern(core::words("bench matmul --size 8 --math tf32 --seconds 0.01 -d serial")).errors;
  check_mentions(errors, {"tf32 was allowed"});
  CHECK(errors.find("tf32 was allowed") == errors.rfind("tf32 was allowed"));
}

}  // namespace polykern::test
