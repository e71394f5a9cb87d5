#include "tools/tune/journal.hpp"

#include <fmt/core.h>

#include "host/bench/result.hpp"
#include "runtime/os/files.hpp"

namespace polykern::cli::tune {
namespace {

constexpr std::string_view kFile = "journal.json";

bench::Attempt attempt_from(const io::Value& record) {
  bench::Attempt attempt{{record["variant"].text(), bench::parameters_from(record["variant_parameters"])},
                         {}};
  if (const io::Value* seconds = record.find("kernel_seconds")) attempt.seconds = seconds->number();
  return attempt;
}

}  // namespace

io::Record to_record(const bench::Attempt& attempt) {
  io::Record record{{"variant", attempt.configuration.variant},
                    {"variant_parameters", bench::to_record(attempt.configuration.parameters)}};
  if (attempt.seconds) record.push_back({"kernel_seconds", *attempt.seconds});
  return record;
}

std::string describe(const Configuration& configuration) {
  std::string text = configuration.variant;
  for (const auto& [name, value] : configuration.parameters) text += fmt::format(" {}={}", name, value);
  return text;
}

Journal Journal::load(const std::filesystem::path& folder) {
  Journal journal;
  if (!std::filesystem::exists(folder / kFile)) return journal;
  const io::Value record = io::from_json(os::read_file(folder / kFile), kFile);
  for (const io::Value& attempt : record["attempts"].list())
    journal.attempts.push_back(attempt_from(attempt));
  if (const io::Value* winner = record.find("winner")) journal.winner = attempt_from(*winner);
  for (const io::Value& trait : record["traits"].list()) journal.traits.push_back(trait.text());
  journal.default_seconds = record["default_seconds"].number();
  journal.problem = record["problem"].text();
  journal.first_refusal = record["first_refusal"].text();
  journal.bad_input = record["bad_input"].text();
  return journal;
}

void Journal::save(const std::filesystem::path& folder) const {
  io::List tried;
  for (const bench::Attempt& attempt : attempts) tried.emplace_back(to_record(attempt));
  io::Record record{{"attempts", tried},  {"default_seconds", default_seconds}, {"traits", traits},
                    {"problem", problem}, {"first_refusal", first_refusal},     {"bad_input", bad_input}};
  if (winner) record.push_back({"winner", to_record(*winner)});
  os::write_file(folder / kFile, io::to_json(record));
}

}  // namespace polykern::cli::tune
