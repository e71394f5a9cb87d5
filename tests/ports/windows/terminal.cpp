// Usage: terminal PROGRAM WORD...   Start it with a console of its own. It runs the program there, presses
// Ctrl-C if a file named "press" appears, and then prints the screen and ends with the program's status.
#include <iostream>

#include "runtime/os/windows/api.hpp"
#include "runtime/os/windows/command_line.hpp"

int main(int argc, char** argv) {
  using namespace polykern;
  constexpr UINT kOldCodePage = 437;
  constexpr int kTerminalFailed = 99;
  SECURITY_ATTRIBUTES inherits{sizeof inherits, nullptr, TRUE};
  const os::Handle screen =
      os::owned(CreateFileW(L"CONOUT$", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                            &inherits, OPEN_EXISTING, 0, nullptr));
  SetConsoleOutputCP(kOldCodePage);
  SetConsoleCtrlHandler(nullptr, FALSE);  // in case whoever runs the tests ignores it
  SetConsoleCtrlHandler([](DWORD) { return TRUE; }, TRUE);
  STARTUPINFOW start{.cb = sizeof start,
                     .dwFlags = STARTF_USESTDHANDLES,
                     .hStdOutput = screen.get(),
                     .hStdError = screen.get()};
  PROCESS_INFORMATION program{};
  if (!screen || CreateProcessW(nullptr, os::command_line({argv + 1, argv + argc}).data(), nullptr, nullptr,
                                TRUE, 0, nullptr, nullptr, &start, &program) == 0)
    return kTerminalFailed;
  while (WaitForSingleObject(program.hProcess, 20) == WAIT_TIMEOUT) {
    if (DeleteFileW(L"press") != 0) GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
  }

  std::wstring text(8000, L' ');
  DWORD count = 0;
  ReadConsoleOutputCharacterW(screen.get(), text.data(), static_cast<DWORD>(text.size()), {0, 0}, &count);
  std::cout << os::narrow(text.substr(0, text.find_last_not_of(L' ') + 1)) << "\ncode page "
            << GetConsoleOutputCP();
  DWORD status = kTerminalFailed;
  GetExitCodeProcess(program.hProcess, &status);
  return static_cast<int>(status);
}
