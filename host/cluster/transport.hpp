#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <polykern/export.hpp>
#include <span>

namespace polykern {

/// Messages between the ranks of one job. It lives in a module of its own, so that only a Cluster loads MPI.
class Transport {
 public:
  enum class Channel { data, failure };
  using Deadline = std::chrono::steady_clock::time_point;

  virtual ~Transport() = default;

  virtual void send(std::span<const std::byte> bytes, int to, Channel channel = Channel::data) = 0;
  virtual void receive(std::span<std::byte> bytes, int from, Channel channel = Channel::data) = 0;
  /// Gives up waiting at the deadline. The send may then still be pending, so `bytes` must live on.
  virtual void send_until(std::span<const std::byte> bytes, int to, Channel channel, Deadline deadline) = 0;
  /// Sends and receives at once, so that a ring of ranks cannot deadlock.
  virtual void exchange(std::span<const std::byte> sent, int to, std::span<std::byte> received, int from) = 0;
  /// A rank that has sent on the channel, if any has. Another thread may ask.
  virtual std::optional<int> waiting_on(Channel channel) = 0;

  virtual void finalize() = 0;
  /// Ends every rank.
  virtual void abort(int status) = 0;

  int rank = 0;
  int ranks = 1;
  int local_rank = 0;  ///< Among the ranks on this machine.
  int local_ranks = 1;
};

}  // namespace polykern

/// Starts MPI. The transport lives until the process ends.
extern "C" POLYKERN_API polykern::Transport* polykern_start_transport();
