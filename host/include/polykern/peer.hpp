#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <polykern/argument.hpp>
#include <polykern/device_info.hpp>
#include <span>
#include <string>
#include <vector>

namespace polykern {

/// A case, described so that another library can run it.
struct PeerTask {
  std::string operation;  ///< Such as "matmul".
  DType type;
  std::map<std::string, std::int64_t> numbers;  ///< Sizes and switches, by the names its peers know.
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
  std::string backend;  ///< The name of the back end on whose devices it runs.
  std::function<bool(const PeerTask&)> supports;
  /// Queues the work, or does it if it is on the host. Throws std::runtime_error if the library fails.
  std::function<void(const PeerTask&, const PeerPlace&)> run;
  /// How long its threads spin after a call, which would slow whatever is timed next.
  double spin_seconds = 0;
  std::string build{};  ///< Its version and the kernels it chose, if it reports them.
  /// If set, reads the task once and returns what `run` does with it, so that timed calls do nothing else.
  std::function<std::function<void()>(const PeerTask&, const PeerPlace&)> prepare{};
  /// The same library set up to be more accurate. It is measured instead where this one's answer is wrong.
  std::shared_ptr<const Peer> stricter{};
};

}  // namespace polykern

/// What a peer's module exports. A module links its library and nothing of polykern's.
extern "C" POLYKERN_API void polykern_describe_peer(polykern::Peer& peer);
