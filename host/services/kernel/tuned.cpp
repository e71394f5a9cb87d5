#include "host/services/kernel/tuned.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/services/kernel/kernel_file.hpp"
#include "host/services/kernel/names.hpp"
#include "host/services/kernel/values.hpp"
#include "host/services/tune/store.hpp"
#include "runtime/core/compiler_options.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

source::Defines macros_for(const Device& device, const KernelJob& job) {
  return core::macros_of(job.build, device.info().capabilities().builds_cuda);
}

bool is_default(const KernelJob& job, const std::string& name) {
  return std::ranges::count(job.defaults, name) != 0;
}

// Returns what it took, as in "TILE=16".
std::vector<std::string> take_macros(const core::KernelTuning& stored, const Device& device, KernelJob& job) {
  const source::Defines given = macros_for(device, job);
  std::vector<std::string> taken;
  for (const auto& [name, value] : stored.defines) {
    if (has_name(given, name) && !is_default(job, name)) continue;
    job.build.defines.emplace_back(name, value);
    taken.push_back(name + '=' + value);
  }
  return taken;
}

// In numbers. Throws InputError, with the reason, if it does not suit the range.
std::string local_for(const Extents& global, const std::string& stored, const source::Defines& names) {
  const Extents local = parse_range(stored, names);
  if (local.rank() != global.rank()) throw InputError("the range has another number of axes");
  std::vector<std::string> sizes;
  for (unsigned axis = 0; axis < local.rank(); ++axis) {
    if (global[axis] % local[axis] != 0)
      throw InputError(fmt::format("{} does not divide the global size {}", local[axis], global[axis]));
    sizes.push_back(std::to_string(local[axis]));
  }
  return core::joined(sizes, ",");
}

// Empty if the stored size cannot apply.
std::string stored_local(const core::KernelTuning& stored, const Device& device, const KernelJob& job,
                         const std::function<void(std::string_view)>& on_notice) {
  source::Defines names;
  Extents global;
  try {
    names = names_for(job, KernelFile(device, job, false).signature());
    global = parse_range(job.global, names);
  } catch (const Error&) {  // the job's own fault, which running it explains
    return "";
  }
  // The group must suit what the compiler sees, so here a macro hides a `let`.
  std::ranges::copy(macros_for(device, job), std::back_inserter(names));
  try {
    return local_for(global, stored.local, names);
  } catch (const InputError& error) {
    on_notice(fmt::format("the tuned `local` {} is not used: {}", stored.local, error.what()));
    return "";
  }
}

source::Defines values_in_effect(const core::KernelTuning& stored, const Device& device,
                                 const KernelJob& job) {
  std::map<std::string, std::string> values;
  for (const auto& [name, value] : macros_for(device, job)) {
    if (stored.defines.contains(name)) values[name] = value;
  }
  return {values.begin(), values.end()};
}

// The macros go first, since they may choose what is included.
bool has_source(const core::KernelTuning& stored, const Device& device, KernelJob job) {
  take_macros(stored, device, job);
  try {
    return KernelFile(device, job, false).digest() == stored.source;
  } catch (const BuildError&) {  // with another source's macros
    return false;
  }
}

}  // namespace

std::optional<source::Defines> take_tuned_values(const Device& device, KernelJob& job,
                                                 const std::function<void(std::string_view)>& on_notice) {
  std::vector<core::KernelTuning> candidates;
  try {
    // Oclgrind is never tuned for: it is there to check what runs elsewhere.
    candidates = stored_kernels(device, /*of_any_device=*/job.oclgrind);
  } catch (const InputError& error) {
    on_notice(fmt::format("warning: `tuned` is without effect: {}", error.what()));
    return std::nullopt;
  }
  bool has_changed = false;
  for (const core::KernelTuning& stored : candidates) {
    if (!job.kernel.empty() && job.kernel != stored.kernel) continue;
    if (!has_source(stored, device, job)) {
      has_changed = has_changed || stored.files == stored_paths(job);
      continue;
    }
    std::vector<std::string> taken = take_macros(stored, device, job);
    if ((job.local.empty() || is_default(job, "local")) && !stored.local.empty()) {
      if (const std::string local = stored_local(stored, device, job, on_notice); !local.empty())
        taken.push_back("`local` " + (job.local = local));
    }
    on_notice(taken.empty() ? "every macro that was tuned is given explicitly, so none is used"
                            : fmt::format("tuned for {}: {}",
                                          job.oclgrind ? "the device that was tuned last" : device.info().id,
                                          core::joined(taken)));
    return values_in_effect(stored, device, job);
  }
  on_notice(fmt::format("warning: {} {} on {}, so no tuned values are used; `polykern tune` stores them",
                        program_name(job),
                        has_changed ? "has changed since it was tuned" : "has not been tuned",
                        job.oclgrind ? "any device" : device.info().id));
  return std::nullopt;
}

void record_tuned_values(const source::Defines& macros, const Extents& local, Result& result) {
  for (const auto& [name, text] : macros) {
    if (const std::optional<std::int64_t> value = integer_value(text, macros))
      result.report.parameters[name] = *value;
  }
  for (unsigned axis = 0; axis < local.rank(); ++axis)
    result.report.parameters[fmt::format("local_{}", "xyz"[axis])] = static_cast<std::int64_t>(local[axis]);
  result.details.emplace_back("tuned", assignments_of(macros));
}

}  // namespace polykern::services
