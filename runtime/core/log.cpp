#include "runtime/core/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <atomic>
#include <mutex>
#include <set>

#include "runtime/core/text.hpp"
#include "runtime/os/system.hpp"

namespace polykern {
namespace {

std::atomic<LogLevel>& current_level() {
  static std::atomic<LogLevel> level = [] {
    const std::string name = core::lower_case(os::environment("POLYKERN_LOG"));
    if (name == "debug") return LogLevel::debug;
    if (name == "info") return LogLevel::info;
    return name == "warning" ? LogLevel::warning : LogLevel::off;
  }();
  return level;
}

// Never destroyed, and outside spdlog's registry, which belongs to the application.
spdlog::logger& logger() {
  static auto* const instance = [] {
    auto* made = new spdlog::logger("polykern", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("%n: %l: %v");
    made->set_level(spdlog::level::debug);
    return made;
  }();
  return *instance;
}

}  // namespace

void set_log_level(LogLevel level) { current_level() = level; }

bool core::logs(LogLevel level) { return level <= current_level().load(); }

void core::warn_once(const std::vector<std::string>& messages) {
  if (messages.empty() || !logs(LogLevel::warning)) return;
  constexpr std::size_t kMostRemembered = 256;
  static std::mutex mutex;
  static auto& logged = *new std::set<std::string>;  // never destroyed, so that it can run during exit
  const std::scoped_lock lock(mutex);
  if (logged.size() > kMostRemembered) logged.clear();
  for (const std::string& message : messages) {
    if (logged.insert(message).second) write_log(LogLevel::warning, message);
  }
}

void core::write_log(LogLevel level, std::string_view message) {
  const auto severity = level == LogLevel::warning ? spdlog::level::warn
                        : level == LogLevel::info  ? spdlog::level::info
                                                   : spdlog::level::debug;
  logger().log(severity, spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace polykern
