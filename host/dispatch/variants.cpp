#include "host/dispatch/variants.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <polykern/error.hpp>
#include <ranges>

#include "host/dispatch/sources.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/text.hpp"

namespace polykern::dispatch {
namespace {

struct Shipped {
  std::vector<core::Variant> variants;
  std::vector<core::TuningEntry> tuned;
};

const Shipped& shipped_for(const std::string& routine) {
  static std::mutex mutex;
  static auto* const parsed = new std::map<std::string, Shipped>;
  const std::scoped_lock lock(mutex);
  if (!parsed->contains(routine)) {
    const std::string variants = fmt::format("host/workloads/{}/variants.json", routine);
    const std::string tuned = fmt::format("host/workloads/{}/tuned.json", routine);
    parsed->emplace(routine, Shipped{core::parse_variants(embedded_text(variants), variants),
                                     core::parse_tuning(embedded_text(tuned), tuned)});
  }
  return parsed->at(routine);
}

Configuration configure(const core::Variant& variant,
                        const std::vector<const core::TuningEntry*>& narrowest_first) {
  Configuration configuration{variant.name, variant.defaults};
  for (const core::TuningEntry* entry : narrowest_first | std::views::reverse) {
    if (entry->variant != variant.name) continue;
    for (const auto& [name, value] : entry->parameters) {
      if (variant.defaults.contains(name))
        configuration.parameters[name] = value;  // a later version may drop one
    }
  }
  return configuration;
}

[[noreturn]] void refuse_variant(const Device& device, const std::string& routine, const std::string& name,
                                 const std::vector<core::Variant>& here) {
  std::vector<std::string> names;
  for (const core::Variant& variant : here) names.push_back(variant.name);
  const std::string message = fmt::format("{} has no variant \"{}\" for this job on {}; it has {}", routine,
                                          name, core::state_of(device).label(), core::joined(names));
  if (std::ranges::count(shipped_for(routine).variants, name, &core::Variant::name) == 0)
    throw InputError(message);
  throw UnsupportedError(message);
}

}  // namespace

std::vector<std::string> traits_of(const Job& job) {
  std::vector<std::string> traits = job.traits;
  traits.emplace_back(name_of(job.type));
  return traits;
}

std::vector<core::Variant> variants_for(const DeviceInfo& device, const std::string& routine,
                                        const std::vector<std::string>& traits) {
  std::vector<core::Variant> found;
  for (const core::Variant& variant : shipped_for(routine).variants) {
    const bool suits_job = variant.only_for.empty() ||
                           std::ranges::find_first_of(variant.only_for, traits) != variant.only_for.end();
    if (suits_job && std::ranges::count(variant.backends, name_of(device.backend)) != 0 &&
        variant.needs.fits(device))
      found.push_back(variant);
  }
  return found;
}

std::vector<Configuration> configurations_for(const Device& device, const std::string& routine,
                                              const std::vector<std::string>& traits,
                                              const CallOptions& options) {
  const std::vector<core::Variant> variants = variants_for(device.info(), routine, traits);
  std::vector<const core::TuningEntry*> entries =
      core::applicable(core::state_of(device).context().tuning.entries(), routine, device.info(), traits);
  std::ranges::copy(core::applicable(shipped_for(routine).tuned, routine, device.info(), traits),
                    std::back_inserter(entries));

  std::vector<Configuration> configurations;
  const auto consider = [&](const std::string& name) {
    const auto variant = std::ranges::find(variants, name, &core::Variant::name);
    if (variant == variants.end() || std::ranges::count(configurations, name, &Configuration::variant) != 0)
      return;
    configurations.push_back(configure(*variant, entries));
  };
  if (options.variant.empty()) {
    for (const core::TuningEntry* entry : entries) consider(entry->variant);
    consider("plain");
  } else {
    consider(options.variant);
    if (configurations.empty()) refuse_variant(device, routine, options.variant, variants);
  }

  Configuration& first = configurations.at(0);
  for (const auto& [name, value] : options.parameters) {
    if (!first.parameters.contains(name)) {
      throw InputError(fmt::format("the variant {} of {} has no parameter {}", first.variant, routine, name));
    }
    first.parameters[name] = value;
  }
  return configurations;
}

std::vector<Configuration> shipped_configurations(const std::string& routine,
                                                  const std::vector<core::Variant>& variants) {
  std::vector<Configuration> configurations;
  for (const core::Variant& variant : variants) {
    for (const core::TuningEntry& entry : shipped_for(routine).tuned) {
      if (entry.variant == variant.name) configurations.push_back(configure(variant, {&entry}));
    }
    configurations.push_back(configure(variant, {}));
  }
  return configurations;
}

}  // namespace polykern::dispatch
