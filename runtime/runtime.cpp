#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <future>
#include <mutex>
#include <polykern/error.hpp>
#include <polykern/runtime.hpp>
#include <utility>

#include "runtime/backends.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cpu/discovery.hpp"
#include "runtime/os/files.hpp"

namespace polykern {

/// The devices of each back end, discovered on first use.
class core::RuntimeState {
 public:
  struct Source {
    explicit Source(const BackendTraits& traits) : backend(traits) {}

    const BackendTraits& backend;
    std::once_flag screened;
    Screening screening;
    std::once_flag discovered;
    Discovery found;
    std::vector<Device> devices;
  };

  explicit RuntimeState(const RuntimeOptions& options)
      : context(std::make_shared<Context>(options)), sources_(backends().begin(), backends().end()) {}

  /// Null if no back end has that name.
  const Source* source(std::string_view name) {
    for (Source& each : sources_) {
      if (each.backend.name == name) return &discover(each);
    }
    return nullptr;
  }

  std::vector<Device> devices() {
    screen_all();
    std::vector<Device> all;
    for (Source& each : sources_) std::ranges::copy(discover(each).devices, std::back_inserter(all));
    return all;
  }

  std::vector<Problem> problems() {
    screen_all();
    std::vector<Problem> all;
    for (Source& each : sources_) std::ranges::copy(discover(each).found.problems, std::back_inserter(all));
    return all;
  }

  const std::shared_ptr<Context> context;

 private:
  void screen(Source& each) {
    if (!context->options.probe_drivers || !each.backend.screen) return;
    std::call_once(each.screened, [&] { each.screening = each.backend.screen(Prober(context->options)); });
  }

  // Concurrently, since a hung GPU makes both of its drivers time out.
  void screen_all() {
    if (!context->options.probe_drivers) return;
    std::vector<std::future<void>> trials;
    for (Source& each : sources_) {
      if (each.backend.screen)
        trials.push_back(std::async(std::launch::async, [this, &each] { screen(each); }));
    }
    for (std::future<void>& trial : trials) trial.get();
  }

  Source& discover(Source& each) {
    screen(each);
    std::call_once(each.discovered, [&] {
      each.found = discover_after(std::exchange(each.screening, {}),
                                  [&] { return each.backend.discover(context->options); });
      for (const Discovery::Found& device : each.found.devices) {
        each.devices.push_back(Internals::device(std::make_shared<DeviceState>(device, context)));
      }
    });
    return each;
  }

  std::deque<Source> sources_;
};

namespace {

std::vector<Device> best_first(std::vector<Device> devices) {
  std::ranges::stable_sort(devices, preferred, &Device::info);
  return devices;
}

std::vector<Device> each_hardware_once(const std::vector<Device>& devices) {
  std::vector<Device> distinct;
  for (const Device& device : best_first(devices)) {
    const auto is_twin = [&](const Device& other) { return same_hardware(device.info(), other.info()); };
    if (std::ranges::none_of(distinct, is_twin)) distinct.push_back(device);
  }
  return distinct;
}

template <class Test>
std::vector<Device> those(std::vector<Device> devices, Test test) {
  std::erase_if(devices, [&](const Device& device) { return !test(device.info()); });
  return devices;
}

std::string listed(const std::vector<Device>& devices) {
  std::vector<std::string> labels;
  for (const Device& device : devices) labels.push_back(core::state_of(device).label());
  return core::joined(labels);
}

// "opencl", "cuda:1" and the like, which load that back end alone.
Device device_of_backend(const core::RuntimeState::Source& source, const std::string& selector) {
  if (source.devices.empty())
    throw UnsupportedError(
        fmt::format("there is no {} device: {}", source.backend.name, source.found.why_none));
  if (selector == source.backend.name) return best_first(source.devices).front();
  const std::vector<Device> named =
      those(source.devices, [&](const DeviceInfo& info) { return info.id == selector; });
  if (named.empty())
    throw UnsupportedError(
        fmt::format("there is no device {}; there is {}", selector, listed(source.devices)));
  return named.front();
}

Device device_named(const std::vector<Device>& all, const std::string& part) {
  const std::vector<Device> fitting =
      those(all, [&](const DeviceInfo& info) { return core::contains(core::lower_case(info.name), part); });
  if (fitting.empty())
    throw UnsupportedError(fmt::format("no device is called \"{}\"; there is {}", part, listed(all)));
  const std::vector<Device> distinct = each_hardware_once(fitting);
  if (distinct.size() > 1)
    throw InputError(fmt::format("\"{}\" fits several devices; choose one of {}", part, listed(fitting)));
  return distinct.front();
}

}  // namespace

Runtime::Runtime(const RuntimeOptions& options) : state_(std::make_shared<core::RuntimeState>(options)) {
  if (options.threads > cpu::kMostThreads)
    throw InputError(
        fmt::format("openmp takes at most {} threads, not {}", cpu::kMostThreads, options.threads));
}

Device Runtime::device(std::string_view selector) const {
  const std::string wanted = core::lower_case(core::trimmed(selector));
  if (wanted.empty())
    throw InputError("a device selector is empty: give one such as auto, opencl:0 or openmp");
  if (wanted.find_first_of("+,") == std::string::npos) {
    if (const auto* source = state_->source(wanted.substr(0, wanted.find(':'))))
      return device_of_backend(*source, wanted);
  }
  if (wanted == "auto") {
    const Choice choice = automatic();
    core::log(LogLevel::info, "auto picks {}: {}", core::state_of(choice.device).label(), choice.reason);
    return choice.device;
  }
  const std::vector<Device> all = state_->devices();
  if (wanted == "gpu" || wanted == "cpu") {
    const std::vector<Device> of_type =
        those(all, [&](const DeviceInfo& info) { return name_of(info.type) == wanted; });
    if (of_type.empty())
      throw UnsupportedError(
          fmt::format("there is no GPU, only {}; `polykern doctor` may tell why", listed(all)));
    return best_first(of_type).front();
  }
  const bool is_a_name = std::ranges::any_of(all, [&](const Device& device) {
    return core::contains(core::lower_case(device.info().name), wanted);
  });
  if (!is_a_name &&
      (wanted == "all" || wanted == "together" || wanted.find_first_of("+,") != std::string::npos)) {
    throw InputError(fmt::format("\"{}\" names several devices, where one is needed", selector));
  }
  return device_named(all, wanted);
}

Team Runtime::team(std::string_view selector) const {
  if (core::lower_case(core::trimmed(selector)) == "together")
    return Team(each_hardware_once(state_->devices()));
  std::vector<Device> members;
  for (const std::string& part : core::split(selector, '+')) members.push_back(device(part));
  return Team(std::move(members));
}

std::vector<Device> Runtime::devices(std::string_view selectors) const {
  std::vector<Device> chosen;
  for (const std::string& part : core::split(selectors, ',')) {
    for (const Device& one :
         core::lower_case(part) == "all" ? state_->devices() : std::vector{device(part)}) {
      if (std::ranges::count(chosen, one) == 0) chosen.push_back(one);
    }
  }
  return chosen;
}

std::vector<Team> Runtime::teams(std::string_view selectors) const {
  std::vector<Team> chosen;
  for (const std::string& part : core::split(selectors, ',')) {
    if (core::lower_case(part) == "all") {
      std::ranges::copy(devices(), std::back_inserter(chosen));
    } else {
      chosen.push_back(team(part));
    }
  }
  return chosen;
}

Choice Runtime::automatic() const {
  const Device best = best_first(state_->devices()).front();
  if (best.info().capabilities().runs_host_code) {
    const core::RuntimeState::Source& opencl = *state_->source("opencl");
    return {best, opencl.devices.empty() ? opencl.found.why_none : "the only OpenCL devices are emulated"};
  }
  if (best.info().type == DeviceType::cpu)
    return {best, "there is no GPU, and it is the widest OpenCL device on the CPU"};
  return {best, fmt::format("it is the {} with the most compute units times clock",
                            best.info().type == DeviceType::gpu ? "GPU" : "accelerator")};
}

std::vector<Problem> Runtime::problems() const { return state_->problems(); }

void Runtime::write_trace(const std::filesystem::path& path) const {
  if (!state_->context->trace.enabled())
    throw InputError("nothing was traced: make the Runtime with {.trace = true}");
  os::write_file(path, state_->context->trace.to_json());
}

std::string_view version() { return POLYKERN_VERSION; }

}  // namespace polykern
