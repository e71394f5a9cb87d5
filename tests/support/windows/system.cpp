#include "tests/support/system.hpp"

#include <malloc.h>

#include "runtime/os/windows/command_line.hpp"
#include "tests/support/windows/program.hpp"

namespace polykern::test {

Started::Started(const std::vector<std::string>& words, const std::filesystem::path& folder,
                 const Environment& environment, DWORD flags) {
  SECURITY_ATTRIBUTES inherits{sizeof inherits, nullptr, TRUE};
  const auto open = [&](const std::filesystem::path& path) {
    return os::owned(CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE,
                                 FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, &inherits,
                                 OPEN_ALWAYS, 0, nullptr));
  };
  const os::Handle input = open("NUL"), output = open(streams_ / "out"), errors = open(streams_ / "err");
  STARTUPINFOW start{.cb = sizeof start,
                     .dwFlags = STARTF_USESTDHANDLES,
                     .hStdInput = input.get(),
                     .hStdOutput = output.get(),
                     .hStdError = errors.get()};
  PROCESS_INFORMATION started{};
  if (CreateProcessW(nullptr, os::command_line(words).data(), nullptr, nullptr, TRUE,
                     CREATE_UNICODE_ENVIRONMENT | flags, os::environment_block(environment).data(),
                     folder.c_str(), &start, &started) == 0)
    throw std::runtime_error("the test cannot start " + words.front() + ": " + os::error_text());
  CloseHandle(started.hThread);
  process_.reset(started.hProcess);
}

Outcome Started::wait() const {
  DWORD status = 0;
  WaitForSingleObject(process_.get(), INFINITE);
  GetExitCodeProcess(process_.get(), &status);
  return {static_cast<int>(status), contents_of(streams_ / "out"), contents_of(streams_ / "err")};
}

Outcome run_program(const std::vector<std::string>& words, const std::filesystem::path& folder,
                    const Environment& environment) {
  return Started(words, folder, environment).wait();
}

// The C runtime's blocks in use. Under Wine the working set would count Linux's heap too, which cannot be
// trimmed.
std::size_t resident_bytes() {
  const auto heap = reinterpret_cast<HANDLE>(_get_heap_handle());
  std::size_t bytes = 0;
  HeapLock(heap);
  for (PROCESS_HEAP_ENTRY block{}; HeapWalk(heap, &block) != 0;) {
    if ((block.wFlags & PROCESS_HEAP_ENTRY_BUSY) != 0) bytes += block.cbData;
  }
  HeapUnlock(heap);
  if (bytes == 0) throw std::runtime_error("the test cannot walk the heap");
  return bytes;
}

bool make_pipe(const std::filesystem::path&) { return false; }

}  // namespace polykern::test
