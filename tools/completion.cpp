#include "completion.hpp"

#include <fmt/format.h>

#include <future>
#include <polykern/process.hpp>
#include <polykern/workload.hpp>
#include <set>

#include "flag_names.hpp"
#include "parse.hpp"

namespace polykern::cli {
namespace {

// A driver that takes longer is left to `doctor`.
constexpr std::chrono::seconds kPatienceForDevices{2};

using Words = std::vector<std::string>;

Words spellings_of(const Setting& setting) {
  return setting.positional ? Words() : Settings{{"flags", flags_of(setting.name)}}.list("flags");
}

Words device_ids() {
  // Never destroyed, since that would wait for a hung driver.
  auto& listing = *new std::future(std::async(std::launch::async, [] {
    Words ids;
    for (const Device& device : Runtime({.probe_drivers = true, .worker = executable_path()}).devices())
      ids.push_back(device.info().id);
    return ids;
  }));
  return listing.wait_for(kPatienceForDevices) == std::future_status::ready ? listing.get() : Words();
}

// "NAME=", or once that is typed, the values that the tuner would try.
void add_parameters(Words& words, const Variant& variant, std::string_view typed) {
  for (const Tunable& parameter : variant.parameters) {
    const std::string start = parameter.name + '=';
    if (!typed.starts_with(start)) {
      words.push_back(start);
      continue;
    }
    for (const std::int64_t value : parameter.values) words.push_back(start + std::to_string(value));
  }
}

/// What the finished words of a command line say.
class Completer {
 public:
  Completer(const std::vector<Command>& commands, const Words& finished) : commands_(commands) {
    for (const std::string& word : finished) take(word);
  }

  void offer_for(const std::string& typed) {
    const std::size_t equals = typed.find('=');
    if (in_program_) return offer_files();
    if (awaited_ != nullptr) return offer_values(*awaited_, "", typed);
    if (const Setting* flag = flag_named(typed.substr(0, equals)); flag != nullptr && equals != typed.npos)
      return offer_values(*flag, typed.substr(0, equals + 1), typed.substr(equals + 1));
    if (typed.starts_with('-')) return offer_flags(typed);
    if (command_ == nullptr) {
      for (const Command& command : commands_) offer(command.name, typed, command.summary);
    } else if (const Setting* positional = next_positional()) {
      offer_values(*positional, "", typed);
    } else {
      offer_flags(typed);
    }
  }

 private:
  void take(const std::string& word) {
    if (awaited_ != nullptr) {
      given_.set(std::exchange(awaited_, nullptr)->name, {word});
    } else if (word.starts_with('-')) {
      const Setting* flag = flag_named(word);
      if (flag != nullptr && flag->kind != Kind::toggle) awaited_ = flag;
      in_program_ = in_program_ || word == "--";
    } else if (command_ != nullptr) {
      positionals_.push_back(word);
    } else if (const auto named = std::ranges::find(commands_, word, &Command::name);
               named != commands_.end()) {
      command_ = &*named;
      settings_.insert(settings_.begin(), named->settings.begin(), named->settings.end());
    }
  }

  const Setting* flag_named(const std::string& word) const {
    const auto found = std::ranges::find_if(settings_, [&](const Setting& setting) {
      return std::ranges::count(spellings_of(setting), word) != 0;
    });
    return found == settings_.end() ? nullptr : &*found;
  }

  const Setting* next_positional() const {
    std::size_t taken = positionals_.size();
    for (const Setting& setting : settings_) {
      if (setting.positional && (setting.kind == Kind::repeated || taken-- == 0)) return &setting;
    }
    return nullptr;
  }

  bool runs_cases() const { return std::ranges::count(settings_, "workloads", &Setting::name) != 0; }

  // The command's own, or those named, or else all.
  std::vector<Workload> workloads() const {
    const Words names = runs_cases() ? positionals_ : Words{command_->name};
    std::vector<Workload> found = builtin_workloads();
    if (!names.empty())
      std::erase_if(found, [&](const Workload& one) { return std::ranges::count(names, one.name) == 0; });
    return found;
  }

  Words values_of(const Setting& setting, std::string_view typed) const {
    Words words = setting.choices;
    if (setting.name == "device") std::ranges::copy(device_ids(), std::back_inserter(words));
    if (command_ == nullptr) return words;
    for (const Workload& workload : workloads()) {
      for (const Setting& own : workload.settings) {
        if (runs_cases() && own.name == setting.name)
          std::ranges::copy(own.choices, std::back_inserter(words));
      }
      for (const Variant& variant : workload.routine.variants()) {
        if (setting.name == "variant") words.push_back(variant.name);
        if (setting.name == "parameters" && given_.word("variant", variant.name) == variant.name)
          add_parameters(words, variant, typed);
      }
    }
    return words;
  }

  // Of a list or a team, only the last member is completed.
  void offer_values(const Setting& setting, const std::string& flag, const std::string& typed) {
    const std::string earlier = flag + typed.substr(0, typed.find_last_of(",+") + 1);
    for (const std::string& value : values_of(setting, typed)) {
      if (value != typed || !value.ends_with(':')) offer(earlier + value, flag + typed);
    }
    const std::string described = setting.value + setting.help;
    const bool takes_file = described.find("FILE") != described.npos || setting.value == "FOLDER";
    if (!takes_file) return;
    if (offered_.empty()) return offer_files();
    // A shell takes either words or files, so files that start as a word does go among the words.
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(".", ignored)) {
      if (!typed.empty() && entry.is_regular_file(ignored))
        offer(earlier + entry.path().filename().string(), flag + typed);
    }
  }

  void offer_flags(std::string_view typed) {
    for (const Setting& setting : settings_) {
      for (const std::string& flag : spellings_of(setting)) offer(flag, typed, setting.help);
    }
    offer("--help", typed);
    if (command_ == nullptr) offer("--version", typed);
  }

  static void offer_files() { fmt::print(":files\n"); }

  void offer(const std::string& word, std::string_view typed, std::string_view meaning = {}) {
    if (word.starts_with(typed) && offered_.insert(word).second)
      fmt::print("{}{}{}\n", word, meaning.empty() ? "" : "\t", meaning);
  }

  const std::vector<Command>& commands_;
  const Command* command_ = nullptr;
  std::vector<Setting> settings_ = common_settings();
  const Setting* awaited_ = nullptr;  // the flag whose value comes next
  Settings given_;
  Words positionals_;
  bool in_program_ = false;
  std::set<std::string> offered_;
};

}  // namespace

void complete(const std::vector<Command>& commands, std::vector<std::string> words) {
  if (words.empty()) words.emplace_back();
  Completer(commands, {words.begin(), words.end() - 1}).offer_for(words.back());
  std::fflush(stdout);
  exit_now(kDone);
}

}  // namespace polykern::cli
