#include "tests/support/command.hpp"

#include "runtime/core/text.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {

Outcome run_polykern(std::vector<std::string> arguments, const std::filesystem::path& folder,
                     const Environment& environment) {
  arguments.insert(arguments.begin(), kPolykern);
  return run_program(arguments, folder, environment);
}

Outcome run(const TemporaryFolder& folder, std::string_view line) {
  return run_polykern(core::words(line), folder.path());
}

void check_fails(const Outcome& outcome, int status, std::initializer_list<std::string_view> parts) {
  CHECK_MESSAGE(outcome.status == status, outcome.errors);
  check_mentions(outcome.errors, parts);
}

}  // namespace polykern::test
