#pragma once

#include <fmt/core.h>

#include <polykern/runtime.hpp>

namespace polykern::core {

bool logs(LogLevel level);
void write_log(LogLevel level, std::string_view message);
/// Logs those that it has not logged before. A loop of calls would repeat them thousands of times a second.
void warn_once(const std::vector<std::string>& messages);

template <class... Values>
void log(LogLevel level, fmt::format_string<Values...> format, Values&&... values) {
  if (logs(level)) write_log(level, fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace polykern::core
