#include "runtime/source/branches.hpp"

#include <fmt/core.h>

#include "runtime/source/lines.hpp"

namespace polykern::source {
namespace {

bool affects_macros(const LogicalLine& line) {
  if (line.directive == "pragma") return leading_identifier(line.code).ends_with("_macro");
  if (line.directive == "include") return line.code.starts_with('<');
  return starts_branch(line) || line.directive == "endif" || line.directive == "define" ||
         line.directive == "undef";
}

std::string empty_kernel(std::string_view name, Language language) {
  return fmt::format("{} void {}(void) {{}}\n",
                     language == Language::cuda ? "extern \"C\" __global__" : "__kernel", name);
}

}  // namespace

std::string directives_of(std::string_view expanded) {
  std::string text;
  for (const LogicalLine& line : logical_lines(expanded)) {
    if (affects_macros(line)) text += line.text;
  }
  return text;
}

BranchProbe branch_probe(std::string_view expanded, Language language) {
  BranchProbe probe{
      empty_kernel("polykern_always", language)};  // some drivers refuse a program with no kernel
  for (const LogicalLine& line : logical_lines(directives_of(expanded))) {
    probe.text += line.text;
    if (!starts_branch(line)) continue;
    probe.kernels.push_back(fmt::format("polykern_branch_{}", probe.kernels.size()));
    probe.text += empty_kernel(probe.kernels.back(), language);
  }
  return probe;
}

}  // namespace polykern::source
