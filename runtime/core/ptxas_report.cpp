#include "runtime/core/ptxas_report.hpp"

#include <algorithm>
#include <charconv>

#include "runtime/core/text.hpp"

namespace polykern::core {
namespace {

// 256 for " bytes smem" in "Used 32 registers, 256 bytes smem".
template <class Number>
void read_figure(std::string_view line, std::string_view unit, Number& figure) {
  const std::size_t end = line.find(unit);
  if (end == std::string_view::npos) return;
  std::string_view digits = line.substr(0, end);
  digits.remove_prefix(digits.find_last_not_of("0123456789") + 1);
  std::from_chars(digits.data(), digits.data() + digits.size(), figure);
}

std::string_view text_after(std::string_view line, std::string_view phrase) {
  const std::size_t start = line.find(phrase);
  return start == std::string_view::npos ? "" : line.substr(start + phrase.size());
}

// A line of the report goes on in one that starts "ptxas         .", or with spaces from a driver.
bool is_report_line(std::string_view line) {
  return line.starts_with("ptxas info") || line.ends_with(" bytes spill loads");
}

// NVIDIA's OpenCL says this of every kernel, whatever its source.
bool is_noise(std::string_view line) {
  return contains(line, "is a kernel, so overriding noinline attribute");
}

}  // namespace

PtxasReport read_ptxas_report(std::string_view log) {
  PtxasReport report;
  std::string kernel;
  std::string function;  // the kernel, or one that it calls
  while (!log.empty()) {
    const std::string_view line = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(line.size() + 1, log.size()));
    if (is_noise(line)) continue;
    if (!is_report_line(line)) {
      report.messages.append(line).push_back('\n');
    } else if (const auto quoted = text_after(line, "Compiling entry function '"); !quoted.empty()) {
      kernel = function = quoted.substr(0, quoted.find('\''));
    } else if (const auto name = text_after(line, "Function properties for "); !name.empty()) {
      function = trimmed(name);
    } else if (!kernel.empty() && function == kernel) {
      Resources& resources = report.kernels[kernel];
      read_figure(line, " registers", resources.registers);
      read_figure(line, " bytes smem", resources.shared_bytes);
      read_figure(line, " bytes stack frame", resources.stack_bytes);
      read_figure(line, " bytes spill stores", resources.spilled_bytes);
    }
  }
  report.messages = std::string(trimmed(report.messages));
  return report;
}

}  // namespace polykern::core
