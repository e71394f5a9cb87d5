#include "host/services/bench/peers.hpp"

#include <fmt/core.h>

#include "host/services/bench/baselines.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/launch.hpp"
#include "runtime/core/storage.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/cpu/threads.hpp"
#include "runtime/os/installation.hpp"

namespace polykern::services {
namespace {

struct Module {
  const char* name;
  std::string_view backend;
  std::string_view workload;
  const char* remedy;
};

constexpr Module kModules[] = {
    {"openblas", "openmp", "matmul",
     "install the package polykern-peers, or build polykern with libopenblas-dev"},
    {"libsharp", "openmp", "sht", "build polykern with libsharp-dev, and run it from the build folder"},
    {"clblast", "opencl", "matmul",
     "install the package polykern-peers, or build polykern with libclblast-dev"},
    {"cublas", "cuda", "matmul", "build polykern with the CUDA toolkit"},
    {"cub", "cuda", "sort", "build polykern with the CUDA toolkit"},
};

}  // namespace

std::vector<Peer> load_peers(const std::vector<Team>& teams, const std::vector<Workload>& workloads,
                             const Monitor& monitor) {
  const auto backend_of = [](const Team& team) { return name_of(team.members().front().info().backend); };
  std::vector<Peer> peers{copy_peer()};
  for (const auto& [name, backend, workload, remedy] : kModules) {
    if (std::ranges::count(workloads, workload, &Workload::name) == 0 ||
        std::ranges::count(teams, backend, backend_of) == 0)
      continue;
    const os::Library module = os::open_module(name);
    if (decltype(&polykern_describe_peer) describe = nullptr;
        module.find("polykern_describe_peer", describe)) {
      describe(peers.emplace_back(Peer{name, std::string(backend)}));
    } else {
      monitor.notice(fmt::format("no {} peer: {} ({})", name, remedy, module.error()));
    }
  }
  return peers;
}

double run_peer(const Peer& peer, const PeerTask& task, const Device& device, bool back_to_back) {
  std::vector<void*> buffers;
  if (!device.info().capabilities().has_buffers) {
    std::vector<HostView<std::byte>> views;
    for (const Argument& argument : task.arrays) {
      buffers.push_back(
          views.emplace_back(core::Internals::storage(argument.array()).view(argument.access())).data());
    }
    const cpu::Threads threads(device.info().compute_units, device.info().id);
    const auto parallel_for = [](std::size_t count, const std::function<void(std::size_t)>& body) {
      cpu::parallel_for(count, {.schedule = cpu::Schedule::dynamic}, body);
    };
    return core::seconds_of(
        [&] { peer.run(task, {nullptr, device.info().compute_units, buffers, parallel_for}); });
  }

  core::DeviceState& state = core::state_of(device);
  core::Driver& driver = state.driver();
  core::Bindings bindings(state, task.arrays);
  for (const core::BoundArgument& bound : bindings.arguments())
    buffers.push_back(bound.memory == nullptr ? nullptr : bound.memory->native());
  const auto run = [&] {
    driver.with_native_queue([&](void* queue) { peer.run(task, {queue, 0, buffers}); });
  };
  if (back_to_back) run();
  const std::shared_ptr<core::Signal> start = driver.mark();
  run();
  const core::Position end = state.queued(driver.mark());
  bindings.queued(end);
  return state.seconds_between(*start, end);
}

}  // namespace polykern::services
