#include "runtime/core/tuning.hpp"

#include <algorithm>
#include <polykern/error.hpp>

#include "runtime/core/kernel_tuning.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/system.hpp"

namespace polykern {

bool DeviceMatch::fits(const DeviceInfo& info) const {
  const auto allows = [](std::string_view wanted, std::string_view actual) {
    return wanted.empty() || wanted == actual;
  };
  const bool is_part = device.size() > 2 && device.starts_with('*') && device.ends_with('*');
  const bool name_fits =
      is_part ? core::contains(info.name, device.substr(1, device.size() - 2)) : allows(device, info.name);
  const bool architecture_fits =
      architecture.ends_with('*')
          ? info.architecture.starts_with(std::string_view(architecture).substr(0, architecture.size() - 1))
          : allows(architecture, info.architecture);
  return name_fits && architecture_fits && allows(type, name_of(info.type)) &&
         allows(backend, name_of(info.backend)) &&
         core::contains(core::lower_case(info.vendor), core::lower_case(vendor));
}

int DeviceMatch::specificity() const {
  int rank = 0;
  for (const std::string* field : {&device, &architecture, &vendor, &type, &backend}) {
    rank = 2 * rank + (field->empty() ? 0 : 1);
  }
  return rank;
}

namespace core {

std::vector<const TuningEntry*> applicable(const std::vector<TuningEntry>& entries, std::string_view routine,
                                           const DeviceInfo& info, const std::vector<std::string>& traits) {
  const auto job_has = [&](const std::string& trait) { return std::ranges::count(traits, trait) != 0; };
  std::vector<const TuningEntry*> found;
  for (const TuningEntry& entry : entries) {
    if (entry.routine == routine && entry.devices.fits(info) && std::ranges::all_of(entry.traits, job_has)) {
      found.push_back(&entry);
    }
  }
  std::ranges::stable_sort(found, std::greater{}, [](const TuningEntry* entry) {
    return std::pair(entry->devices.specificity(), entry->traits.size());
  });
  return found;
}

std::filesystem::path UserTuning::default_file() {
  const std::filesystem::path folder = os::config_folder();
  return folder.empty() ? folder : folder / "tuning.json";
}

const std::vector<TuningEntry>& UserTuning::entries() {
  std::call_once(read_, &UserTuning::reload, this);
  return *latest_;
}

void UserTuning::reload() {
  const std::scoped_lock lock(mutex_);
  std::vector<TuningEntry>& entries = versions_.emplace_back();
  try {
    if (std::error_code ignored; !file_.empty() && std::filesystem::exists(file_, ignored))
      entries = parse_tuning(os::read_file(file_, kLargestTuningFile), file_.string());
  } catch (const InputError& error) {
    log(LogLevel::warning, "{}; using the shipped tuning instead", error.what());
  }
  latest_ = &entries;
}

}  // namespace core
}  // namespace polykern
