#include "runtime/os/linux/interrupt.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <polykern/process.hpp>
#include <thread>

#include "runtime/os/process.hpp"

namespace polykern {
namespace {

sigset_t blocked_for_interrupts{};  // those that were not blocked already
std::atomic<pid_t> interrupted_process = 0;

// False once a signal is for this process itself.
bool relay_next(const sigset_t& awaited) {
  siginfo_t signal{};
  if (sigwaitinfo(&awaited, &signal) < 0) return true;
  const pid_t process = interrupted_process;
  // The terminal sends Ctrl-C to the whole process group.
  const bool has_it_already = signal.si_signo == SIGINT && signal.si_code == SI_KERNEL;
  if (process != 0 && !has_it_already) kill(process, signal.si_signo);
  return process != 0;
}

}  // namespace

sigset_t os::mask_without_interrupts() {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  for (int number = 1; number < NSIG; ++number) {
    if (sigismember(&blocked_for_interrupts, number) == 1) sigdelset(&mask, number);
  }
  return mask;
}

void os::relay_interrupts_to(pid_t process) { interrupted_process = process; }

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
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  for (int number = 1; number < NSIG; ++number) {
    if (sigismember(&blocked, number) == 1 && sigismember(&before, number) == 0)
      sigaddset(&blocked_for_interrupts, number);
  }
  std::thread([awaited, handler = std::move(handler)] {
    while (relay_next(awaited)) continue;
    handler();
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

void prepare_console() {}

bool standard_error_is_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace polykern
