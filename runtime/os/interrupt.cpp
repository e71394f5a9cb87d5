#include "runtime/os/interrupt.hpp"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace polykern::os {

void on_interrupt(std::function<void()> handler) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGINT);
  sigaddset(&awaited, SIGTERM);
  sigset_t blocked = awaited;
  sigaddset(&blocked, SIGPIPE);
  sigaddset(&blocked, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  std::thread([awaited, handler = std::move(handler)] {
    int number = 0;
    if (sigwait(&awaited, &number) == 0) handler();
  }).detach();
}

void exit_now(int status) { _exit(status); }

}  // namespace polykern::os
