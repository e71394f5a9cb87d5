#include "runtime/opencl/build_log.hpp"

#include <fmt/core.h>

#include <charconv>

#include "runtime/core/emulators.hpp"
#include "runtime/core/text.hpp"

namespace polykern::opencl {
namespace {

constexpr std::string_view kDirective = "#line ";

std::size_t take_number(std::string_view& text) {
  std::size_t number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
  return number;
}

// "file:line" for a line of the text, counted from 1.
std::string origin_of(std::size_t line, const std::vector<std::string>& lines, std::string_view anonymous) {
  for (std::size_t above = std::min(line, lines.size() + 1); above-- > 1;) {
    std::string_view directive = lines[above - 1];
    if (!directive.starts_with(kDirective)) continue;
    directive.remove_prefix(kDirective.size());
    const std::size_t first = take_number(directive);
    if (directive.size() > 3)
      return fmt::format("{}:{}", directive.substr(2, directive.size() - 3), first + line - above - 1);
  }
  return fmt::format("{}{}", anonymous, line);
}

std::string rewrite(std::string_view log, std::string_view source, std::string_view anonymous) {
  const std::vector<std::string> lines = core::split(source, '\n');
  std::string rewritten;
  for (std::size_t found = 0; (found = log.find(anonymous)) != std::string_view::npos;) {
    rewritten += log.substr(0, found);
    log.remove_prefix(found + anonymous.size());
    rewritten += origin_of(take_number(log), lines, anonymous);
  }
  return rewritten.append(log);
}

}  // namespace

std::string with_original_lines(std::string_view log, std::string_view source, const DeviceInfo& device) {
  // The compiler's file name for the whole source.
  const std::string_view anonymous = core::is_oclgrind(device) ? "input.cl:" : "<kernel>:";
  return core::contains(log, anonymous) ? rewrite(log, source, anonymous) : std::string(log);
}

}  // namespace polykern::opencl
