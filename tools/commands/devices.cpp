#include <fmt/core.h>

#include "host/bench/table.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "tools/cluster/workloads.hpp"
#include "tools/doctor/findings.hpp"
#include "tools/invocation.hpp"

namespace polykern::cli {
namespace {

io::Record full_facts(const DeviceInfo& info) {
  const auto listed = [](const auto& sizes) { return io::List(sizes.begin(), sizes.end()); };
  io::Record facts = bench::describe_device(info);
  facts.insert(facts.end(), {{"uuid", info.uuid},
                             {"pci_address", info.pci_address},
                             {"clock_mhz", info.clock_mhz},
                             {"vector_bytes", info.vector_bytes},
                             {"cache_bytes", info.cache_bytes},
                             {"unified_memory", info.unified_memory},
                             {"f16", info.f16},
                             {"f64", info.f64},
                             {"f32_denormals", info.f32_denormals},
                             {"f32_exact_division", info.f32_exact_division},
                             {"f32_fused_multiply_add", info.f32_fused_multiply_add}});
  if (!info.runs_kernels()) return facts;
  facts.insert(facts.end(), {{"max_allocation_bytes", info.max_allocation_bytes},
                             {"local_memory_bytes", info.local_memory_bytes},
                             {"constant_memory_bytes", info.constant_memory_bytes},
                             {"alignment_bytes", info.alignment_bytes},
                             {"max_group_size", info.max_group_size},
                             {"max_group_extents", listed(info.max_group_extents)},
                             {"images", info.images}});
  if (info.max_groups[0] != 0) facts.push_back({"max_groups", listed(info.max_groups)});
  if (info.warp_width != 0) facts.push_back({"warp_width", info.warp_width});
  io::Record details;
  for (const auto& [name, value] : info.details) details.push_back({name, value});
  facts.push_back({"details", details});
  facts.push_back({"extensions", info.extensions});
  return facts;
}

// A long list takes several rows.
std::vector<std::string> lines_of(const io::Field& fact) {
  constexpr std::size_t kWidth = 56;
  if (const bool* flag = std::get_if<bool>(&fact.value.data)) return {*flag ? "yes" : "no"};
  std::vector<std::string> lines{""};
  if (const auto* items = std::get_if<io::List>(&fact.value.data)) {
    for (const io::Value& item : *items) {
      if (lines.back().size() > kWidth) lines.emplace_back();
      lines.back() += io::to_text(item) + ' ';
    }
    return lines;
  }
  const std::string text = io::to_text(fact.value);
  const std::size_t bytes = fact.key.ends_with("_bytes") ? std::stoull(text) : 0;
  return {bytes < core::kKiB ? text : fmt::format("{} ({})", text, core::describe_bytes(bytes))};
}

void add_rows(bench::Table& table, std::span<const io::Field> facts) {
  for (const io::Field& fact : facts) {
    if (const auto* nested = std::get_if<io::Record>(&fact.value.data)) {
      add_rows(table, *nested);
      continue;
    }
    std::string name = "  " + fact.key;
    for (const std::string& line : lines_of(fact)) {
      if (!line.empty()) table.rows.push_back({std::exchange(name, ""), line});
    }
  }
}

std::string describe_in_full(const io::Record& facts) {
  bench::Table table{{facts[0].value.text(), facts[1].value.text()}};
  add_rows(table, std::span(facts).subspan(2));
  return '\n' + table.to_text();
}

std::vector<std::string> twins_of(const Device& device, const std::vector<Device>& devices) {
  std::vector<std::string> ids;
  for (const Device& other : devices) {
    if (other != device && same_hardware(device.info(), other.info())) ids.push_back(other.info().id);
  }
  return ids;
}

ExitStatus run_devices(Invocation& invocation) {
  if (invocation.cluster != nullptr) return on_cluster::devices(invocation);
  const Runtime& runtime = invocation.runtime();
  const Choice choice = runtime.automatic();
  bench::Table table{{"device", "type", "name", ">units", ">memory", "platform", "same hardware as"}};
  std::string in_full;
  io::List devices;
  for (const Device& device : runtime.devices(invocation.text("--device", "all"))) {
    const DeviceInfo& info = device.info();
    const std::vector<std::string> twins = twins_of(device, runtime.devices());
    table.rows.push_back({info.id, std::string(name_of(info.type)), info.name,
                          std::to_string(info.compute_units), core::describe_bytes(info.memory_bytes),
                          info.platform, core::joined(twins)});
    io::Record facts = invocation.has("--full") ? full_facts(info) : bench::describe_device(info);
    if (invocation.has("--full")) in_full += describe_in_full(facts);
    facts.push_back({"same_hardware", twins});
    devices.emplace_back(std::move(facts));
  }
  invocation.console.print(fmt::format("{}\nauto picks {}: {}\n{}", table.to_text(), choice.device.info().id,
                                       choice.reason, in_full));
  invocation.console.add(
      {{"devices", devices}, {"auto", choice.device.info().id}, {"auto_reason", choice.reason}});
  doctor::Findings findings{.problems = runtime.problems()};
  doctor::check_platforms(findings);
  doctor::report(findings, invocation.console);
  return kDone;
}

}  // namespace

Command devices_command() {
  return {"devices",
          "List every device, and the one that auto picks",
          "polykern devices --full",
          {{"--full", "", "Everything that the drivers tell", Option::Kind::toggle}, mpi_option()},
          run_devices};
}

}  // namespace polykern::cli
