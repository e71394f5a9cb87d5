#include <fmt/core.h>

#include <ranges>

#include "host/routine/state.hpp"
#include "runtime/backends.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/text.hpp"

namespace polykern {
namespace {

bool applies(const Variant& variant, const DeviceInfo& device, const std::vector<std::string>& traits) {
  return (variant.only_for.empty() ||
          std::ranges::find_first_of(variant.only_for, traits) != variant.only_for.end()) &&
         (variant.backends.empty() ? device.capabilities().builds_programs
                                   : std::ranges::count(variant.backends, name_of(device.backend)) != 0) &&
         variant.needs.fits(device);
}

Configuration configure(const Variant& variant,
                        const std::vector<const core::TuningEntry*>& narrowest_first) {
  Configuration configuration{variant.name};
  for (const Tunable& parameter : variant.parameters) {
    std::int64_t& value = configuration.parameters[parameter.name] = parameter.default_value;
    for (const core::TuningEntry* entry : narrowest_first | std::views::reverse) {
      if (entry->variant == variant.name && entry->parameters.contains(parameter.name))
        value = entry->parameters.at(parameter.name);
    }
  }
  return configuration;
}

}  // namespace

Routine::State::State(RoutineOptions options) : RoutineOptions(std::move(options)) {
  if (name.empty()) throw InputError("a routine needs a name");
  if (const auto path = find("tuned.json")) tuned = core::parse_tuning(text_of(*path), *path);
  if (variants.empty()) {
    const auto path = find("variants.json");
    variants = path ? core::parse_variants(text_of(*path), *path) : std::vector{Variant{"plain"}};
  }
  for (const Variant& variant : variants) {
    if (variant.name.empty()) throw InputError(name + ": a variant needs a name");
    for (const std::string& backend : variant.backends) {
      if (std::ranges::count(backends(), backend, &BackendTraits::name) == 0)
        throw InputError(fmt::format("{}: the variant {} lists \"{}\", which is no back end", name,
                                     variant.name, backend));
    }
  }
}

Routine::Routine(RoutineOptions options) : state_(std::make_shared<State>(std::move(options))) {}

const std::string& Routine::name() const { return state_->name; }

const std::vector<Variant>& Routine::variants() const { return state_->variants; }

std::vector<Variant> Routine::variants(const DeviceInfo& device,
                                       const std::vector<std::string>& traits) const {
  std::vector<Variant> found = state_->variants;
  std::erase_if(found, [&](const Variant& variant) { return !applies(variant, device, traits); });
  return found;
}

std::vector<Configuration> Routine::configurations(const Device& device,
                                                   const std::vector<std::string>& traits,
                                                   const CallOptions& options) const {
  const std::vector<Variant>& all = state_->variants;
  std::vector<const core::TuningEntry*> entries =
      core::applicable(core::state_of(device).context().tuning.entries(), name(), device.info(), traits);
  std::ranges::copy(core::applicable(state_->tuned, name(), device.info(), traits),
                    std::back_inserter(entries));

  std::vector<Configuration> found;
  const auto consider = [&](const std::string& wanted) {
    const auto variant = std::ranges::find_if(
        all, [&](const Variant& one) { return one.name == wanted && applies(one, device.info(), traits); });
    if (variant != all.end() && std::ranges::count(found, wanted, &Configuration::variant) == 0)
      found.push_back(configure(*variant, entries));
    return variant != all.end();
  };
  if (options.variant.empty()) {
    for (const core::TuningEntry* entry : entries) consider(entry->variant);
    // Code that was written for the host comes before kernels, which need a compiler there.
    const auto plain = std::ranges::find(all, "plain", &Variant::name);
    if (device.info().capabilities().runs_host_code && (plain == all.end() || plain->backends.empty())) {
      for (const Variant& variant : all) {
        if (!variant.backends.empty()) consider(variant.name);
      }
    }
    if (!consider("plain")) std::ranges::for_each(all, consider, &Variant::name);
    if (found.empty())
      throw UnsupportedError(
          fmt::format("{} has no variant for this job on {}", name(), core::state_of(device).label()));
  } else if (!consider(options.variant)) {
    std::vector<std::string> names;
    for (const Variant& variant : variants(device.info(), traits)) names.push_back(variant.name);
    const std::string message =
        fmt::format("{} has no variant \"{}\" for this job on {}; it has {}", name(), options.variant,
                    core::state_of(device).label(), names.empty() ? "none" : core::joined(names));
    if (std::ranges::count(all, options.variant, &Variant::name) == 0) throw InputError(message);
    throw UnsupportedError(message);
  }

  for (const auto& [parameter, value] : options.parameters) {
    if (!found[0].parameters.contains(parameter))
      throw InputError(
          fmt::format("{}: the variant {} has no parameter {}", name(), found[0].variant, parameter));
    found[0].parameters[parameter] = value;
  }
  return found;
}

std::vector<Configuration> Routine::shipped_configurations(const std::vector<Variant>& variants) const {
  std::vector<Configuration> found;
  for (const Variant& variant : variants) {
    for (const core::TuningEntry& entry : state_->tuned) {
      if (entry.variant == variant.name) found.push_back(configure(variant, {&entry}));
    }
    found.push_back(configure(variant, {}));
  }
  return found;
}

std::string to_text(const Configuration& configuration) {
  std::string text = configuration.variant;
  for (const auto& [name, value] : configuration.parameters) text += fmt::format(" {}={}", name, value);
  return text;
}

std::vector<std::string> traits_of(const Job& job) {
  std::vector<std::string> traits = job.traits;
  if (job.type || !job.operands.empty())
    traits.emplace_back(name_of(job.type ? *job.type : job.operands[0].array.dtype()));
  return traits;
}

}  // namespace polykern
