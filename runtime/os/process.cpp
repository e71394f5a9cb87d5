#include "runtime/os/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <mutex>
#include <polykern/error.hpp>
#include <set>
#include <sstream>
#include <thread>
#include <utility>

#include "runtime/os/environment.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/system.hpp"

namespace polykern::os {
namespace {

constexpr double kSecondsToDie = 0.3;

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

// The status, if the child ends before the caller gives up. It is 0 if the application reaps children itself.
std::optional<int> wait_for(pid_t child, const std::function<bool(double seconds)>& gives_up) {
  const auto start = std::chrono::steady_clock::now();
  while (!gives_up(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count())) {
    int status = 0;
    const pid_t ended = waitpid(child, &status, WNOHANG);
    if (ended == child || (ended < 0 && errno != EINTR)) return status;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return std::nullopt;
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

struct LivingFolders {
  std::mutex mutex;
  std::set<std::filesystem::path> paths;
};

// Never destroyed: a global Runtime may hold a folder.
LivingFolders& living_folders() {
  static auto* const folders = new LivingFolders;
  return *folders;
}

}  // namespace

void set_variable(const std::string& name, const std::string& value) {
  value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
}

Child::Child(Process process) : process_(std::move(process)), id_(spawn(process_)) {}

Child::~Child() { kill_if_running(); }

void Child::kill_if_running() noexcept {
  if (id_ == 0) return;
  kill_with_descendants(id_);
  // One in uninterruptible sleep never dies.
  wait_for(std::exchange(id_, 0), [](double seconds) { return seconds >= kSecondsToDie; });
}

std::optional<std::string> Child::wait(const std::function<bool()>& until) {
  const std::optional<int> status = wait_for(id_, [&, before = waited_](double seconds) {
    waited_ = before + seconds;
    return process_.stop.stop_requested() || waited_ >= process_.seconds || until();
  });
  if (status) id_ = 0;
  if (!status && !process_.stop.stop_requested() && waited_ < process_.seconds) return std::nullopt;
  kill_if_running();
  if (process_.stop.stop_requested()) throw Cancelled("the worker was stopped");
  if (!status) return fmt::format("hung (no answer in {:g} s)", process_.seconds);
  if (WIFSIGNALED(*status)) return fmt::format("crashed ({})", strsignal(WTERMSIG(*status)));
  return WEXITSTATUS(*status) == 0 ? "" : fmt::format("ended its process (status {})", WEXITSTATUS(*status));
}

void bind_to_parent() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
}

bool is_being_debugged() { return number_in("/proc/self/status", "TracerPid:", 0) != 0; }

std::filesystem::path find_program(const std::string& name) {
  std::istringstream folders(environment("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (folder.starts_with('/') && access((folder + '/' + name).c_str(), X_OK) == 0)
      return folder + '/' + name;
  }
  return {};
}

ScopedVariables::ScopedVariables(const Variables& variables) {
  for (const auto& [name, value] : variables) {
    before_[name] = environment(name.c_str());
    set_variable(name, value);
  }
}

ScopedVariables::~ScopedVariables() {
  for (const auto& [name, value] : before_) set_variable(name, value);
}

ScratchFolder::ScratchFolder() {
  const std::scoped_lock lock(living_folders().mutex);
  for (const std::string& base : {environment("TMPDIR"), std::string("/tmp"), std::string("/dev/shm")}) {
    std::string pattern = base + "/polykern-XXXXXX";
    if (base.empty() || mkdtemp(pattern.data()) == nullptr) continue;
    path_ = std::filesystem::absolute(pattern);
    living_folders().paths.insert(path_);
    return;
  }
  throw UnsupportedError("cannot make a temporary folder: point TMPDIR at one that can be written");
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  const std::scoped_lock lock(living_folders().mutex);
  living_folders().paths.erase(path_);
}

void ScratchFolder::remove_all() {
  living_folders().mutex.lock();  // never unlocked, so that no more are made
  std::error_code ignored;
  for (const std::filesystem::path& path : living_folders().paths) std::filesystem::remove_all(path, ignored);
}

std::string file_identity(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return "absent";
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

}  // namespace polykern::os
