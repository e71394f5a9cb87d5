#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <set>
#include <utility>

#include "tests/support/skips.hpp"

namespace {

// A filter that matches nothing must not pass.
bool ran_something = false;
std::string current_case;
std::set<std::pair<std::string, std::string>> skips;  // reason and test case

struct RunCounter : doctest::ConsoleReporter {
  using ConsoleReporter::ConsoleReporter;

  void test_case_start(const doctest::TestCaseData& test) override {
    current_case = test.m_name;
    ConsoleReporter::test_case_start(test);
  }

  void test_case_skipped(const doctest::TestCaseData& test) override {
    if (test.m_skip) skips.emplace("it is marked doctest::skip", test.m_name);
  }

  void test_run_end(const doctest::TestRunStats& stats) override {
    ran_something = stats.numTestCasesPassingFilters != 0;
    ConsoleReporter::test_run_end(stats);
  }
};

DOCTEST_REGISTER_REPORTER("counting", 0, RunCounter);

// CTest hides the output of a test that passes, so the scripts gather the skips in a file.
void report_skips() {
  std::string lines;
  for (const auto& [reason, name] : skips) lines += reason + '\t' + name + '\n';
  std::cout << skips.size() << " skipped in whole or in part\n" << lines;
  if (const char* file = std::getenv("POLYKERN_TEST_SKIPS"))
    std::ofstream(file, std::ios::app | std::ios::binary) << lines;
}

}  // namespace

void polykern::test::skip(const std::string& reason) {
  skips.emplace(reason.substr(0, reason.find('\n')), current_case);
}

int main(int argc, char** argv) {
  // The user's own cache, tuning and choice of device stay out of it.
  const auto set = [](const char* name, const char* value, bool overrides) {
#ifdef _WIN32
    if (overrides || std::getenv(name) == nullptr) _putenv_s(name, value);
#else
    setenv(name, value, overrides ? 1 : 0);
#endif
  };
  set("POLYKERN_CACHE_DIR", POLYKERN_BINARY_DIR "/test-cache", false);
  set("XDG_CONFIG_HOME", POLYKERN_BINARY_DIR "/test-config", true);
  set("POLYKERN_DEVICE", "", true);
  set("POLYKERN_PROBE_SECONDS", "600", false);  // a busy machine must not pass for a hung driver
  doctest::Context context;
  context.setOption("reporters", "counting");
  context.applyCommandLine(argc, argv);
  const int status = context.run();
  if (context.shouldExit()) return status;
  report_skips();
  if (ran_something) return status;
  std::cerr << "no test ran\n";
  return EXIT_FAILURE;
}
