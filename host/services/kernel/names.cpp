#include "host/services/kernel/names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/services/kernel/values.hpp"
#include "runtime/core/compiler_options.hpp"
#include "runtime/core/dtype.hpp"

namespace polykern::services {

bool has_name(const source::Defines& names, const std::string& name) {
  return std::ranges::count(names, name, &source::Defines::value_type::first) != 0;
}

void check_lets(const KernelJob& job) {
  source::Defines lets;
  for (const auto& [name, text] : job.let) {
    if (!is_c_name(name)) throw InputError(fmt::format("`let` needs a name as in C, not \"{}\"", name));
    if (has_name(job.build.defines, name) || has_name(lets, name))
      throw InputError(fmt::format("`let` gives {} a value, and it has one already", name));
    lets.emplace_back(name, text);
  }
}

source::Defines names_for(const KernelJob& job, const source::KernelSignature& kernel) {
  source::Defines names = core::macros_of(job.build, false);
  std::erase_if(names, [&](const auto& macro) { return has_name(job.let, macro.first); });
  source::Defines pending = job.let;
  for (std::size_t index = 0; index < std::min(kernel.parameters.size(), job.arguments.size()); ++index) {
    const source::Parameter& parameter = kernel.parameters[index];
    if (parameter.kind == source::ParameterKind::value && core::is_integer(parameter.element) &&
        parameter.lanes == 1 && !parameter.name.empty() && !has_name(names, parameter.name) &&
        !has_name(pending, parameter.name))
      pending.emplace_back(parameter.name, job.arguments[index]);
  }
  for (bool progressed = true; progressed;) {
    progressed = false;
    for (const auto& [name, text] : std::exchange(pending, {})) {
      const std::optional<std::int64_t> value = integer_value(text, names);
      value ? names.emplace_back(name, fmt::format("({})", *value)) : pending.emplace_back(name, text);
      progressed = progressed || value;
    }
  }
  // An argument that is left is reported when it is bound.
  for (const auto& [name, text] : pending) {
    if (!has_name(job.let, name)) continue;
    throw InputError(fmt::format(
        "`let` {}={} is not a whole number, or an expression over names that have one", name, text));
  }
  return names;
}

}  // namespace polykern::services
