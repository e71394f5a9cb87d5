#include "runtime/core/text.hpp"
#include "tests/support/fake_machine.hpp"

namespace polykern::test {
namespace {

Outcome typed(const std::string& line) { return run_polykern(core::words(line)); }

TEST_CASE("a mistyped command gets the nearest one, and help is a command too") {
  for (const char* line : {"fractl", "help fractl", "-d openmp Fractal", "-qd run frac"})
    check_fails(typed(line), 2, {"there is no command", "`polykern fractal`"});
  CHECK(!core::contains(typed("xylophone").errors, "did you mean"));
  for (const std::string command : {"", "run"}) {
    const Outcome help = typed("help " + command);
    CHECK(help.status == 0);
    CHECK(help.output == typed(command + " --help").output);
  }
  check_mentions(typed("help run").output, {"--arg"});
}

TEST_CASE("a flag that no chosen workload takes gets a note, and is refused if its value is invalid") {
  const auto bench = [](const std::string& more) {
    return typed("bench -d serial --size 16 --seconds 0.001 " + more);
  };
  check_fails(bench("life --generations 1 --precision banana"), 2, {"--precision", "banana"});
  check_fails(bench("life --generations 1 --precision f64,u32"), 0, {"--precision was ignored"});
  for (const std::string flag :
       {"--name", "--iterations", "--batch", "--math", "--transpose", "--generations", "--rule", "--edges",
        "--order", "--indices", "--queries", "--dimensions", "-k", "--levels", "--grid"}) {
    INFO(flag);
    check_fails(bench("add " + flag + " banana"), 2, {"banana"});
  }
  check_fails(bench("add -k 500"), 0, {"-k was ignored"});
  check_fails(typed("tune add -d serial --size 16 --seconds 0.001 --global 8"), 0, {"--global was ignored"});
}

}  // namespace
}  // namespace polykern::test
