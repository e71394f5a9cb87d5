#include "runtime/os/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <polykern/error.hpp>

#include "runtime/os/files.hpp"
#include "runtime/os/linux/environment.hpp"
#include "runtime/os/linux/proc.hpp"
#include "runtime/os/process_parts.hpp"
#include "runtime/os/system.hpp"

namespace polykern::os {
namespace {

std::string failure_by(int signal) { return fmt::format("crashed ({})", strsignal(signal)); }

pid_t spawn(const Process& process) {
  constexpr int kFlags = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, process.output.c_str(), kFlags, 0600);
  if (!process.errors.empty())
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, process.errors.c_str(), kFlags, 0600);
  pid_t child = 0;
  const int code =
      posix_spawn(&child, process.words.front().c_str(), &actions, nullptr, pointers_to(process.words).data(),
                  pointers_to(with_variables(environment_entries(), process.variables)).data());
  posix_spawn_file_actions_destroy(&actions);
  if (code == 0) return child;
  throw UnsupportedError(
      fmt::format("cannot start {}: {}", process.words.front(), std::generic_category().message(code)));
}

// Such as a worker's compiler. Each is stopped first, so that it starts no more.
void kill_with_descendants(pid_t process) {
  kill(process, SIGSTOP);
  for (const std::filesystem::path& thread : entries_of(fmt::format("/proc/{}/task", process))) {
    std::ifstream children(thread / "children");
    for (pid_t child = 0; children >> child;) kill_with_descendants(child);
  }
  kill(process, SIGKILL);
}

}  // namespace

void set_variable(const std::string& name, const std::string& value) {
  value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
}

struct RunningProgram::Handles {
  pid_t id;
};

RunningProgram::RunningProgram(const Process& process) : handles_(new Handles{spawn(process)}) {}

RunningProgram::~RunningProgram() = default;

std::optional<std::string> RunningProgram::ending() {
  int status = 0;  // it stays so if the application reaps children itself
  const pid_t ended = waitpid(handles_->id, &status, WNOHANG);
  if (ended == 0 || (ended < 0 && errno == EINTR)) return std::nullopt;
  if (WIFSIGNALED(status)) return failure_by(WTERMSIG(status));
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("ended its process (status {})", WEXITSTATUS(status));
}

void RunningProgram::kill() noexcept { kill_with_descendants(handles_->id); }

std::filesystem::path program_at(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0 ? path : "";
}

std::filesystem::path make_temporary_folder() {
  for (const std::string& base : {environment("TMPDIR"), std::string("/tmp"), std::string("/dev/shm")}) {
    std::string pattern = base + "/polykern-XXXXXX";
    if (!base.empty() && mkdtemp(pattern.data()) != nullptr) return std::filesystem::absolute(pattern);
  }
  return {};
}

bool was_ended_from_outside(const std::string& failure) {
  return std::ranges::count(std::array{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGKILL}, failure, failure_by) != 0;
}

void bind_to_parent() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
}

bool is_being_debugged() { return number_in("/proc/self/status", "TracerPid:", 0) != 0; }

std::string file_identity(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return "absent";
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

}  // namespace polykern::os
