#include <csignal>

#include "runtime/core/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr int kKilled = 128 + SIGKILL;

Environment killing(const std::string& moment, const fs::path& folder, Environment others = {}) {
  others.insert({{"LD_PRELOAD", POLYKERN_BINARY_DIR "/fakes/polykern-fake-killer.so"},
                 {"POLYKERN_FAULT", moment},
                 {"POLYKERN_KILL_IN", folder}});
  return others;
}

std::ptrdiff_t files_in(const fs::path& folder) { return std::distance(fs::directory_iterator(folder), {}); }

// Kills the command at each moment of writing `file`, and then lets it finish.
void check_survives(const Words& command, const fs::path& file, const Environment& environment = {}) {
  INFO(file.string());
  const std::string before = contents_of(file);
  const fs::path folder = file.parent_path();
  const std::ptrdiff_t files = files_in(folder);
  CHECK(run_polykern(command, folder, killing("write", folder, environment)).status == kKilled);
  CHECK(contents_of(file) == before);
  CHECK(files_in(folder) == files);
  CHECK(run_polykern(command, folder, killing("rename", folder, environment)).status == kKilled);
  CHECK(contents_of(file) == before);
  CHECK(run_polykern(command, folder, environment).status == 0);
  CHECK(contents_of(file) != before);
}

TEST_CASE("a kill while an output is written leaves the old file whole") {
  const Words fractal{"fractal", "--size", "300", "-o"};
  const Words life{"life", "--size", "100", "--generations", "3", "-o"};
  const Words bench{"bench", "add", "--size", "100", "--seconds", "0.001", "-o"};
  const std::vector<std::pair<Words, Words>> writers{
      {fractal, {"counts.npy", "counts.csv", "picture.png"}},
      {life, {"board.rle", "board.npy", "board.png"}},
      {bench, {"results.json", "results.csv", "results.md", "results.html"}},
      {{"life", "--size", "100", "--generations", "3", "--trace"}, {"trace.json"}}};
  for (const auto& [start, names] : writers) {
    for (const std::string& name : names) {
      const TemporaryFolder folder;
      const fs::path file = folder.write(name, "what was there");
      Words command = start;
      command.insert(command.end(), {file, "-d", "openmp"});
      check_survives(command, file);
    }
  }
}

TEST_CASE("a kill while tuning is stored leaves the old tuning whole") {
  const TemporaryFolder folder;
  // This cannot run, so whatever does is stored, without having to beat it on a noisy machine.
  const fs::path file = folder.write("polykern/tuning.json", R"({"schema": 1, "entries": [
      {"routine": "life", "for": {"backend": "openmp"}, "variant": "simd", "parameters": {"DEPTH": 0}}]})");
  // It ends when it has tried every value, long before its seconds.
  check_survives(core::words("tune life --size 64 --generations 8 -d openmp --variant simd --seconds 600"),
                 file, {{"XDG_CONFIG_HOME", folder.path()}});
}

TEST_CASE("a kill while the cache is written costs the next run nothing but time") {
  for (const char* moment : {"write", "rename"}) {
    const TemporaryFolder folder;
    const Environment cache{{"POLYKERN_CACHE_DIR", folder / "cache"}};
    const Words command{"fractal", "--size", "32", "--verify", "-d", "opencl", "-o", "counts.npy"};
    CHECK(run_polykern(command, folder.path(), killing(moment, folder / "cache", cache)).status == kKilled);
    const Outcome next = run_polykern(command, folder.path(), cache);
    CHECK(next.status == 0);
    check_mentions(next.output, {"verified"});
  }
}

TEST_CASE("SIGTERM and SIGHUP end a user's kernel as Ctrl-C does, and leave nothing behind") {
  // The shell becomes the command, and is signalled once a worker has been given the kernel.
  constexpr const char* kScript = R"sh(
      (while kill -0 $$ && ! grep -qs spin "$TMPDIR"/*/request; do sleep 0.02; done; kill -$0 $$) &
      exec env --default-signal=HUP "$@" spin.cl --global 1 --arg scratch:i32:1 -d opencl)sh";
  const TemporaryFolder folder;
  folder.write("spin.cl", "__kernel void spin(volatile __global int* x) { while (x[0] == 0) {} }");
  for (const Words& rest :
       {Words{"TERM", "run"}, Words{"HUP", "compare"}, Words{"HUP", "tune", "--try=A=1"}}) {
    INFO(rest[0], " to ", rest[1]);
    const TemporaryFolder scratch;
    Words words{"sh", "-c", kScript, rest[0], kPolykern};
    words.insert(words.end(), rest.begin() + 1, rest.end());
    check_fails(run_program(words, folder.path(), {{"TMPDIR", scratch.path()}}), 130, {"interrupted"});
    CHECK(files_in(scratch.path()) == 0);
  }
}

}  // namespace
}  // namespace polykern::test
