#include "runtime/opencl/build_log.hpp"

#include <fmt/core.h>

#include <charconv>

#include "runtime/core/text.hpp"

namespace polykern::opencl {
namespace {

constexpr std::string_view kAnonymous = "<kernel>:";
constexpr std::string_view kDirective = "#line ";

std::size_t take_number(std::string_view& text) {
  std::size_t number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
  return number;
}

// "file:line" for a line of the text, counted from 1.
std::string origin_of(std::size_t line, const std::vector<std::string>& lines) {
  for (std::size_t above = std::min(line, lines.size() + 1); above-- > 1;) {
    std::string_view directive = lines[above - 1];
    if (!directive.starts_with(kDirective)) continue;
    directive.remove_prefix(kDirective.size());
    const std::size_t first = take_number(directive);
    if (directive.size() > 3)
      return fmt::format("{}:{}", directive.substr(2, directive.size() - 3), first + line - above - 1);
  }
  return fmt::format("{}{}", kAnonymous, line);
}

}  // namespace

std::string with_original_lines(std::string_view log, std::string_view source) {
  const std::vector<std::string> lines =
      core::contains(log, kAnonymous) ? core::split(source, '\n') : std::vector<std::string>();
  std::string mended;
  for (std::size_t found = 0; (found = log.find(kAnonymous)) != std::string_view::npos;) {
    mended += log.substr(0, found);
    log.remove_prefix(found + kAnonymous.size());
    mended += origin_of(take_number(log), lines);
  }
  return mended.append(log);
}

}  // namespace polykern::opencl
