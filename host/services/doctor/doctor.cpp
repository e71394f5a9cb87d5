#include <fmt/core.h>

#include <future>
#include <numeric>
#include <polykern/vector.hpp>

#include "host/services/bench/cases.hpp"
#include "host/services/doctor/checks.hpp"
#include "host/services/tasks.hpp"
#include "host/services/trial/trial.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/cpu/toolchain.hpp"
#include "runtime/cuda/discovery.hpp"

namespace polykern::services {
namespace {

constexpr std::string_view kAddition = R"(
__kernel void add(__global int* sum, __global const int* x, __global const int* y) {
  sum[get_global_id(0)] = x[get_global_id(0)] + y[get_global_id(0)];
})";

// Builds, runs and verifies a small kernel, or on the host a small job. Returns what went wrong, if anything.
std::string try_device(const Device& device) {
  std::vector<int> values(1024);
  std::iota(values.begin(), values.end(), 1);
  const auto x = Array<int>::copy_of(values);
  try {
    Array<int> sum(x.shape());
    if (device.info().runs_kernels()) {
      core::state_of(device).driver().compile(
          {"a trial", std::string(kAddition)});  // the cache would hide a broken compiler
      device.build(kAddition)
          .kernel("add")
          .launch({.global = x.size(), .timed = true}, out(sum), in(x), in(x))
          .wait();
    } else {
      sum = add(device, x, x);
    }
    return std::ranges::equal(sum.read(), values, {}, {}, [](int value) { return 2 * value; })
               ? ""
               : "its results are wrong";
  } catch (const Error& error) {
    return error.what();
  }
}

std::string try_isolated(const Device& device, const DoctorOptions& options) {
  if (!device.info().runs_kernels()) return try_device(device);
  const core::Worker::Reply reply = core::Worker(options.runtime)
                                        .run({.task = "doctor",
                                              .input = device.info().id,
                                              .seconds = options.timeout,
                                              .stop = options.stop});
  if (!reply.failure.empty()) return "its driver " + reply.failure;
  try {
    return reply.output();
  } catch (const DeviceError& error) {
    return error.what();
  }
}

// A missing one is no fault, since workloads and drivers need none.
std::string remark_on_host_compiler() try {
  return "openmp and serial build kernels with " + cpu::Toolchain().name();
} catch (const Error& error) {
  return error.what();
}

void try_devices(const std::vector<Device>& devices, const DoctorOptions& options, Diagnosis& diagnosis) {
  std::vector<std::future<std::string>> faults;
  for (const Device& device : devices)
    faults.push_back(std::async(std::launch::async, try_isolated, device, options));
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const DeviceInfo& info = devices[index].info();
    const std::string fault = faults[index].get();
    diagnosis.devices.push_back({info, fault.empty()});
    if (fault.empty()) {
      diagnosis.remarks.push_back(fmt::format("{} ({}) computes correctly", info.id, info.name));
      if (is_unknown_gpu(info))
        diagnosis.remarks.push_back(
            fmt::format("polykern's tests have never run on a GPU like {}, so each fast variant is tried "
                        "before its first use",
                        info.id));
    } else {
      diagnosis.problems.push_back(
          {fmt::format("{} ({}) fails a small kernel: {}", info.id, info.name, fault),
           fmt::format("upgrade or reinstall the driver of {}; until then, choose another device",
                       info.platform)});
    }
  }
}

}  // namespace

core::Json doctor_task(const core::Task& task) {
  return try_device(core::Task::device_in(Runtime(task.options), task.input));
}

}  // namespace polykern::services

namespace polykern {

Diagnosis doctor(const DoctorOptions& options) {
  services::require_positive(options.timeout, "timeout");
  const core::Prober prober(options.runtime);
  prober.forget();
  services::forget_trials(options.runtime);
  const Runtime runtime(options.runtime);
  Diagnosis diagnosis{runtime.problems()};
  std::vector<DeviceInfo> devices;
  std::vector<DeviceInfo> cuda_devices;
  for (const Device& device : runtime.devices()) {
    devices.push_back(device.info());
    if (device.info().capabilities().builds_cuda) cuda_devices.push_back(device.info());
  }
  services::check_loader(prober, devices, diagnosis);
  services::check_platforms(diagnosis);
  std::ranges::move(cuda::check_compiler(cuda_devices, diagnosis.remarks),
                    std::back_inserter(diagnosis.problems));
  diagnosis.remarks.push_back(services::remark_on_host_compiler());
  services::check_hardware(devices, diagnosis);
  services::check_cache(options.runtime, diagnosis);
  services::try_devices(runtime.devices(options.devices), options, diagnosis);
  return diagnosis;
}

Diagnosis problems_and_remarks(const Runtime& runtime) {
  Diagnosis diagnosis{runtime.problems()};
  services::check_platforms(diagnosis);
  return diagnosis;
}

}  // namespace polykern
