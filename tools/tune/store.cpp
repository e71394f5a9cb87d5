#include "tools/tune/store.hpp"

#include <algorithm>
#include <polykern/error.hpp>
#include <polykern/runtime.hpp>

#include "host/bench/result.hpp"
#include "host/io/formats.hpp"
#include "runtime/core/tuning.hpp"
#include "runtime/os/files.hpp"

namespace polykern::cli::tune {
namespace {

void replace_entry(const std::filesystem::path& file, const io::Record& entry) {
  io::Value document = io::Record{{"schema", 1}, {"entries", io::List()}};
  if (std::filesystem::exists(file)) {
    const std::string text = os::read_file(file);
    core::parse_tuning(text, file.string());
    document = io::from_json(text, file.string());
  }
  const auto key_of = [](const io::Value& one) {
    std::string key;
    for (const char* name : {"routine", "for", "when"})
      key += one.find(name) == nullptr ? "" : io::to_text(one[name]);
    return key;
  };
  auto& entries = std::get<io::List>(
      std::ranges::find(std::get<io::Record>(document.data), "entries", &io::Field::key)->value.data);
  std::erase_if(entries, [&](const io::Value& other) { return key_of(other) == key_of(entry); });
  entries.insert(entries.begin(), entry);
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  os::write_file(file, io::to_json(document));
}

}  // namespace

void require_usable_store() {
  const std::filesystem::path file = core::UserTuning::default_file();
  if (file.empty()) throw InputError("there is nowhere to store tuning: set XDG_CONFIG_HOME");
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  io::check_output_path(file, {".json"});
  if (!std::filesystem::exists(file)) return;
  try {
    core::parse_tuning(os::read_file(file), file.string());
  } catch (const InputError& error) {
    throw InputError(std::string(error.what()) + ". It was left as it is: mend it, or move it away");
  }
}

std::filesystem::path store_winner(const std::string& routine, const DeviceInfo& info,
                                   const Journal& journal) {
  const bench::Attempt& winner = journal.winner.value();
  // For whoever is sent the file.
  const io::Record measured{{"problem", journal.problem},
                            {"kernel_seconds", winner.seconds.value()},
                            {"default_seconds", journal.default_seconds},
                            {"vendor", info.vendor},
                            {"architecture", info.architecture},
                            {"driver_version", info.driver_version},
                            {"version", version()}};
  const io::Record entry{{"routine", routine},
                         {"for", io::Record{{"device", info.name}, {"backend", name_of(info.backend)}}},
                         {"when", journal.traits},
                         {"variant", winner.configuration.variant},
                         {"parameters", bench::to_record(winner.configuration.parameters)},
                         {"measured", measured}};
  const std::filesystem::path file = core::UserTuning::default_file();
  replace_entry(file, entry);
  return file;
}

}  // namespace polykern::cli::tune
