#include "host/services/bench/baselines.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "host/services/bench/peak_host.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/cpu/threads.hpp"

namespace polykern::services {
namespace {

constexpr std::size_t kChunkWords = std::size_t{1} << 18;
constexpr std::size_t kPageWords = 1024;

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

// Leaves the sum of each chunk's words in the output, so that no load can be left out.
void load(const PeerTask& task, const PeerPlace& place) {
  const std::size_t words = task.arrays[0].array().size_bytes() / sizeof(std::uint32_t);
  place.parallel_for(ceil_div(words, kChunkWords), [&](std::size_t chunk) {
    const std::size_t count = std::min(kChunkWords, words - chunk * kChunkWords);
    const std::size_t paged = count / kPageWords * kPageWords;
    std::uint32_t sum = 0;
    for (std::size_t index = 0; index < task.arrays.size(); ++index) {
      if (task.arrays[index].access() != Access::in) continue;
      const auto* from = static_cast<const std::uint32_t*>(place.buffers[index]) + chunk * kChunkWords;
      sum += sum_words(from, paged) + std::reduce(from + paged, from + count);
    }
    static_cast<std::uint32_t*>(place.buffers[1])[chunk] = sum;
  });
}

Verdict verify_loads(const PeerTask& task) {
  std::uint32_t difference = 0;
  for (const Argument& argument : task.arrays) {
    const auto words = argument.array().read_bytes().as<const std::uint32_t>();
    if (argument.access() == Access::in) {
      difference += std::reduce(words.begin(), words.end());
    } else {
      difference -= std::reduce(words.data(), words.data() + ceil_div(words.size(), kChunkWords));
    }
  }
  return {difference == 0, "the sum of all words"};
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

std::vector<Peer> baseline_peers() {
  const auto reduces = [](const PeerTask& task) {
    return task.operation == "dot" || task.operation == "reduce";
  };
  const auto is_vector = [reduces](const PeerTask& task) {
    return reduces(task) || task.operation == "add" || task.operation == "saxpy" || task.operation == "copy";
  };
  return {{.name = "copy", .backend = "openmp", .supports = is_vector, .run = copy},
          {.name = "loads", .backend = "openmp", .supports = reduces, .run = load}};
}

bool is_baseline(const Peer* peer) {
  return peer != nullptr && (peer->name == "copy" || peer->name == "loads");
}

Work work_of_baseline(const Peer& peer, const PeerTask& task) {
  const std::size_t arrays = peer.name == "copy" ? 2 : task.arrays.size() - 1;
  const auto bytes = static_cast<double>(arrays * task.arrays[0].array().size_bytes());
  return {.bytes = bytes, .amount = bytes, .unit = "B"};
}

Verdict verify_baseline(const Peer& peer, const PeerTask& task) {
  if (peer.name == "loads") return verify_loads(task);
  const auto from = task.arrays[0].array().read_bytes();
  return {std::memcmp(from.data(), task.arrays[1].array().read_bytes().data(), from.size()) == 0,
          "all bytes"};
}

}  // namespace polykern::services
