// A profile as text, and as each kind of file.
#include <fmt/core.h>

#include <array>
#include <polykern/text.hpp>

#include "host/io/formats.hpp"
#include "host/results/json.hpp"
#include "host/services/profile/findings.hpp"
#include "host/services/record/json.hpp"
#include "host/services/report/formats.hpp"
#include "host/services/report/ratios.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"

namespace polykern {

POLYKERN_JSON(ProfileRow, name, device, calls, timed_calls, seconds, bytes)

namespace {

struct ProfileSection {
  const char* kind;
  const std::vector<ProfileRow>& rows;
};

std::array<ProfileSection, 4> sections_of(const Profile& profile) {
  return {{{"kernel", profile.kernels},
           {"transfer", profile.transfers},
           {"build", profile.builds},
           {"wait", profile.waits}}};
}

std::vector<std::string> devices_in(const Profile& profile) {
  std::vector<std::string> names;
  for (const auto& [kind, rows] : sections_of(profile)) {
    for (const ProfileRow& row : rows) {
      if (!row.device.empty() && std::ranges::count(names, row.device) == 0) names.push_back(row.device);
    }
  }
  return names;
}

std::string summary_of(const Profile& profile) {
  const std::vector<std::string> devices = devices_in(profile);
  std::string text =
      fmt::format("{} ran for {}", profile.words.front(), describe_seconds(profile.exit.seconds));
  if (!devices.empty()) text += " on " + core::joined(devices);
  if (profile.processes > 1) text += fmt::format(", in {} processes", profile.processes);
  if (!profile.exit.signal.empty())
    return fmt::format("{}, until a signal ended it ({})", text, profile.exit.signal);
  return profile.exit.status == 0 ? text
                                  : fmt::format("{}, and ended with status {}", text, profile.exit.status);
}

// An application may build dozens of programs, and only the slowest are worth a line.
Profile with_builds_folded(Profile profile) {
  constexpr std::size_t kShown = 8;
  if (profile.builds.size() <= kShown + 1) return profile;
  ProfileRow rest{fmt::format("({} others)", profile.builds.size() - kShown)};
  for (const ProfileRow& row : std::span(profile.builds).subspan(kShown)) {
    rest.timed_calls = rest.calls += row.calls;
    rest.seconds += row.seconds;
    std::ranges::copy(row.samples.seconds, std::back_inserter(rest.samples.seconds));
  }
  profile.builds.resize(kShown);
  profile.builds.push_back(rest);
  return profile;
}

std::vector<Table> tables_of(const Profile& profile) {
  const bool shows_devices = devices_in(profile).size() > 1;
  std::vector<Table> tables;
  for (const auto& [kind, rows] : sections_of(profile)) {
    if (rows.empty()) continue;
    const bool shows_bytes = &rows == &profile.transfers;
    Table& table = tables.emplace_back(Table{{kind, ">calls", ">total", ">median", ">of run"}});
    if (shows_bytes) table.headings.insert(table.headings.end(), {">size", ">rate"});
    if (shows_devices) table.headings.emplace_back("device");
    for (const ProfileRow& row : rows) {
      const auto if_timed = [&](std::string text) { return row.timed_calls == 0 ? "-" : std::move(text); };
      std::vector<std::string> cells{
          row.name, std::to_string(row.calls), if_timed(describe_seconds(row.seconds)),
          if_timed(describe_seconds(row.samples.median())),
          if_timed(fmt::format("{:.1f}%", 100 * row.seconds / profile.exit.seconds))};
      if (shows_bytes) {
        const bool has_rate = row.bytes != 0 && row.seconds > 0 && row.timed_calls == row.calls;
        cells.push_back(row.bytes == 0 ? "" : describe_bytes(row.bytes));
        cells.push_back(has_rate ? describe_rate(static_cast<double>(row.bytes) / row.seconds, "B") : "");
      }
      if (shows_devices) cells.push_back(row.device);
      table.rows.push_back(std::move(cells));
    }
  }
  return tables;
}

// The longest few of each kind, on one scale.
services::Charts charts_of(const Profile& profile) {
  constexpr std::size_t kShown = 8;
  namespace plot = services::plot;
  plot::RowChart::Panel panel;
  for (const auto& [kind, rows] : sections_of(profile)) {
    for (const ProfileRow& row : std::span(rows).first(std::min(rows.size(), kShown))) {
      const plot::Look look{.colour = plot::kPalette.front(), .hollow = &rows != &profile.kernels};
      panel.rows.push_back({fmt::format("{}: {}", kind, row.name),
                            look,
                            {row.seconds},
                            services::typeset_seconds(row.seconds)});
    }
  }
  services::Charts charts;
  add_row_charts(charts, {services::Topic::overview, "profile", "Where the time went"},
                 {.panels = {panel}, .note = "A wait overlaps the kernels and transfers that it waits for."});
  return charts;
}

std::string csv_of(const Profile& profile) {
  std::string csv = "kind,name,device,calls,timed_calls,seconds,median_seconds,bytes\r\n";
  for (const auto& [kind, rows] : sections_of(profile)) {
    for (const ProfileRow& row : rows) {
      csv += fmt::format("{},{},{},{},{},{:.6g},{:.6g},{}\r\n", kind, services::csv_text(row.name),
                         services::csv_text(row.device), row.calls, row.timed_calls, row.seconds,
                         row.samples.median(), row.bytes);
    }
  }
  return csv;
}

Results results_of(const Profile& profile) {
  Results all{.machine = profile.machine, .notes = profile.notes};
  const std::vector<DeviceRecord>& chosen = profile.machine.devices;
  for (const ProfileRow& row : profile.kernels) {
    if (row.timed_calls == 0) continue;
    all.results.push_back({.workload = row.name,
                           .device = chosen.empty() ? row.device : chosen.front().id,
                           .device_name = row.device,
                           .verification = "as the program ran it",
                           .kernel = row.samples,
                           .total = row.samples,
                           .details = {{"calls", row.calls}, {"in_all", describe_seconds(row.seconds)}}});
  }
  return all;
}

}  // namespace

std::string to_text(const Profile& profile) {
  std::string text = summary_of(profile) + '\n';
  for (const Table& table : tables_of(with_builds_folded(profile))) text += '\n' + to_text(table);
  if (!profile.findings.empty()) text += '\n';
  for (const std::string& finding : profile.findings) text += finding + '\n';
  return text;
}

std::string to_json(const Profile& value) {
  core::Json json{{"command", value.words}};
  POLYKERN_JSON_EACH(POLYKERN_JSON_WRITE, exit, processes, kernels, transfers, builds, waits, findings)
  core::Json whole = core::Json::parse(to_json(results_of(value)));
  whole["profile"] = std::move(json);
  return core::json_text(std::move(whole));
}

void save_profile(const std::filesystem::path& path, const Profile& profile) {
  io::require_extension("write a profile to", path, {".json", ".csv", ".md", ".html"});
  const std::string extension = io::extension_of(path);
  services::Document document{summary_of(profile), profile.findings, tables_of(profile), charts_of(profile)};
  std::ranges::copy(profile.notes, std::back_inserter(document.paragraphs));
  os::write_file(path, extension == ".json"  ? to_json(profile)
                       : extension == ".csv" ? csv_of(profile)
                       : extension == ".md"  ? services::to_markdown(document)
                                             : services::to_html(document));
}

void save_trace(const std::filesystem::path& path, const Profile& profile) {
  if (profile.trace.empty()) throw InputError("there is no trace: the job's options must ask for `trace`");
  os::write_file(path, profile.trace);
}

}  // namespace polykern
