#include "invocation.hpp"

namespace polykern::cli {
namespace {

Json facts_of(const DeviceInfo& info) { return Json::parse(to_json(record_of(info))); }

Json full_facts_of(const DeviceInfo& info) { return Json::parse(to_json(info)); }

// A long list takes several rows.
std::vector<std::string> lines_of(const std::string& key, const Json& fact) {
  constexpr std::size_t kWidth = 56;
  if (fact.is_boolean()) return {fact ? "yes" : "no"};
  if (fact.is_string()) return {fact.get<std::string>()};
  if (fact.is_number())
    return {fact.dump() + (key.ends_with("_bytes") && fact >= 1024 ? " (" + describe_bytes(fact) + ')' : "")};
  std::vector<std::string> lines{""};
  for (const Json& item : fact) {
    if (lines.back().size() > kWidth) lines.emplace_back();
    lines.back() += lines_of("", item).front() + ' ';
  }
  return lines;
}

void add_rows(Table& table, const Json& facts) {
  for (const auto& [key, fact] : facts.items()) {
    if (fact.is_object()) add_rows(table, fact);
    if (fact.is_object() || key == "id" || key == "name") continue;
    for (std::string name = "  " + key; const std::string& line : lines_of(key, fact)) {
      if (!line.empty()) table.rows.push_back({std::exchange(name, ""), line});
    }
  }
}

void show_problems(const std::vector<Problem>& problems, Console& console) {
  Json listed = Json::array();
  for (const auto& [what, fix] : problems) {
    console.print(fmt::format("\nproblem: {}\n    fix: {}\n", what, fix));
    listed.push_back({{"what", what}, {"fix", fix}});
  }
  console.add("problems", listed);
}

void show(const Diagnosis& diagnosis, Console& console) {
  for (const std::string& remark : diagnosis.remarks) console.print(remark + '\n');
  console.add("remarks", diagnosis.remarks);
  show_problems(diagnosis.problems, console);
}

ExitStatus list_ranks(Invocation& invocation) {
  Table table{{">rank", "machine", "device", "type", "name", ">memory", "used"}};
  Json devices = Json::array();
  std::vector<Problem> problems;
  for (int number = 0;
       const Cluster::Rank& rank : invocation.cluster->survey(invocation.runtime(), invocation.team())) {
    for (const DeviceRecord& device : rank.devices) {
      const bool chosen = std::ranges::count(rank.chosen, device.id) != 0;
      table.rows.push_back({std::to_string(number), rank.host, device.id, device.type, device.name,
                            describe_bytes(device.memory_bytes), chosen ? "yes" : ""});
      devices.emplace_back(Json::parse(to_json(device)))
          .update({{"rank", number}, {"host", rank.host}, {"chosen", chosen}});
    }
    for (const auto& [what, fix] : rank.problems) problems.push_back({rank.host + ": " + what, fix});
    ++number;
  }
  invocation.console.print(to_text(table));
  invocation.console.add("devices", devices);
  show_problems(problems, invocation.console);
  return kDone;
}

ExitStatus run_devices(Invocation& invocation) {
  if (invocation.cluster != nullptr) return list_ranks(invocation);
  Console& console = invocation.console;
  const Runtime& runtime = invocation.runtime();
  const Choice choice = runtime.automatic();
  Table table{{"device", "type", "name", ">units", ">memory", "platform", "same hardware as"}};
  std::string in_full;
  Json devices = Json::array();
  for (const Device& device : runtime.devices(invocation.text("device", "all"))) {
    const DeviceInfo& info = device.info();
    std::vector<std::string> same;
    for (const Device& other : runtime.devices()) {
      if (other != device && same_hardware(info, other.info())) same.push_back(other.info().id);
    }
    table.rows.push_back({info.id, std::string(name_of(info.type)), info.name,
                          std::to_string(info.compute_units), describe_bytes(info.memory_bytes),
                          info.platform, fmt::to_string(fmt::join(same, ", "))});
    Json& facts = devices.emplace_back(invocation.has("full") ? full_facts_of(info) : facts_of(info));
    Table details{{info.id, info.name}};
    add_rows(details, facts);
    if (invocation.has("full")) in_full += '\n' + to_text(details);
    facts["same_hardware"] = same;
  }
  console.print(fmt::format("{}\nauto picks {}: {}\n{}", to_text(table), choice.device.info().id,
                            choice.reason, in_full));
  console.add("devices", devices);
  console.add("auto", choice.device.info().id);
  console.add("auto_reason", choice.reason);
  show(problems_and_remarks(runtime), console);
  return kDone;
}

ExitStatus run_doctor(Invocation& invocation) {
  const DoctorOptions options{invocation.runtime_options(), invocation.text("device", "all"),
                              invocation.real("timeout", DoctorOptions().timeout), invocation.monitor.stop};
  const bool reports = invocation.has("report");
  if (!reports && invocation.has("routines")) throw InputError("`routines` needs `report`");
  const Diagnosis diagnosis =
      reports ? write_doctor_report(invocation.text("report"),
                                    {options, invocation.list("routines"), invocation.monitor.on_progress})
              : doctor(options);
  Json tried = Json::array();
  for (const auto& [info, works] : diagnosis.devices) tried.emplace_back(facts_of(info))["works"] = works;
  invocation.console.add("devices", tried);
  show(diagnosis, invocation.console);
  if (diagnosis.problems.empty()) invocation.console.print("\nno problems\n");
  if (reports) invocation.console.print(fmt::format("\nwrote {}\n", invocation.text("report")));
  return diagnosis.problems.empty() ? kDone : kCheckFailed;
}

}  // namespace

Command devices_command() {
  return {"devices",
          "List every device, and the one that auto picks",
          "--full",
          {{"full", "", "Everything that the drivers tell", Kind::toggle}, kMpi},
          run_devices};
}

Command doctor_command() {
  std::vector<std::string> routines;
  for (const Workload& workload : builtin_workloads()) routines.push_back(workload.routine.name());
  return {"doctor",
          "Find out why a device is missing or does not work, and how to fix it",
          "",
          {{"timeout", "SECONDS", "How long a device may take over a small kernel (default 30)"},
           {"report", "FILE", "Try every variant too, and write all as JSON, with no user or host names"},
           {.name = "routines",
            .value = "LIST",
            .help = "Try only these routines' variants, such as sort,matmul",
            .choices = routines}},
          run_doctor};
}

}  // namespace polykern::cli
