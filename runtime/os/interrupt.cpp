#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <polykern/process.hpp>
#include <thread>
#include "runtime/os/process.hpp"

namespace polykern {

void on_interrupt(std::function<void()> handler) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGINT);
  sigaddset(&awaited, SIGTERM);
  // Under nohup it is ignored, but a signal that is waited for would arrive all the same.
  if (struct sigaction hangup{}; sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaddset(&awaited, SIGHUP);
  sigset_t blocked = awaited;
  sigaddset(&blocked, SIGPIPE);
  sigaddset(&blocked, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  std::thread([awaited, handler = std::move(handler)] {
    int number = 0;
    if (sigwait(&awaited, &number) == 0) handler();
  }).detach();
}

void exit_now(int status) {
  os::ScratchFolder::remove_all();
  _exit(status);
}

std::filesystem::path executable_path() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

bool standard_error_is_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace polykern
