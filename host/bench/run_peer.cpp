#include "host/bench/run_peer.hpp"

#include "runtime/core/clock.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/launch.hpp"
#include "runtime/core/storage.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/cpu/threads.hpp"

namespace polykern::bench {

double run_peer(const Peer& peer, const PeerTask& task, const Device& device, bool back_to_back) {
  std::vector<void*> buffers;
  if (!device.info().runs_kernels()) {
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

}  // namespace polykern::bench
