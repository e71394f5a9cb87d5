#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace polykern::icd {

/// A thread that runs tasks in order. It starts with the first one, and lasts as long as the process.
class Worker {
 public:
  /// The task must not throw.
  void post(std::function<void()> task);

  /// True in a child that was forked after a worker started. Nothing that is queued there would ever run.
  static bool were_lost_in_fork();

 private:
  [[noreturn]] void serve();

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> tasks_;
  bool has_started_ = false;
};

}  // namespace polykern::icd
