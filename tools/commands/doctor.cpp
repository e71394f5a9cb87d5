#include <fmt/core.h>

#include <future>

#include <polykern/error.hpp>
#include "host/bench/result.hpp"
#include "runtime/core/probe.hpp"
#include "runtime/core/worker.hpp"
#include "runtime/cuda/discovery.hpp"
#include "tools/doctor/findings.hpp"
#include "tools/invocation.hpp"

namespace polykern::cli {
namespace {

void try_devices(Invocation& invocation, double seconds, doctor::Findings& findings) {
  const std::filesystem::path command = invocation.runtime_options().worker;
  const std::vector<Device> devices = invocation.runtime().devices(invocation.text("--device", "all"));
  std::vector<std::future<std::string>> faults;
  for (const Device& device : devices) {
    faults.push_back(std::async(std::launch::async, [&] {
      if (!device.info().runs_kernels()) return doctor::try_device(device);
      const core::Worker::Answer answer = core::Worker(command).run(
          {.task = "try-device", .request = device.info().id, .seconds = seconds, .stop = invocation.stop});
      return answer.failure.empty() ? answer.reply : "its driver " + answer.failure;
    }));
  }
  io::List tried;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const DeviceInfo& info = devices[index].info();
    const std::string fault = faults[index].get();
    io::Record record = bench::describe_device(info);
    record.push_back({"works", fault.empty()});
    tried.emplace_back(std::move(record));
    if (fault.empty()) {
      findings.remarks.push_back(fmt::format("{} ({}) computes correctly", info.id, info.name));
    } else {
      findings.problems.push_back(
          {fmt::format("{} ({}) fails a small kernel: {}", info.id, info.name, fault),
           fmt::format("upgrade or reinstall the driver of {}; until then, choose another device with -d",
                       info.platform)});
    }
  }
  invocation.console.add({{"devices", tried}});
}

ExitStatus run_doctor(Invocation& invocation) {
  const double seconds = invocation.real("--timeout", 30);
  if (seconds <= 0) throw InputError("--timeout must be above 0");
  const core::Prober prober(invocation.runtime_options());
  prober.forget();
  doctor::Findings findings{.problems = invocation.runtime().problems()};
  std::vector<DeviceInfo> devices;
  std::vector<DeviceInfo> cuda_devices;
  for (const Device& device : invocation.runtime().devices()) {
    devices.push_back(device.info());
    if (device.info().backend == Backend::cuda) cuda_devices.push_back(device.info());
  }
  doctor::check_loader(prober, devices, findings);
  doctor::check_platforms(findings);
  for (Problem& problem : cuda::check_compiler(cuda_devices, findings.remarks))
    findings.problems.push_back(std::move(problem));
  doctor::check_hardware(devices, findings);
  doctor::check_cache(findings);
  try_devices(invocation, seconds, findings);
  doctor::report(findings, invocation.console);
  if (!findings.problems.empty()) return kCheckFailed;
  invocation.console.print("\nno problems\n");
  return kDone;
}

}  // namespace

Command doctor_command() {
  return {"doctor",
          "Find out why a device is missing or does not work, and how to fix it",
          "polykern doctor",
          {{"--timeout", "SECONDS", "How long a device may take over a small kernel (default 30)"}},
          run_doctor};
}

}  // namespace polykern::cli
