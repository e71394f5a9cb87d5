#pragma once

#include <span>

#include "bindings/opencl/recorder/capturer.hpp"

namespace polykern::recording {

using Events = std::span<const cl_event>;

/// One launch's arguments, read in the program's own queue on either side of it. Its commands are a chain,
/// each waiting for the last, so that it suits an out-of-order queue too.
class Snapshot {
 public:
  /// Finds out which arguments are memory objects, and describes those.
  Snapshot(cl_command_queue queue, SeenLaunch launch, std::filesystem::path folder);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  /// The chain must have ended.
  ~Snapshot();

  /// Writes the launch down. False if its arguments are not to be read: they have no source, or are too
  /// large.
  bool begin();
  /// Removes all that was written, for a launch that the driver refused.
  void discard();

  /// Queues the reads of that moment. The first waits for `wait_list`, unless the chain has begun.
  void read(Moment moment, Events wait_list);
  /// Takes over a reference to the next event of the chain.
  void extend(cl_event event);
  /// Null before the chain begins.
  const cl_event& last() const { return last_; }

  bool has_ended() const;
  /// Waits for the chain, and writes what has been read and not yet written.
  void save();

 private:
  struct Contents {
    Moment moment;
    std::size_t argument;
    std::unique_ptr<char[]> bytes;
  };

  void describe(std::size_t index, cl_mem memory);
  cl_int enqueue_read(std::size_t index, void* into, Events wait_list);
  bool needs_saving(const Contents& contents);
  void fail(const std::string& reason);

  const cl_icd_dispatch& driver_;
  cl_command_queue queue_;
  SeenLaunch launch_;
  std::filesystem::path folder_;
  std::vector<cl_mem> memory_;                             // by argument
  std::map<std::size_t, std::uint64_t> read_only_hashes_;  // likewise
  std::vector<Contents> unsaved_;
  std::vector<Moment> unmarked_;
  cl_event last_ = nullptr;
  bool is_discarded_ = false;
};

}  // namespace polykern::recording
