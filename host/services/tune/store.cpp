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
    return core::parse_json(text, file.string());
  } catch (const InputError& error) {
    throw InputError(std::string(error.what()) + ". It was left as it is: fix it, or move it away");
  }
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
  core::UserTuning& store = core::state_of(device).context().tuning;
  if (store.file().empty()) return {};
  const DeviceInfo& info = device.info();
  const Attempt& winner = tuning.winner.value();
  const core::Json measured{{"problem", tuning.problem},  // for whoever is sent the file
                            {"kernel_seconds", winner.seconds()},
                            {"default_seconds", tuning.default_seconds},
                            {"vendor", info.vendor},
                            {"architecture", info.architecture},
                            {"driver_version", info.driver_version},
                            {"version", version()}};
  const core::Json entry{{"routine", routine},
                         {"for", {{"device", info.name}, {"backend", name_of(info.backend)}}},
                         {"when", tuning.traits},
                         {"variant", winner.configuration.variant},
                         {"parameters", winner.configuration.parameters},
                         {"measured", measured}};
  core::Json document = read_store(store.file());
  auto& entries = document.at("entries").get_ref<core::Json::array_t&>();
  std::erase_if(entries, [&](const core::Json& other) {
    return std::ranges::all_of(std::array{"routine", "for", "when"}, [&](const char* key) {
      return other.value(key, core::Json()) == entry.at(key);
    });
  });
  entries.insert(entries.begin(), entry);
  os::write_file(store.file(), core::json_text(document));
  store.reload();
  return store.file();
}

}  // namespace polykern
