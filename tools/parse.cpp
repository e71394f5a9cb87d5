#include "parse.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>
#include <numeric>
#include <polykern/error.hpp>
#include <polykern/runtime.hpp>

#include "flag_names.hpp"

namespace polykern::cli {
namespace {

CLI::Option* declare(CLI::App& app, const Setting& setting) {
  const std::string names = setting.positional ? setting.name : flags_of(setting.name);
  if (setting.kind == Kind::toggle) return app.add_flag(names)->description(setting.help);
  CLI::Option* declared = app.add_option(names)->description(setting.help)->type_name(setting.value);
  if (setting.kind == Kind::required) return declared->required();
  if (setting.kind != Kind::repeated) return declared->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  if (setting.positional)
    return declared->expected(0, -1)->allow_extra_args()->multi_option_policy(
        CLI::MultiOptionPolicy::TakeAll);
  return declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)->allow_extra_args(false);
}

// The Levenshtein distance.
std::size_t edits_between(std::string_view first, std::string_view second) {
  std::vector<std::size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : first) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t changed = diagonal + (letter == second[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({changed, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

[[noreturn]] void refuse_command(const std::vector<Command>& commands, const std::string& word) {
  const std::string typed = Settings().word("command", word);
  std::size_t fewest = 3;
  std::string advice;
  for (const Command& command : commands) {
    const std::size_t edits = command.name.starts_with(typed) ? 0 : edits_between(typed, command.name);
    if (edits >= std::min(fewest, typed.size())) continue;
    fewest = edits;
    advice = "did you mean `polykern " + command.name + "`? Otherwise ";
  }
  throw InputError("there is no command \"" + word + "\"; " + advice + "see `polykern --help`");
}

// Where the command's name stands: the first word that is neither a common option nor the value of one.
std::size_t place_of_command(const std::vector<std::string>& words) {
  std::size_t place = 0;
  for (; place < words.size() && words[place].starts_with('-'); ++place) {
    const std::string& word = words[place];
    const auto is_named = [&](const Setting& setting) {
      return setting.kind != Kind::toggle && flag_of(setting.name) == word;
    };
    const bool is_short_device = word.find_first_not_of("vq", 1) == word.size() - 1 && word.ends_with('d');
    if (is_short_device || std::ranges::any_of(common_settings(), is_named)) ++place;
  }
  return place;
}

// Takes `--` and all that follows off the words, so that CLI11 never sees a program's arguments.
std::vector<std::string> take_program(const std::vector<Command>& commands, std::vector<std::string>& words) {
  const std::size_t place = place_of_command(words);
  if (place >= words.size()) return {};
  const auto command = std::ranges::find(commands, words[place], &Command::name);
  const auto dashes = std::find(words.begin() + static_cast<std::ptrdiff_t>(place), words.end(), "--");
  if (dashes == words.end() || (command != commands.end() && !command->runs_program)) return {};
  std::vector<std::string> program(dashes + 1, words.end());
  words.erase(dashes, words.end());
  return program;
}

// `help [COMMAND]` becomes `[COMMAND] --help`. CLI11 takes the words last first.
std::vector<std::string> words_to_parse(const std::vector<Command>& commands,
                                        std::vector<std::string> words) {
  const std::size_t place = place_of_command(words);
  const bool asks_help = std::ranges::count(words, "--help") + std::ranges::count(words, "-h") +
                             std::ranges::count(words, "--version") !=
                         0;
  if (place < words.size() && words[place] == "help") {
    words.erase(words.begin() + static_cast<std::ptrdiff_t>(place));
    words.emplace_back("--help");
  }
  if (!asks_help && place < words.size() && !words[place].starts_with('-') &&
      std::ranges::count(commands, words[place], &Command::name) == 0)
    refuse_command(commands, words[place]);
  std::ranges::reverse(words);
  return words;
}

}  // namespace

std::vector<Setting> common_settings() {
  return {{.name = "device",
           .value = "SELECTOR",
           .help = "opencl:0, cuda:0, openmp, serial, gpu, cpu, part of a name, a+b, together or auto; to "
                   "measure several, a,b or all",
           .choices = {"auto", "all", "together", "cpu", "gpu", "cuda", "opencl", "openmp", "serial"}},
          {"json", "", "Print one JSON object and nothing else", Kind::toggle},
          {"threads", "N", "Threads for openmp"},
          {"memory_limit", "SIZE", "Use no more device memory than this, such as 256M"},
          {"trace", "FILE", "Write a timeline in Chrome's trace format"},
          {"verbose", "", "Log more; twice for still more", Kind::toggle},
          {"quiet", "", "Print no notes, progress or summary", Kind::toggle}};
}

bool asks_for_json(int argc, char** argv) {
  const std::vector<std::string_view> words(argv, argv + argc);
  return std::ranges::find(words, "--json") < std::ranges::find(words, "--");
}

Parsed parse(const std::vector<Command>& commands, int argc, char** argv) {
  CLI::App app(kSummary, "polykern");
  app.allow_windows_style_options(false);  // a path may start with a slash
  app.set_version_flag("--version", "polykern " + std::string(version()));
  app.require_subcommand(0, 1);
  std::multimap<const CLI::App*, std::pair<std::string, const CLI::Option*>> declared;
  // The common options may stand before the subcommand too.
  for (const Setting& setting : common_settings())
    declared.emplace(&app, std::pair(setting.name, declare(app, setting)));
  for (const Command& command : commands) {
    CLI::App* sub =
        app.add_subcommand(command.name, command.summary)->footer("Example:\n  " + command.example_line());
    for (const Setting& setting : command.settings)
      declared.emplace(sub, std::pair(setting.name, declare(*sub, setting)));
    for (const Setting& setting : common_settings())
      declared.emplace(sub, std::pair(setting.name, declare(*sub, setting)->group("Common options")));
  }
  app.footer("Example:\n  polykern fractal mandelbrot --size 1920x1080 -o mandelbrot.png");

  std::vector<std::string> words(argv + 1, argv + argc);
  std::vector<std::string> program = take_program(commands, words);
  try {
    app.parse(words_to_parse(commands, words));
  } catch (const CLI::CallForVersion& request) {
    return {.help = std::string(request.what()) + '\n'};
  } catch (const CLI::CallForHelp&) {
    return {.help = app.help()};
  } catch (const CLI::ParseError& error) {
    const std::string where =
        app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + ' ';
    const bool lacks_dashes = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr && program.empty() &&
                              std::ranges::any_of(commands, [&](const Command& command) {
                                return command.runs_program && command.name + ' ' == where;
                              });
    throw InputError(std::string(error.what()) + (lacks_dashes ? "; put -- before the program" : "") +
                     "; see `polykern " + where + "--help`");
  }
  if (app.get_subcommands().empty())
    throw InputError("a command is needed, such as `polykern devices`; see `polykern --help`");

  const CLI::App* chosen = app.get_subcommands().front();
  Parsed parsed{.command = &*std::ranges::find(commands, chosen->get_name(), &Command::name)};
  for (const auto& [owner, option] : declared) {
    if ((owner == &app || owner == chosen) && option.second->count() != 0)
      parsed.settings.set(option.first, option.second->results());
  }
  if (parsed.command->runs_program) parsed.settings.set("program", std::move(program));
  return parsed;
}

}  // namespace polykern::cli
