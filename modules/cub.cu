#include <cuda_fp16.h>

#include <array>
#include <cub/device/device_radix_sort.cuh>
#include <stdexcept>
#include <utility>

#include "modules/calls.hpp"

namespace polykern::peers {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string("CUB failed with ") + cudaGetErrorName(status));
}

// Device memory that only grows, so that a timed call allocates nothing. Each stream's is kept until the
// process ends.
std::byte* room_for(cudaStream_t stream, std::size_t bytes) {
  struct Room {
    std::byte* memory = nullptr;
    std::size_t bytes = 0;
  };
  static auto* const rooms = new std::map<cudaStream_t, Room>;
  Room& room = (*rooms)[stream];
  if (bytes > room.bytes) {
    check(cudaFree(std::exchange(room, {}).memory));
    check(cudaMalloc(&room.memory, bytes));
    room.bytes = bytes;
  }
  return room.memory;
}

__global__ void number(std::int64_t* indices, unsigned count) {
  const unsigned first = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (first < count) *reinterpret_cast<longlong2*>(indices + first) = {first, first + 1};
}

// The arrays are the keys, the sorted keys, and perhaps their indices.
template <class Key>
std::function<void()> sort_of(const PeerTask& task, const PeerPlace& place) {
  using Radix = cub::DeviceRadixSort;
  const auto* keys = static_cast<const Key*>(place.buffers[0]);
  auto* sorted = static_cast<Key*>(place.buffers[1]);
  auto* indices = place.buffers.size() == 3 ? static_cast<std::int64_t*>(place.buffers[2]) : nullptr;
  const auto count = static_cast<int>(task.numbers.at("count"));  // CUB is fastest with 32-bit counts
  const bool descending = task.numbers.at("descending") != 0;
  const auto stream = static_cast<cudaStream_t>(place.queue);
  const auto sort = [=](void* space, std::size_t bytes, const std::int64_t* numbers) {
    constexpr int kBits = 8 * sizeof(Key);
    if (indices == nullptr) {
      check(descending ? Radix::SortKeysDescending(space, bytes, keys, sorted, count, 0, kBits, stream)
                       : Radix::SortKeys(space, bytes, keys, sorted, count, 0, kBits, stream));
    } else {
      check(descending
                ? Radix::SortPairsDescending(space, bytes, keys, sorted, numbers, indices, count, 0, kBits,
                                             stream)
                : Radix::SortPairs(space, bytes, keys, sorted, numbers, indices, count, 0, kBits, stream));
    }
    return bytes;
  };

  constexpr unsigned kBlock = 256;
  const std::size_t space_bytes = sort(nullptr, 0, nullptr);
  const std::size_t number_bytes = indices == nullptr ? 0 : round_up(count * sizeof(std::int64_t), 256);
  std::byte* room = room_for(stream, number_bytes + space_bytes);
  auto* numbers = reinterpret_cast<std::int64_t*>(room);
  return [=] {
    if (indices != nullptr) number<<<ceil_div(count, 2 * kBlock), kBlock, 0, stream>>>(numbers, count);
    sort(room + number_bytes, space_bytes, numbers);
  };
}

std::function<void()> prepare(const PeerTask& task, const PeerPlace& place) {
  // In the order of DType.
  constexpr std::array kSorts{sort_of<std::int8_t>,   sort_of<std::uint8_t>,  sort_of<std::int16_t>,
                              sort_of<std::uint16_t>, sort_of<std::int32_t>,  sort_of<std::uint32_t>,
                              sort_of<std::int64_t>,  sort_of<std::uint64_t>, sort_of<__half>,
                              sort_of<float>,         sort_of<double>};
  return kSorts.at(static_cast<std::size_t>(task.type))(task, place);
}

}  // namespace
}  // namespace polykern::peers

void polykern_describe_peer(polykern::Peer& peer) {
  peer.supports = [](const polykern::PeerTask& task) {
    return task.operation == "sort" && task.numbers.at("count") <= INT32_MAX;
  };
  polykern::peers::set_calls(peer, polykern::peers::prepare);
}
