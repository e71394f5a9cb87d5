#include <cub/device/device_radix_sort.cuh>
#include <stdexcept>
#include <utility>

#include <polykern/peer.hpp>

namespace polykern::peers {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string("CUB failed with ") + cudaGetErrorName(status));
}

struct Room {
  void* memory = nullptr;
  std::size_t bytes = 0;
};

void run(const PeerTask& task, const PeerPlace& place) {
  static auto* const rooms = new std::map<void*, Room>;  // one for each stream, kept until the process ends
  Room& room = (*rooms)[place.queue];
  const auto* keys = static_cast<const std::uint32_t*>(place.buffers[0]);
  auto* sorted = static_cast<std::uint32_t*>(place.buffers[1]);
  const auto count = static_cast<int>(task.numbers.at("count"));  // CUB is fastest with 32-bit counts
  const auto sort = [&](void* space, std::size_t& bytes) {
    check(cub::DeviceRadixSort::SortKeys(space, bytes, keys, sorted, count, 0, 32,
                                         static_cast<cudaStream_t>(place.queue)));
  };
  std::size_t needed = 0;
  sort(nullptr, needed);
  if (needed > room.bytes) {
    check(cudaFree(std::exchange(room, {}).memory));
    check(cudaMalloc(&room.memory, needed));
    room.bytes = needed;
  }
  sort(room.memory, needed);
}

}  // namespace
}  // namespace polykern::peers

void polykern_describe_peer(polykern::Peer& peer) {
  peer.supports = [](const polykern::PeerTask& task) {
    return task.operation == "sort" && task.type == polykern::DType::u32 &&
           task.numbers.at("count") <= INT32_MAX;
  };
  peer.run = polykern::peers::run;
}
