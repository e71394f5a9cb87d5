#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/bench/table.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"
#include "tools/cases.hpp"
#include "tools/kernel/judge.hpp"
#include "tools/kernel/piped_inputs.hpp"
#include "tools/results.hpp"

namespace polykern::cli {
namespace {

using bench::Status;

std::vector<Device> devices_for(Invocation& invocation) {
  const std::string selector = invocation.selector("all");
  std::vector<Device> devices = invocation.runtime().devices(selector);
  const auto runs_kernels = [](const Device& device) { return device.info().runs_kernels(); };
  // Where nothing else is there, their rows say what to install.
  if (core::lower_case(selector) == "all" && std::ranges::any_of(devices, runs_kernels))
    std::erase_if(devices, std::not_fn(runs_kernels));
  return devices;
}

std::vector<kernel::Order> orders_for(Invocation& invocation, const std::vector<Device>& devices) {
  const double seconds = seconds_from(invocation, 0.5);
  std::vector<kernel::Order> orders;
  for (const Device& device : devices) {
    orders.push_back({invocation, device, false, seconds});
    if (invocation.has("--cuda") && device.info().backend == Backend::cuda)
      orders.push_back({invocation, device, true, seconds});
  }
  if (invocation.has("--cuda")) {
    const os::InputFile must_exist(invocation.text("--cuda"));
    if (orders.size() == devices.size())
      invocation.console.note(
          fmt::format("warning: {} was not run: that needs a CUDA device", invocation.text("--cuda")));
  }
  return orders;
}

std::vector<std::string> row_of(const bench::Result& result) {
  using bench::describe_seconds;
  std::vector<std::string> row{result.device, result.report.variant};
  if (result.status != Status::ok) {
    row.resize(row.size() + 6, "-");
    row.emplace_back(result.status == Status::mismatch ? "NO" : name_of(result.status));
    return row;
  }
  const io::Value details = result.details;
  const io::Value* registers = details.find("registers");
  row.insert(row.end(),
             {describe_seconds(result.report.build_seconds), describe_seconds(result.kernel.median()),
              fmt::format("{:.1f}%", 100 * result.kernel.noise()), describe_seconds(result.total.median()),
              registers == nullptr ? "" : io::to_text(*registers),
              core::describe_bytes(static_cast<std::size_t>(details["local_memory_bytes"].number())),
              result.verification.empty() ? "(reference)" : "yes"});
  return row;
}

ExitStatus run_compare(Invocation& invocation) {
  Console& console = invocation.console;
  check_results_output(invocation);
  const kernel::PipedInputs piped(invocation);
  kernel::Judge judge(invocation);
  const std::vector<Device> devices = devices_for(invocation);
  const std::vector<kernel::Order> orders = orders_for(invocation, devices);

  bench::Table table{
      {"device", "source", ">build", ">kernel", ">noise", ">total", ">registers", ">local", "agrees"}};
  std::string remarks;
  report::Document measured{bench::describe_machine(devices)};
  std::map<Status, int> counts;
  for (const kernel::Order& order : orders) {
    const std::string label = order.device.info().id + (order.twin ? " (twin)" : "");
    console.progress(label,
                     static_cast<double>(measured.results.size()) / static_cast<double>(orders.size()));
    kernel::Outcome outcome = kernel::try_in_worker(invocation, order);
    if (!outcome.usage.empty()) return kernel::show_usage(invocation, outcome);
    if (!outcome.failure) outcome.result.differences = judge.examine(outcome, label);
    const bench::Result& result = outcome.result;
    ++counts[result.status];
    measured.results.push_back(result);
    table.rows.push_back(row_of(result));
    for (const std::string& note : result.report.notes) remarks += fmt::format("{}: {}\n", label, note);
    if (!result.message.empty()) remarks += fmt::format("{}: {}\n", label, result.message);
  }

  const std::string references = judge.references();
  console.print(fmt::format("{}{}{}", table.to_text(),
                            references.empty() ? "" : "\nthe reference is " + references + '\n', remarks));
  const int ran = counts[Status::ok] + counts[Status::mismatch];
  if (counts[Status::ok] != 0 && references.empty()) {
    console.note("warning: the kernel has no output, so nothing was compared");
  } else if (ran == 1 && !invocation.has("--expect")) {
    console.note(
        "warning: only one device ran, so nothing was compared; --expect checks against a known answer");
  }
  io::Record document = report::to_record(measured);
  document.push_back({"reference", references});
  console.add(document);
  if (ran != 0) save_results(invocation, {measured}, document);
  if (counts[Status::mismatch] != 0) return kCheckFailed;
  if (ran == 0) throw DeviceError("the kernel ran on no device: " + measured.results.front().message);
  return counts[Status::failed] != 0 ? kDeviceFailed : kDone;
}

}  // namespace

Command compare_command() {
  return {
      "compare", "Run your own kernel on every device, and compare answers and times",
      "polykern compare scale.cl --global 1048576 --arg random:f32:1048576 --arg out:y.npy:f32:1048576 --arg "
      "0.5",
      kernel::options({{"--cuda", "FILE", "A hand-written CUDA twin, to run beside it"},
                       {"--cuda-kernel", "NAME", "The twin's kernel, such as 'blur<float>'"},
                       {"--cuda-arg", "ARG", "The twin's arguments, if they differ", Option::Kind::repeated},
                       {"--seconds", "X", "The most to spend sampling each row (default 0.5)"},
                       output_option("Save the results", Option::Kind::value)}),
      run_compare};
}

}  // namespace polykern::cli
