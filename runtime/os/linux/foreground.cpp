#include "runtime/os/foreground.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <bitset>
#include <cstring>

#include "runtime/os/linux/environment.hpp"
#include "runtime/os/linux/interrupt.hpp"

namespace polykern::os {
namespace {

bool is_ignored(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

// It is left unreaped, so that its id cannot yet come to mean another process.
siginfo_t await_end(pid_t child) {
  siginfo_t end{};
  while (waitid(P_PID, child, &end, WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
  return end;
}

}  // namespace

struct Foreground::Inheritance {
  Inheritance() {
    for (int number = 1; number < NSIG; ++number) ignored[number] = is_ignored(number);
  }
  int execute(char* const* words, char* const* variables) const;

  std::vector<std::string> environment = environment_entries();
  sigset_t mask = mask_without_interrupts();
  std::bitset<NSIG> ignored;
};

Foreground::Foreground() : inherited_(std::make_shared<Inheritance>()) {}

// Returns errno. It allocates nothing, since it may follow a fork.
int Foreground::Inheritance::execute(char* const* words, char* const* variables) const {
  for (int number = 1; number < NSIG; ++number) {
    if (ignored[number] != is_ignored(number)) std::signal(number, ignored[number] ? SIG_IGN : SIG_DFL);
  }
  sigset_t own;
  pthread_sigmask(SIG_SETMASK, &mask, &own);
  execvpe(words[0], words, variables);
  const int error = errno;
  pthread_sigmask(SIG_SETMASK, &own, nullptr);
  return error;
}

void Foreground::replace_process(const std::vector<std::string>& words, const Variables& variables) const {
  throw std::system_error(
      inherited_->execute(pointers_to(words).data(),
                          pointers_to(with_variables(inherited_->environment, variables)).data()),
      std::generic_category());
}

Foreground::Ending Foreground::run(const std::vector<std::string>& words, const Variables& variables,
                                   const std::stop_token& stop) const {
  const std::vector<std::string> entries = with_variables(inherited_->environment, variables);
  const std::vector<char*> arguments = pointers_to(words), environment = pointers_to(entries);
  if (is_ignored(SIGCHLD)) std::signal(SIGCHLD, SIG_DFL);  // or the status would be discarded
  std::array<int, 2> errors{};                             // a successful exec closes it
  if (pipe2(errors.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  const pid_t child = fork();
  int error = child < 0 ? errno : 0;
  if (child == 0) {
    error = inherited_->execute(arguments.data(), environment.data());
    _exit(write(errors[1], &error, sizeof error) == sizeof error ? 0 : 127);
  }
  close(errors[1]);
  siginfo_t end{};
  if (child > 0) {
    relay_interrupts_to(child);
    const std::stop_callback on_stop(stop, [child] { kill(child, SIGTERM); });
    while (read(errors[0], &error, sizeof error) < 0 && errno == EINTR) continue;
    end = await_end(child);
    relay_interrupts_to(0);
  }
  close(errors[0]);
  if (child > 0) waitpid(child, nullptr, 0);
  if (error != 0) throw std::system_error(error, std::generic_category());
  if (end.si_code != CLD_KILLED && end.si_code != CLD_DUMPED) return {end.si_status};
  return {128 + end.si_status, strsignal(end.si_status)};
}

}  // namespace polykern::os
