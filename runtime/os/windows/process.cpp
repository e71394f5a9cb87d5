#include <fcntl.h>
#include <fmt/core.h>
#include <io.h>

#include <array>
#include <charconv>
#include <csignal>
#include <mutex>
#include <polykern/error.hpp>
#include <random>

#include "runtime/os/files.hpp"
#include "runtime/os/foreground.hpp"
#include "runtime/os/process_parts.hpp"
#include "runtime/os/windows/api.hpp"
#include "runtime/os/windows/command_line.hpp"

namespace polykern::os {
namespace {

constexpr DWORD kAborted = 0x40000015;  // STATUS_FATAL_APP_EXIT
constexpr std::string_view kFolderPrefix = "polykern-scratch-";

Handle inheritable(const std::filesystem::path& path, bool writes) {
  SECURITY_ATTRIBUTES inherits{sizeof inherits, nullptr, TRUE};
  return owned(CreateFileW(path.c_str(), writes ? GENERIC_WRITE : GENERIC_READ, kShareAll, &inherits,
                           writes ? CREATE_ALWAYS : OPEN_EXISTING, 0, nullptr));
}

Handle own_standard_error() {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), GetStdHandle(STD_ERROR_HANDLE), GetCurrentProcess(), &copy, 0, TRUE,
                  DUPLICATE_SAME_ACCESS);
  return copy != nullptr ? Handle(copy) : inheritable("NUL", true);  // a program with windows has none
}

// Its processes end when its handle closes, as that does when this process is killed.
Handle job_that_ends_with_us() {
  Handle job(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
  return job;
}

// Empty if the status is not that of a crash.
std::string crash_named_by(DWORD status) {
  switch (status) {
    case kAborted:
    case STATUS_STACK_BUFFER_OVERRUN:  // which newer C runtimes give for abort
      return "Aborted";
    case STATUS_ACCESS_VIOLATION:
      return "Access violation";
    case STATUS_STACK_OVERFLOW:
      return "Stack overflow";
    case STATUS_ILLEGAL_INSTRUCTION:
      return "Illegal instruction";
    case STATUS_CONTROL_C_EXIT:
      return "Interrupt";
    case STATUS_DLL_NOT_FOUND:
      return "A DLL is missing";
    default:
      return status >= ERROR_SEVERITY_WARNING && status < 0xF0000000 ? fmt::format("exception {:#x}", status)
                                                                     : "";
  }
}

bool has_ended(DWORD process_id) {
  const Handle process(OpenProcess(SYNCHRONIZE, FALSE, process_id));
  return process ? WaitForSingleObject(process.get(), 0) == WAIT_OBJECT_0
                 : GetLastError() == ERROR_INVALID_PARAMETER;
}

// A DLL cannot be deleted while it is loaded, so a process may have to leave its folder to the next.
void remove_abandoned_folders(const std::filesystem::path& base) {
  for (const std::filesystem::path& folder : entries_of(base)) {
    const std::string name = narrow(folder.filename().native());
    if (!name.starts_with(kFolderPrefix)) continue;
    DWORD owner = 0;
    std::from_chars(name.data() + kFolderPrefix.size(), name.data() + name.size(), owner);
    const bool is_link = (GetFileAttributesW(folder.c_str()) & FILE_ATTRIBUTE_REPARSE_POINT) != 0;
    std::error_code ignored;
    if (owner != 0 && !is_link && has_ended(owner) && is_private(folder))
      std::filesystem::remove_all(folder, ignored);
  }
}

}  // namespace

struct RunningProgram::Handles {
  Handle job = job_that_ends_with_us();
  Handle process;
};

RunningProgram::RunningProgram(const Process& process) : handles_(std::make_unique<Handles>()) {
  const std::array streams{inheritable("NUL", false), inheritable(process.output, true),
                           process.errors.empty() ? own_standard_error() : inheritable(process.errors, true)};
  // Only these, or it would hold the files of a program that another thread is starting.
  std::array inherited{streams[0].get(), streams[1].get(), streams[2].get()};
  SIZE_T bytes = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &bytes);
  std::vector<std::byte> attributes(bytes);
  STARTUPINFOEXW start{{.cb = sizeof start,
                        .dwFlags = STARTF_USESTDHANDLES,
                        .hStdInput = inherited[0],
                        .hStdOutput = inherited[1],
                        .hStdError = inherited[2]},
                       reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
  InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &bytes);
  UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited.data(),
                            sizeof inherited, nullptr, nullptr);
  // In a group of its own it gets no Ctrl-C. It is suspended so that it starts nothing outside the job.
  const bool has_console = GetConsoleCP() != 0;
  const DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | CREATE_NEW_PROCESS_GROUP |
                      CREATE_SUSPENDED | (has_console ? 0 : CREATE_NO_WINDOW);
  PROCESS_INFORMATION started{};
  const bool has_started =
      CreateProcessW(wide(process.words.front()).c_str(), command_line(process.words).data(), nullptr,
                     nullptr, TRUE, flags, environment_block(process.variables).data(), nullptr,
                     &start.StartupInfo, &started) != 0;
  const DWORD code = GetLastError();
  DeleteProcThreadAttributeList(start.lpAttributeList);
  if (!has_started)
    throw UnsupportedError(fmt::format("cannot start {}: {}", process.words.front(), error_text(code)));
  handles_->process.reset(started.hProcess);
  AssignProcessToJobObject(handles_->job.get(), started.hProcess);
  ResumeThread(Handle(started.hThread).get());
}

RunningProgram::~RunningProgram() = default;

std::optional<std::string> RunningProgram::ending() {
  if (WaitForSingleObject(handles_->process.get(), 0) == WAIT_TIMEOUT) return std::nullopt;
  DWORD status = 0;
  GetExitCodeProcess(handles_->process.get(), &status);
  if (const std::string crash = crash_named_by(status); !crash.empty())
    return fmt::format("crashed ({})", crash);
  return status == 0 ? "" : fmt::format("ended its process (status {})", static_cast<int>(status));
}

void RunningProgram::kill() noexcept {
  TerminateJobObject(handles_->job.get(), 1);
  TerminateProcess(handles_->process.get(), 1);  // in case our own job allowed no other inside it
}

bool was_ended_from_outside(const std::string& failure) { return failure == "crashed (Interrupt)"; }

void bind_to_parent() {
  _setmode(_fileno(stdout), _O_BINARY);  // so that a kernel's printf gives the same bytes as on Linux
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* fault) -> LONG {
    TerminateProcess(GetCurrentProcess(), fault->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
  });
  std::signal(SIGABRT, [](int) { TerminateProcess(GetCurrentProcess(), kAborted); });
}

bool is_being_debugged() { return IsDebuggerPresent() != 0; }

// Through the C runtime, which keeps a copy for getenv and passes the change on to the system.
void set_variable(const std::string& name, const std::string& value) {
  _wputenv(wide(name + '=' + value).c_str());
}

std::filesystem::path program_at(const std::filesystem::path& path) {
  std::filesystem::path program = path;
  if (lstrcmpiW(path.extension().c_str(), L".exe") != 0) program += ".exe";
  std::error_code ignored;
  return std::filesystem::is_regular_file(program, ignored) ? program : "";
}

std::filesystem::path make_temporary_folder() {
  const std::filesystem::path base =
      text_from([](wchar_t* text, DWORD size) { return GetTempPathW(size, text); });
  static std::once_flag once;
  std::call_once(once, remove_abandoned_folders, base);
  const std::filesystem::path folder =
      base / fmt::format("{}{}-{:08x}", kFolderPrefix, GetCurrentProcessId(), std::random_device()());
  if (CreateDirectoryW(folder.c_str(), nullptr) == 0) return {};
  make_private(folder);
  return folder;
}

std::string file_identity(const std::filesystem::path& path) {
  const Handle file =
      owned(CreateFileW(path.c_str(), 0, 0, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  BY_HANDLE_FILE_INFORMATION status{};
  if (!file || GetFileInformationByHandle(file.get(), &status) == 0) return "absent";
  return fmt::format("{}.{} {} {}.{}", status.nFileIndexHigh, status.nFileIndexLow, status.nFileSizeLow,
                     status.ftLastWriteTime.dwHighDateTime, status.ftLastWriteTime.dwLowDateTime);
}

Foreground::Foreground() {
  throw UnsupportedError(
      "exec, profile and capture need polykern's OpenCL driver or recorder, which only Linux has");
}

// No object exists to call these on.
void Foreground::replace_process(const std::vector<std::string>&, const Variables&) const {
  std::terminate();
}
Foreground::Ending Foreground::run(const std::vector<std::string>&, const Variables&,
                                   const std::stop_token&) const {
  std::terminate();
}

}  // namespace polykern::os
