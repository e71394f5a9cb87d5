#include "host/services/bench/baselines.hpp"

#include <algorithm>
#include <cstring>

#include "host/services/bench/peak_host.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/cpu/threads.hpp"

namespace polykern::services {
namespace {

constexpr std::size_t kChunkWords = std::size_t{1} << 18;

void copy(const PeerTask& task, const PeerPlace& place) {
  const auto* from = static_cast<const std::uint32_t*>(place.buffers[0]);
  auto* to = static_cast<std::uint32_t*>(place.buffers[1]);
  const std::size_t words = task.arrays[0].array().size_bytes() / sizeof(std::uint32_t);
  const std::size_t whole = words / kChunkWords * kChunkWords;
  place.parallel_for(whole / kChunkWords, [&](std::size_t chunk) {
    copy_words(to + chunk * kChunkWords, from + chunk * kChunkWords, kChunkWords);
  });
  std::copy(from + whole, from + words, to + whole);
}

}  // namespace

double pace_seconds(unsigned threads) {
  constexpr int kRounds = 100000;
  const cpu::Threads team(threads);
  double seconds = 0;
  for (int run = 0; run < 2; ++run) {  // the first wakes the threads
    seconds = core::seconds_of([&] {
      cpu::parallel_for(threads, {.head_start = 0}, [](std::size_t) { multiply_add(DType::f32, kRounds); });
    });
  }
  return seconds;
}

Peer copy_peer() {
  return {.name = "copy",
          .backend = "openmp",
          .supports =
              [](const PeerTask& task) {
                return task.operation == "copy" || task.operation == "add" || task.operation == "saxpy";
              },
          .run = copy};
}

Work work_of_copy(const PeerTask& task) {
  const double bytes = 2.0 * static_cast<double>(task.arrays[0].array().size_bytes());
  return {.bytes = bytes, .amount = bytes, .unit = "B"};
}

Verdict verify_copy(const PeerTask& task) {
  const auto from = task.arrays[0].array().read_bytes();
  return {std::memcmp(from.data(), task.arrays[1].array().read_bytes().data(), from.size()) == 0,
          "all bytes"};
}

}  // namespace polykern::services
