#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <iostream>

namespace {

// A filter that matches nothing must not pass.
bool ran_something = false;

struct RunCounter : doctest::ConsoleReporter {
  using ConsoleReporter::ConsoleReporter;
  void test_run_end(const doctest::TestRunStats& stats) override {
    ran_something = stats.numTestCasesPassingFilters != 0;
    ConsoleReporter::test_run_end(stats);
  }
};

DOCTEST_REGISTER_REPORTER("counting", 0, RunCounter);

}  // namespace

int main(int argc, char** argv) {
  // The user's own cache, tuning and choice of device stay out of it.
  setenv("POLYKERN_CACHE_DIR", POLYKERN_BINARY_DIR "/test-cache", 0);
  setenv("XDG_CONFIG_HOME", POLYKERN_BINARY_DIR "/test-config", 1);
  unsetenv("POLYKERN_DEVICE");
  doctest::Context context;
  context.setOption("reporters", "counting");
  context.applyCommandLine(argc, argv);
  const int status = context.run();
  if (ran_something || context.shouldExit()) return status;
  std::cerr << "no test ran\n";
  return EXIT_FAILURE;
}
