#pragma once

#include <polykern/results.hpp>
#include <thread>

namespace polykern {

class Transport;

/// The ranks of an MPI job. Rank 0 is the root. A process makes one Cluster, which starts MPI.
class POLYKERN_API Cluster {
 public:
  struct Rank {
    std::string host;
    std::vector<DeviceRecord> devices;
    std::vector<std::string> chosen;  ///< The ids of its team.
    std::vector<Problem> problems;
  };

  /// `on_failure` hears the one message that ends the job, on one rank and on any thread. Throws
  /// UnsupportedError if polykern was built without MPI.
  explicit Cluster(std::function<void(std::string_view)> on_failure);

  Transport& transport() const { return transport_; }
  bool is_root() const;

  /// This rank's part of `count` things. Parts differ by at most one.
  std::size_t begin(std::size_t count) const;
  std::size_t end(std::size_t count) const;

  /// For "a,b", and for a kind of GPU, the ranks on one machine each take another device.
  Team team_for(const Runtime& runtime, const std::string& selector) const;
  /// A fair part of the cores, where ranks share them.
  unsigned threads_for_rank() const;

  /// Hands the root every rank's array in turn, its own first. They have one type and may differ in shape.
  void gather(const AnyArray& mine, const std::function<void(const AnyArray&)>& on_root) const;
  /// On the root, whether it is true on any rank.
  bool any(bool mine) const;
  /// On the root, one report for all: a share for each rank, which did `fraction` of the job.
  Report merge(const Report& mine, double fraction) const;
  /// On the root, what every rank has.
  std::vector<Rank> survey(const Runtime& runtime, const Team& team) const;

  /// Call it after success on this rank. It returns once every rank has succeeded.
  void finish();
  /// Ends the whole job with one message, whichever ranks fail.
  [[noreturn]] void fail(std::string_view message, int status);

 private:
  void watch_for_failures(const std::stop_token& stop);

  std::function<void(std::string_view)> on_failure_;
  Transport& transport_;
  std::jthread watcher_;
};

}  // namespace polykern
