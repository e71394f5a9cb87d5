#include <cmath>

#include "host/bench/search.hpp"
#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {

TEST_CASE("the search climbs a ridge on which parameters fit only in pairs, and then ends") {
  const std::vector<core::Variant> variants{
      {.name = "tiled", .space = {{"A", {1, 2, 4, 8, 16}}, {"B", {1, 2, 4, 8, 16}}}}};
  std::vector<bench::Attempt> attempts;
  while (const auto candidate =
             bench::next_candidate(variants, {{"tiled", {{"A", 1}, {"B", 1}}}}, attempts)) {
    const std::int64_t a = candidate->parameters.at("A");
    const double seconds = 1 + std::abs(std::log2(a) - 3);
    attempts.push_back(
        {*candidate, a == candidate->parameters.at("B") ? std::optional(seconds) : std::nullopt});
    REQUIRE(attempts.size() <= 25);
  }
  CHECK(std::ranges::count(attempts, 1.0, &bench::Attempt::seconds) == 1);
}

TEST_CASE("tune replaces poor tuning, keeps the rest of the file, and later runs use the winner") {
  const TemporaryFolder folder;
  const Environment home{{"XDG_CONFIG_HOME", folder.path()}};
  const std::filesystem::path file =
      folder.write("polykern/tuning.json", R"({"schema": 1, "comment": "mine", "entries": [
      {"routine": "matmul", "for": {"backend": "openmp"}, "variant": "plain"}]})");
  const auto variant = [&] {
    return run_polykern({"bench", "matmul", "--size", "256", "-d", "openmp", "--seconds", "0.001", "--json"},
                        ".", home)
        .json()["results"]
        .list()
        .at(0)["variant"]
        .text();
  };
  CHECK(variant() == "plain");
  const Outcome tuned =
      run_polykern({"tune", "matmul", "--size", "256", "-d", "openmp", "--seconds", "3"}, ".", home);
  check_mentions(tuned.output, {"winner", "stored in"});
  CHECK(variant() == "simd");
  check_mentions(contents_of(file), {"mine", "\"plain\""});
}

// Users have such files, so it is never edited: a new schema gets a new one.
TEST_CASE("a stored tuning file of schema 1 opens whole") {
  const std::vector<core::TuningEntry> entries =
      core::parse_tuning(contents_of(POLYKERN_SOURCE_DIR "/tests/stored/tuning-1.json"), "the stored file");
  REQUIRE(entries.size() == 2);
  CHECK(entries[0].routine == "matmul");
  CHECK(entries[0].devices == core::DeviceMatch{"Example GPU", "gfx1030", "Example", "gpu", "opencl"});
  CHECK(entries[0].traits == std::vector<std::string>{"exact", "large", "f32"});
  CHECK(entries[0].variant == "gpu");
  CHECK(entries[0].parameters == core::Parameters{{"TILE_M", 128}});
  CHECK(entries[1].devices == core::DeviceMatch{});
  CHECK(entries[1].variant == "plain");
}

TEST_CASE("a damaged or newer tuning file is reported, done without, and never overwritten") {
  const TemporaryFolder folder;
  const Environment home{{"XDG_CONFIG_HOME", folder.path()}};
  folder.write("x.txt", "1 2");
  for (const char* text :
       {R"({"schema": 1, "entries": [{"rout)", R"({"schema": 2, "entries": []})",
        R"({"schema": 1.5, "entries": []})", R"({"schema": 4294967297, "entries": []})",
        R"({"schema": 1, "entries": [{"routine": "vector", "for": {"card": "x"}, "variant": "plain"}]})"}) {
    const std::filesystem::path file = folder.write("polykern/tuning.json", text);
    check_fails(run_polykern({"tune", "add", "-d", "openmp"}, ".", home), 2,
                {"tuning.json", "left as it is"});
    check_fails(run_polykern({"reduce", "sum", "x.txt", "-d", "openmp"}, folder.path(), home), 0,
                {"tuning.json", "shipped tuning"});
    CHECK(contents_of(file) == text);
  }
}

TEST_CASE("tuning a user's kernel survives values that are wrong, do not build or hang") {
  const TemporaryFolder folder;
  folder.write("k.cl", R"(
    #if MODE == 3
    #error no
    #endif
    __kernel void k(__global volatile int* out) {
      out[get_global_id(0)] = MODE == 2 ? 0 : 1;
      while (MODE == 4 && out[0] == 1) {}
    })");
  const Outcome outcome = run_polykern(
      {"tune", "k.cl", "-d", "cpu", "--global", "64", "--local", "8", "--arg", "out:o.npy:i32:64", "--try",
       "MODE=1,2,3,4", "--timeout", "12", "--seconds", "600", "--json"},
      folder.path());
  const io::Value result = outcome.json()["results"].list().at(0);
  std::vector<std::string> statuses;
  for (const io::Value& attempt : result["attempts"].list()) statuses.push_back(attempt["status"].text());
  CHECK(statuses == std::vector<std::string>{"ok", "mismatch", "failed", "failed"});
  CHECK(result["winner"]["defines"].list().at(0).text() == "MODE=1");
}

TEST_CASE("tune tells a variant that a device lacks from one that does not exist") {
  const TemporaryFolder folder;
  const auto tune = [&](const char* variant) {
    return run_polykern({"tune", "add", "-d", "openmp", "--size", "1000", "--variant", variant}, ".",
                        {{"XDG_CONFIG_HOME", folder.path()}});
  };
  check_fails(tune("gpu"), 3, {"nothing could be tuned", "no variant"});
  check_fails(tune("nonesuch"), 2, {"no variant"});
}

TEST_CASE("tune fails, with the reason, if nothing can be timed") {
  const TemporaryFolder folder;
  check_fails(run_polykern({"tune", "sort", "-d", "opencl", "--size", "100000", "--memory-limit", "64K",
                            "--seconds", "1"},
                           ".", {{"XDG_CONFIG_HOME", folder.path()}}),
              3, {"nothing could be tuned", "memory limit"});
}

}  // namespace polykern::test
