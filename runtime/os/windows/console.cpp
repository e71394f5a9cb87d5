#include <fcntl.h>
#include <io.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <polykern/process.hpp>

#include "runtime/os/process.hpp"
#include "runtime/os/windows/api.hpp"

namespace polykern {
namespace {

// The console is the shell's too, so it is left as it was found.
UINT code_page_before = 0;
std::optional<DWORD> mode_before;

std::optional<DWORD> console_mode(DWORD stream) {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(stream), &mode) != 0 ? std::optional(mode) : std::nullopt;
}

void restore_console() {
  if (code_page_before != 0) SetConsoleOutputCP(code_page_before);
  if (mode_before) SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), *mode_before);
}

std::atomic<std::function<void()>*> interrupt_handler = nullptr;

// Windows starts a thread for each event. Once this returns from the closing of a console, the process is
// ended.
BOOL WINAPI handle_console_event(DWORD) {
  if (const std::unique_ptr<std::function<void()>> handler{interrupt_handler.exchange(nullptr)}) (*handler)();
  return TRUE;
}

}  // namespace

void on_interrupt(std::function<void()> handler) {
  interrupt_handler = new std::function<void()>(std::move(handler));
  SetConsoleCtrlHandler(handle_console_event, TRUE);
}

void prepare_console() {
  constexpr std::size_t kBufferBytes = 65536;
  for (std::FILE* stream : {stdout, stderr}) {
    _setmode(_fileno(stream), _O_BINARY);
    // With no buffer the C runtime sends a character's bytes one at a time, and the console shows none.
    if (_isatty(_fileno(stream)) != 0) std::setvbuf(stream, nullptr, _IOFBF, kBufferBytes);
  }
  code_page_before = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  mode_before = console_mode(STD_ERROR_HANDLE);
  if (mode_before)
    SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), *mode_before | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  std::atexit(restore_console);
}

void exit_now(int status) {
  os::ScratchFolder::remove_all();
  restore_console();
  TerminateProcess(GetCurrentProcess(),
                   static_cast<UINT>(status));  // ExitProcess would call each driver's DllMain
  std::abort();
}

// An old console would show escape sequences as text.
bool standard_error_is_terminal() {
  return (console_mode(STD_ERROR_HANDLE).value_or(0) & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

}  // namespace polykern
