#include "runtime/os/process.hpp"

#include <fmt/core.h>

#include <chrono>
#include <mutex>
#include <polykern/error.hpp>
#include <set>
#include <sstream>
#include <thread>

#include "runtime/os/installation.hpp"
#include "runtime/os/process_parts.hpp"
#include "runtime/os/system.hpp"

namespace polykern::os {
namespace {

constexpr double kSecondsToDie = 0.3;

// Its ending, if that comes before the caller gives up.
std::optional<std::string> wait_for(RunningProgram& program,
                                    const std::function<bool(double seconds)>& gives_up) {
  const auto start = std::chrono::steady_clock::now();
  while (!gives_up(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count())) {
    if (std::optional<std::string> ending = program.ending()) return ending;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return std::nullopt;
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

Child::Child(Process process)
    : process_(std::move(process)), running_(std::make_unique<RunningProgram>(process_)) {}

Child::~Child() { kill_if_running(); }

void Child::kill_if_running() noexcept {
  if (!running_) return;
  running_->kill();
  // One that is stuck in a driver never dies.
  wait_for(*running_, [](double seconds) { return seconds >= kSecondsToDie; });
  running_.reset();
}

std::optional<std::string> Child::wait(const std::function<bool()>& until) {
  const std::optional<std::string> ending = wait_for(*running_, [&, before = waited_](double seconds) {
    waited_ = before + seconds;
    return process_.stop.stop_requested() || waited_ >= process_.seconds || until();
  });
  if (ending) running_.reset();
  if (!ending && !process_.stop.stop_requested() && waited_ < process_.seconds) return std::nullopt;
  kill_if_running();
  if (process_.stop.stop_requested()) throw Cancelled("the worker was stopped");
  return ending.value_or(fmt::format("hung (no answer in {:g} s)", process_.seconds));
}

std::vector<std::filesystem::path> program_folders() {
  std::vector<std::filesystem::path> folders;
  std::istringstream entries(environment("PATH"));
  for (std::string entry; std::getline(entries, entry, kPathSeparator);) {
    if (std::filesystem::path(entry).is_absolute()) folders.emplace_back(entry);
  }
  return folders;
}

std::filesystem::path find_program(const std::filesystem::path& name) {
  if (name.has_parent_path()) return program_at(std::filesystem::absolute(name));
  for (const std::filesystem::path& folder : program_folders()) {
    if (std::filesystem::path program = program_at(folder / name); !program.empty()) return program;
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
  path_ = make_temporary_folder();
  if (path_.empty()) {
    throw UnsupportedError(fmt::format("cannot make a temporary folder: point {} at one that can be written",
                                       kTemporaryVariable));
  }
  living_folders().paths.insert(path_);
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

}  // namespace polykern::os
