#include "host/services/bench/peers.hpp"

#include <fmt/core.h>

#include <polykern/interop.hpp>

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
  std::array<std::string_view, 5> workloads;
  const char* remedy;
  PeerKinds kind = PeerKinds::libraries;
};

constexpr std::array<std::string_view, 5> kOpenAccWorkloads{"add", "saxpy", "fractal", "life", "matmul"};

constexpr Module kModules[] = {
    {"openblas",
     "openmp",
     {"matmul"},
     "install the package polykern-peers, or build polykern with libopenblas-dev"},
    {"libsharp", "openmp", {"sht"}, "build polykern with libsharp-dev, and run it from the build folder"},
    {"clblast",
     "opencl",
     {"matmul"},
     "install the package polykern-peers, or build polykern with libclblast-dev"},
    {"cublas", "cuda", {"matmul"}, "build polykern with the CUDA toolkit"},
    {"cub", "cuda", {"sort"}, "build polykern with the CUDA toolkit"},
    {"openacc", "openmp", kOpenAccWorkloads, "install the package polykern-peers, or build polykern with g++",
     PeerKinds::all},
    {"openacc", "cuda", kOpenAccWorkloads, "build polykern with g++ and gcc-12-offload-nvptx",
     PeerKinds::all},
};

std::function<void()> prepared(const Peer& peer, const PeerTask& task, const PeerPlace& place) {
  if (peer.prepare) return peer.prepare(task, place);
  return [&peer, &task, place] { peer.run(task, place); };
}

double call_on_host(const Peer& peer, const PeerTask& task, const Device& device, std::size_t count) {
  std::vector<void*> buffers;
  std::vector<HostView<std::byte>> views;
  for (const Argument& argument : task.arrays) {
    buffers.push_back(views.emplace_back(core::Internals::view(argument.array(), argument.access())).data());
  }
  const cpu::Threads threads(device.info().compute_units, device.info().id);
  const auto parallel_for = [](std::size_t indices, const std::function<void(std::size_t)>& body) {
    cpu::parallel_for(indices, {.schedule = cpu::Schedule::dynamic}, body);
  };
  const std::function<void()> call =
      prepared(peer, task, {nullptr, device.info().compute_units, buffers, parallel_for});
  return core::seconds_of([&] {
    for (std::size_t made = 0; made < count; ++made) call();
  });
}

}  // namespace

std::vector<Peer> load_peers(const std::vector<Team>& teams, const std::vector<Workload>& workloads,
                             PeerKinds kinds, const Monitor& monitor) {
  const auto backend_of = [](const Team& team) { return name_of(team.members().front().info().backend); };
  std::vector<Peer> peers;
  if (kinds == PeerKinds::all) peers = baseline_peers();
  for (const auto& [name, backend, its_workloads, remedy, kind] : kModules) {
    if (kind > kinds || std::ranges::count(teams, backend, backend_of) == 0 ||
        std::ranges::find_first_of(workloads, its_workloads, {}, &Workload::name) == workloads.end())
      continue;
    const os::Library module = os::open_module(name);
    decltype(&polykern_describe_peer) describe = nullptr;
    if (!module.find("polykern_describe_peer", describe)) {
      monitor.notice(fmt::format("no {} peer: {} ({})", name, remedy, module.error()));
      continue;
    }
    try {
      Peer peer{name, std::string(backend)};
      describe(peer);
      peers.push_back(std::move(peer));
    } catch (const std::runtime_error& refusal) {
      monitor.notice(fmt::format("no {} peer on {}: {}", name, backend, refusal.what()));
    }
  }
  return peers;
}

double run_peer(const Peer& peer, const PeerTask& task, const Device& device, bool back_to_back) {
  if (!device.info().capabilities().has_buffers) return call_on_host(peer, task, device, 1);
  std::vector<void*> buffers;
  core::DeviceState& state = core::state_of(device);
  core::Driver& driver = state.driver();
  core::Bindings bindings(state, task.arrays);
  for (const core::BoundArgument& bound : bindings.arguments())
    buffers.push_back(bound.memory == nullptr ? nullptr : bound.memory->native());
  std::function<void()> call;
  driver.with_native_queue([&](void* queue) { call = prepared(peer, task, {queue, 0, buffers}); });
  const auto run = [&] { driver.with_native_queue([&](void*) { call(); }); };
  if (back_to_back) run();
  const std::shared_ptr<core::Signal> start = driver.mark();
  run();
  const core::Position end = state.mark();
  bindings.queued(end);
  return state.seconds_between(*start, end);
}

double call_peer(const Peer& peer, const PeerTask& task, const Device& device, std::size_t count) {
  if (!device.info().capabilities().has_buffers) return call_on_host(peer, task, device, count);
  double start = 0;
  with_native(device, task.arrays, [&](const NativeHandles& handles) {
    const std::function<void()> call = prepared(peer, task, {handles.queue, 0, handles.buffers});
    start = core::now();
    for (std::size_t made = 0; made < count; ++made) call();
  }).wait();
  return core::now() - start;
}

}  // namespace polykern::services
