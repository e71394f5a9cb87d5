#include "tests/support/command.hpp"

#include <sys/wait.h>

#include "runtime/core/text.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {
namespace {

std::string for_shell(const std::string& word) {
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return text + "'";
}

}  // namespace

Outcome run_program(const std::vector<std::string>& words, const std::filesystem::path& folder,
                    const Environment& environment) {
  const TemporaryFolder streams;
  std::string line = "cd " + for_shell(folder) + " && exec env";
  for (const auto& [name, value] : environment) line += ' ' + for_shell(name + '=' + value);
  for (const std::string& word : words) line += ' ' + for_shell(word);
  const int status = std::system(
      (line + " </dev/null >" + for_shell(streams / "out") + " 2>" + for_shell(streams / "err")).c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), contents_of(streams / "out"),
          contents_of(streams / "err")};
}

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
