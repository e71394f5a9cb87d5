#include <fmt/core.h>

#include "host/bench/table.hpp"
#include "runtime/core/sizes.hpp"
#include "tools/invocation.hpp"

namespace polykern::cli {
namespace {

ExitStatus run(Invocation& invocation) {
  const Runtime& runtime = invocation.runtime();
  bench::Table table{{"device", "type", "name", ">units", ">memory", "platform"}};
  io::List devices;
  for (const Device& device : runtime.devices(invocation.text("--device", "all"))) {
    const DeviceInfo& info = device.info();
    table.rows.push_back({info.id, std::string(name_of(info.type)), info.name,
                          std::to_string(info.compute_units), core::describe_bytes(info.memory_bytes),
                          info.platform});
    devices.emplace_back(bench::describe_device(info));
  }
  const Choice choice = runtime.automatic();
  invocation.console.print(
      fmt::format("{}\nauto picks {}: {}\n", table.to_text(), choice.device.info().id, choice.reason));
  io::List problems;
  for (const Problem& problem : runtime.problems()) {
    invocation.console.print(fmt::format("problem: {}\n    fix: {}\n", problem.what, problem.fix));
    problems.emplace_back(io::Record{{"what", problem.what}, {"fix", problem.fix}});
  }
  invocation.console.add({{"devices", devices}, {"auto", choice.device.info().id}, {"problems", problems}});
  return kDone;
}

}  // namespace

Command devices_command() {
  return {"devices", "List every device, and the one that auto picks", "polykern devices", {}, run};
}

}  // namespace polykern::cli
