#pragma once

#include <condition_variable>

#include "platform.hpp"

namespace polykern::icd {

class Queue;

/// What a command does.
struct Work {
  enum class Kind : std::uint8_t {
    read,      ///< To the host. It is done when `run` returns, on any device.
    write,     ///< Likewise, from the host.
    transfer,  ///< A copy or fill within the device.
    launch,    ///< Its event has its times.
    marker,    ///< It has no `run`.
  };

  Kind kind = Kind::marker;
  std::function<pk::Event()> run{};
  bool prints = false;  ///< Standard output is flushed when it completes.
};

/// A node of the graph that queues and wait lists make.
///
/// A command is *issued* when it is complete, or is in its device's stream. It is *ready* when all that it
/// depends on are issued. A ready command that a stream can take goes there from the caller's thread, so a
/// launch on CUDA meets no other thread. Anything else runs on the device's worker, unless the caller would
/// wait for it anyway.
class Command : public std::enable_shared_from_this<Command> {
 public:
  struct Dependency {
    std::shared_ptr<Command> command;
    bool passes_failure;  ///< True in a wait list. A queue's order does not.
  };
  struct Times {
    cl_ulong queued = 0;
    cl_ulong submitted = 0;
    cl_ulong started = 0;
    cl_ulong ended = 0;
  };

  /// A user event, which only `set_by_user` ends.
  Command() : status_(CL_SUBMITTED) {}
  Command(Queue& queue, Work work, bool is_timed);
  /// A marker, already issued, for all that is in the stream of the queue's device.
  static std::shared_ptr<Command> end_of_stream(Queue& queue);

  /// Runs it now or later. Throws if it ran now and failed.
  void submit(std::vector<Dependency> dependencies, bool caller_will_wait);
  /// False if it has been set before.
  bool set_by_user(cl_int status);

  /// CL_COMPLETE, or an error.
  cl_int wait();
  /// Unlike `wait`, it does not return early for a failed command that is still behind others in its queue.
  void await_end();
  cl_int status();
  bool is_issued() const { return is_issued_; }
  /// Without asking the device.
  bool is_known_to_be_over() const { return is_issued_ && status_ <= CL_COMPLETE; }
  /// Calls it, with `status` or the error, once the command has got that far.
  void when(cl_int status, std::function<void(cl_int)> callback);
  /// Of a timed command that is complete.
  Times times();

 private:
  struct Callback {
    cl_int status;
    std::function<void(cl_int)> call;
  };

  bool goes_to_stream() const {
    return device_->is_asynchronous() && work_.kind != Work::Kind::read && work_.kind != Work::Kind::write;
  }
  bool follows_in_stream(const Command& earlier) const;
  /// Returns its own failure, if it had one.
  std::optional<Failure> run() noexcept;
  void perform();
  void add_dependent(const Dependency& later);
  void run_on_worker();
  void await_dependencies(bool trusts_stream);
  void issue_to_stream();
  /// False if it is past that already.
  bool advance(cl_int status);
  void fail_with_dependents(cl_int code);
  void mark_issued();
  void watch();
  Failure report_failure() const;

  std::weak_ptr<Queue> queue_;
  Device* device_ = nullptr;
  Work work_;
  bool is_timed_ = false;
  bool takes_turns_ = false;
  std::vector<Dependency> dependencies_;
  std::atomic<std::size_t> unissued_{1};  // its dependencies, and one until it is submitted

  // Fixed once it is issued.
  std::uint64_t place_in_stream_ = 0;  // 0 if it is not there
  pk::Event start_;
  pk::Event end_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> is_issued_{false};
  std::atomic<cl_int> status_{CL_QUEUED};
  std::vector<Dependency> dependents_;
  std::vector<Callback> callbacks_;
  std::atomic_flag is_set_by_user_;
  std::once_flag has_device_times_;
  Times times_;
};

}  // namespace polykern::icd
