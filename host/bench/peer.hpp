#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <polykern/argument.hpp>
#include <polykern/device_info.hpp>
#include <span>
#include <string>
#include <vector>

namespace polykern::bench {

/// A problem, put so that another library can do it.
struct PeerTask {
  std::string operation;  ///< Such as "matmul".
  DType type;
  std::map<std::string, std::int64_t>
      numbers;  ///< Sizes and switches, which the operation's peers know by name.
  std::vector<Argument> arrays;
};

struct PeerPlace {
  void* queue;  ///< The cl_command_queue or CUstream; null on the host.
  unsigned threads;
  std::span<void* const> buffers;  ///< For each array: its cl_mem, device pointer or host pointer.
  /// Calls `body` for each of [0, count) on those threads, as the host's own loops do.
  void (*parallel_for)(std::size_t count, const std::function<void(std::size_t)>& body) = nullptr;
};

/// Another library, to be measured against. It never does polykern's work.
struct Peer {
  std::string name;
  Backend backend = Backend::openmp;
  std::function<bool(const PeerTask&)> supports;
  /// Queues the work, or does it if it is on the host. Throws std::runtime_error if the library fails.
  std::function<void(const PeerTask&, const PeerPlace&)> run;
  double spin_seconds =
      0;              ///< How long its threads spin after a call, which would slow whoever is timed next.
  std::string build;  ///< Its version and the kernels it chose, where it tells.
};

}  // namespace polykern::bench
