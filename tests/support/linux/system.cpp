#include "tests/support/system.hpp"

#include <malloc.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/command.hpp"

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

std::size_t resident_bytes() {
  malloc_trim(0);
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * static_cast<std::size_t>(getpagesize());
}

bool make_pipe(const std::filesystem::path& path) { return mkfifo(path.c_str(), 0600) == 0; }

}  // namespace polykern::test
