#pragma once

#include <functional>
#include <polykern/call.hpp>
#include <polykern/runtime.hpp>
#include <thread>

#include "tools/cluster/transport.hpp"
#include "tools/console.hpp"

namespace polykern::cli {

/// The ranks of an MPI job. Rank 0, the root, speaks for all and writes the one output.
class Cluster {
 public:
  /// Throws UnsupportedError if polykern was built without MPI.
  explicit Cluster(Console& console);

  Transport& transport() const { return transport_; }
  bool is_root() const { return transport_.rank == 0; }

  /// Where a rank's part of `count` things begins. Parts differ by at most one.
  std::size_t begin_of(std::size_t count, int rank) const;
  std::size_t begin(std::size_t count) const { return begin_of(count, transport_.rank); }
  std::size_t end(std::size_t count) const { return begin_of(count, transport_.rank + 1); }

  /// For "a,b", and for a kind of GPU, the ranks on one machine each take another device.
  Team team_for(const Runtime& runtime, const std::string& selector) const;

  /// A fair part of the cores, where ranks share them.
  unsigned threads_for_rank() const;

  /// Hands the root every rank's array in turn, its own first. They have one type and may differ in shape.
  void gather(const AnyArray& mine, const std::function<void(const AnyArray&)>& on_root) const;
  /// Every rank's value, on the root.
  io::List gather(const io::Value& mine) const;
  /// On the root, one report for all: a share for each rank, which did `fraction` of the job.
  Report merge(const Report& mine, double fraction) const;

  /// After success on this rank. It returns once every rank has succeeded.
  void finish();
  /// Ends the whole job with one message, whichever ranks fail.
  [[noreturn]] void fail(std::string_view message, int status);

 private:
  void watch_for_failures(const std::stop_token& stop);

  Console& console_;
  Transport& transport_;
  std::jthread watcher_;
};

}  // namespace polykern::cli
