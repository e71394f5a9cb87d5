#include "host/services/tune/store.hpp"

#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/json.hpp"
#include "runtime/os/files.hpp"

namespace polykern {
namespace {

core::Json read_store(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) return {{"schema", 1}, {"entries", core::Json::array()}};
  try {
    const std::string text = os::read_file(file);
    core::parse_tuning(text, file.string());
    core::parse_kernel_tuning(text, file.string());
    return core::parse_json(text, file.string());
  } catch (const InputError& error) {
    throw InputError(std::string(error.what()) + ". It was left as it is: fix it, or move it away");
  }
}

core::Json match_for(const DeviceInfo& info) {
  return {{"device", info.name}, {"backend", name_of(info.backend)}};
}

// Puts the entry first in a list of the file, in place of those that it `replaces`.
std::filesystem::path store_entry(const Device& device, const Tuning& tuning, const char* list,
                                  core::Json entry, const std::function<bool(const core::Json&)>& replaces) {
  core::UserTuning& store = core::state_of(device).context().tuning;
  if (store.file().empty()) return {};
  const DeviceInfo& info = device.info();
  entry["measured"] = {{"problem", tuning.problem},  // for whoever is sent the file
                       {"kernel_seconds", tuning.winner.value().seconds()},
                       {"default_seconds", tuning.default_seconds},
                       {"vendor", info.vendor},
                       {"architecture", info.architecture},
                       {"driver_version", info.driver_version},
                       {"version", version()}};
  core::Json document = read_store(store.file());
  if (!document.contains(list)) document[list] = core::Json::array();
  auto& entries = document.at(list).get_ref<core::Json::array_t&>();
  std::erase_if(entries, replaces);
  entries.insert(entries.begin(), entry);
  os::write_file(store.file(), core::json_text(document));
  store.reload();
  return store.file();
}

bool agree_in(const core::Json& one, const core::Json& other, std::initializer_list<const char*> keys) {
  return std::ranges::all_of(keys,
                             [&](const char* key) { return other.value(key, core::Json()) == one.at(key); });
}

}  // namespace

std::filesystem::path default_tuning_file() { return core::UserTuning::default_file(); }

void services::require_usable_store(const Device& device) {
  const core::Context& context = core::state_of(device).context();
  const std::filesystem::path& file = context.tuning.file();
  if (context.options.tuning_file == "") return;
  if (file.empty()) throw InputError("there is nowhere to store tuning: set XDG_CONFIG_HOME");
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  const os::AtomicFile never_committed(file);
  read_store(file);
}

std::filesystem::path services::store_winner(const std::string& routine, const Device& device,
                                             const Tuning& tuning) {
  const Configuration& winner = tuning.winner.value().configuration;
  const core::Json entry{{"routine", routine},
                         {"for", match_for(device.info())},
                         {"when", tuning.traits},
                         {"variant", winner.variant},
                         {"parameters", winner.parameters}};
  return store_entry(device, tuning, "entries", entry, [&](const core::Json& other) {
    return agree_in(entry, other, {"routine", "for", "when"});
  });
}

std::filesystem::path services::store_winner(const core::KernelTuning& kernel, const Device& device,
                                             const Tuning& tuning) {
  const core::Json entry{{"kernel", kernel.kernel},   {"source", kernel.source},
                         {"files", kernel.files},     {"for", match_for(device.info())},
                         {"defines", kernel.defines}, {"local", kernel.local}};
  return store_entry(device, tuning, "kernels", entry, [&](const core::Json& other) {
    return agree_in(entry, other, {"kernel", "for", "source"}) ||
           agree_in(entry, other, {"kernel", "for", "files"});
  });
}

std::vector<core::KernelTuning> services::stored_kernels(const Device& device, bool of_any_device) {
  const std::filesystem::path& file = core::state_of(device).context().tuning.file();
  if (std::error_code unknown; !std::filesystem::exists(file, unknown)) return {};
  std::vector<core::KernelTuning> found =
      core::parse_kernel_tuning(os::read_file(file, core::kLargestTuningFile), file.string());
  if (of_any_device) return found;
  std::erase_if(found, [&](const core::KernelTuning& one) { return !one.devices.fits(device.info()); });
  std::ranges::stable_sort(found, std::greater{},
                           [](const core::KernelTuning& one) { return one.devices.specificity(); });
  return found;
}

std::vector<std::string> services::stored_paths(const KernelJob& job) {
  std::vector<std::string> paths;
  for (const std::filesystem::path& file : job.files())
    paths.push_back(std::filesystem::absolute(file).lexically_normal().string());
  return paths;
}

}  // namespace polykern
