#include "host/services/kernel/tuned.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/services/kernel/kernel_file.hpp"
#include "host/services/tune/store.hpp"
#include "runtime/core/compiler_options.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

// Returns what it took, as in "TILE=16".
std::vector<std::string> take_stored(const core::KernelTuning& stored, const Device& device, KernelJob& job) {
  source::Defines given = core::macros_of(job.build, device.info().capabilities().builds_cuda);
  given.insert(given.end(), job.let.begin(), job.let.end());
  std::vector<std::string> taken;
  for (const auto& [name, value] : stored.defines) {
    if (std::ranges::count(given, name, &source::Defines::value_type::first) != 0) continue;
    job.build.defines.emplace_back(name, value);
    taken.push_back(name + '=' + value);
  }
  if (job.local.empty() && !stored.local.empty()) {
    job.local = stored.local;
    taken.push_back("`local` " + stored.local);
  }
  return taken;
}

// The macros go first, since they may choose what is included.
bool has_source(const core::KernelTuning& stored, const Device& device, KernelJob job) {
  take_stored(stored, device, job);
  try {
    return KernelFile(device, job, false).digest() == stored.source;
  } catch (const BuildError&) {  // with another source's macros
    return false;
  }
}

}  // namespace

KernelJob with_tuned_values(const Device& device, const KernelJob& job,
                            const std::function<void(std::string_view)>& on_notice) {
  std::vector<core::KernelTuning> candidates;
  try {
    candidates = stored_kernels(device);
  } catch (const InputError& error) {
    on_notice(fmt::format("warning: `tuned` is without effect: {}", error.what()));
    return job;
  }
  bool has_changed = false;
  for (const core::KernelTuning& stored : candidates) {
    if (!job.kernel.empty() && job.kernel != stored.kernel) continue;
    if (!has_source(stored, device, job)) {
      has_changed = has_changed || stored.files == stored_paths(job);
      continue;
    }
    KernelJob tuned = job;
    const std::vector<std::string> taken = take_stored(stored, device, tuned);
    on_notice(taken.empty() ? "every value that was tuned is given explicitly, so none is used"
                            : fmt::format("tuned for {}: {}", device.info().id, core::joined(taken)));
    return tuned;
  }
  on_notice(fmt::format(
      "warning: {} {} on {}, so no tuned values are used; `polykern tune` stores them", program_name(job),
      has_changed ? "has changed since it was tuned" : "has not been tuned", device.info().id));
  return job;
}

}  // namespace polykern::services
