// Runs a command, and prints the most bytes that any one of its processes had resident. A test cannot ask
// that itself: a child's peak starts at its parent's.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

int main(int /*count*/, char** words) {
  const pid_t child = fork();
  if (child == 0) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execvp(words[1], words + 1);
    _exit(127);
  }
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child || !WIFEXITED(status)) return 1;
  std::printf("%ld\n", usage.ru_maxrss * 1024);
  return WEXITSTATUS(status);
}
