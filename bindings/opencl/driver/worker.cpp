#include "worker.hpp"

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace polykern::icd {
namespace {

std::atomic<bool> is_forked_child{false};

}  // namespace

void Worker::post(std::function<void()> task) {
  {
    const std::scoped_lock lock(mutex_);
    if (!has_started_) {
      pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
      std::thread(&Worker::serve, this).detach();
      has_started_ = true;
    }
    tasks_.push_back(std::move(task));
  }
  posted_.notify_one();
}

bool Worker::were_lost_in_fork() { return is_forked_child; }

void Worker::serve() {
  // Signals are for the program's own threads, but for those that a kernel's fault raises.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGTRAP})
    sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  for (;;) {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [&] { return !tasks_.empty(); });
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace polykern::icd
