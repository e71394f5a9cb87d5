#include <polykern/text.hpp>

#include "host/services/build/json.hpp"
#include "runtime/core/text.hpp"

namespace polykern {
namespace {

std::string parameter_list(const BuiltKernel& kernel) {
  if (!kernel.parameters) return "-";
  std::vector<std::string> declarations;
  for (const auto& [name, type] : *kernel.parameters)
    declarations.push_back(name.empty() ? type : type + ' ' + name);
  return '(' + core::joined(declarations) + ')';
}

std::string bytes_if_known(const std::optional<std::size_t>& bytes) {
  return bytes ? describe_bytes(*bytes) : "-";
}

}  // namespace

std::string to_text(const BuildReport& report) {
  Table table{{"kernel", ">registers", ">local", ">private", ">spills", "parameters"}};
  for (const BuiltKernel& kernel : report.kernels) {
    table.rows.push_back({kernel.name, kernel.registers ? std::to_string(*kernel.registers) : "-",
                          describe_bytes(kernel.local_memory_bytes),
                          bytes_if_known(kernel.private_memory_bytes), bytes_if_known(kernel.spilled_bytes),
                          parameter_list(kernel)});
  }
  Table refused{{"refused", "reason"}};
  for (const auto& [name, reason] : report.refused) refused.rows.push_back({name, reason});
  std::vector<std::string> parts;
  for (const Table* part : {&table, &refused}) {
    if (!part->rows.empty()) parts.push_back(to_text(*part));
  }
  return core::joined(parts, "\n");
}

std::string to_json(const BuildReport& report) { return core::json_text(report); }

}  // namespace polykern
