#include <cfloat>
#include <cmath>
#include <future>
#include <polykern/process.hpp>

#include "runtime/os/files.hpp"
#include "runtime/os/per_thread.hpp"
#include "runtime/os/windows/command_line.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/windows/program.hpp"
#include "tests/tools/desk.hpp"
// After windows.h.
#include <shellapi.h>
#include <tlhelp32.h>

namespace polykern::test {
namespace {

constexpr const char* kTerminal = POLYKERN_BINARY_DIR "/polykern-terminal.exe";

// A command whose worker spins for ever, with a temporary folder of its own.
struct Spinner {
  explicit Spinner(Words words, DWORD flags = 0) {
    words.insert(words.end(),
                 {kPolykern, "run", "k.cl", "--kernel", "spin", "--global", "1", "-d", "openmp"});
    desk.folder.write(
        "k.cl", R"(__kernel void spin() { printf("spinning\n"); for (volatile int i = 0; i == 0;) {} })");
    command.emplace(words, desk.folder.path(), Environment{{"TMP", scratch.path().string()}}, flags);
    const auto is_spinning = [](const std::filesystem::path& folder) {
      try {
        return os::read_file(folder / "output").starts_with("spinning");
      } catch (const InputError&) {
        return false;
      }
    };
    while (!std::ranges::any_of(os::entries_of(scratch.path()), is_spinning)) Sleep(20);
  }

  Desk desk;
  TemporaryFolder scratch;
  std::optional<Started> command;
};

os::Handle child_of(DWORD parent) {
  const os::Handle all = os::owned(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
  PROCESSENTRY32W entry{.dwSize = sizeof entry};
  for (BOOL more = Process32FirstW(all.get(), &entry); more != 0; more = Process32NextW(all.get(), &entry)) {
    if (entry.th32ParentProcessID == parent && std::wstring_view(entry.szExeFile).starts_with(L"polykern"))
      return os::Handle(OpenProcess(SYNCHRONIZE, FALSE, entry.th32ProcessID));
  }
  return nullptr;
}

TEST_CASE("any word survives a command line") {
  const Words words{"a.exe", "",         "two words", R"(C:\a folder\)", R"(say "hi")",
                    R"(\")", R"(\\"\\)", "tab\t",     "日本語"};
  int count = 0;
  wchar_t** const parsed = CommandLineToArgvW(os::command_line(words).c_str(), &count);
  Words read;
  std::transform(parsed, parsed + count, std::back_inserter(read), os::narrow);
  LocalFree(parsed);
  CHECK(read == words);
}

TEST_CASE("a word of advice is text to the Command Prompt") {
  CHECK(shell_word(R"(C:\a\b.dll)") == R"(C:\a\b.dll)");
  CHECK(shell_word("a & b") == R"("a & b")");
  CHECK(shell_word(R"(%PATH%" & b)") == R"(^"^%PATH^%\^" ^& b^")");
}

TEST_CASE("a kernel that crashes or hangs costs only its worker") {
  const Desk desk;
  check_fails(desk("run k.cl --kernel poke --global 1 --arg scratch:i32:1 --arg 1000000000000000 -d openmp"),
              3, {"crashed (Access violation)"});
  check_fails(desk("run k.cl --kernel forever --global 1 --arg scratch:i32:2 -d openmp --timeout 5"), 3,
              {"hung"});
}

TEST_CASE("a worker ends when its command is killed, and the next command removes their folders") {
  const Spinner spinner({});
  const os::Handle worker = child_of(spinner.command->id());
  REQUIRE(worker != nullptr);
  spinner.command->kill();
  CHECK(WaitForSingleObject(worker.get(), 60000) == WAIT_OBJECT_0);
  CHECK(!os::entries_of(spinner.scratch.path()).empty());
  CHECK(run_polykern(core::words("run k.cl --kernel speak --global 1 --arg 1 -d openmp"),
                     Desk().folder.path(), {{"TMP", spinner.scratch.path().string()}})
            .status == 0);
  CHECK(os::entries_of(spinner.scratch.path()).empty());
}

TEST_CASE("Ctrl-C ends a user's kernel, and leaves nothing behind") {
  const Spinner spinner({kTerminal}, CREATE_NO_WINDOW);
  spinner.desk.folder.write("press", "");
  const Outcome outcome = spinner.command->wait();
  CHECK(outcome.status == 130);
  check_mentions(outcome.output, {"interrupted", "code page 437"});
  CHECK(os::entries_of(spinner.scratch.path()).empty());
}

TEST_CASE("a console shows text in any script, and gets its code page back") {
  const TemporaryFolder folder;
  const Outcome outcome = Started({kTerminal, kPolykern, "sort", "données-Ω.npy", "-o", "a.npy"},
                                  folder.path(), {}, CREATE_NO_WINDOW)
                              .wait();
  CHECK(outcome.status == 2);
  check_mentions(outcome.output, {"données-Ω.npy", "code page 437"});
}

TEST_CASE("output that is redirected has the same bytes as on Linux") {
  const Outcome outcome = run_polykern({"devices"});
  check_mentions(outcome.output, {"\nopenmp"});
  CHECK(outcome.output.find_first_of("\r\x1b") == std::string::npos);
}

TEST_CASE("long double has all its digits on a new thread") {
  const auto keeps_digits = [] {
    const volatile long double least = LDBL_EPSILON;
    return 1 + least > 1;
  };
  CHECK(std::async(std::launch::async, keeps_digits).get());
}

TEST_CASE("the library's math is the system's, not MinGW-w64's") {
  const volatile double large = 1e22, near_one = 1 + 0x1p-30;
  CHECK(std::sin(large) == doctest::Approx(-0.8522008497671888).epsilon(1e-15));
  CHECK(std::fma(near_one, near_one, -(1 + 0x1p-29)) == 0x1p-60);
}

TEST_CASE("a thread's own object is whole when it is destroyed") {
  static std::string last_words;
  struct Speaker {
    std::string words = "still here";
    ~Speaker() { last_words = words; }
  };
  const os::Handle thread(CreateThread(
      nullptr, 0, [](void*) -> DWORD { return os::of_this_thread<Speaker>().words.empty(); }, nullptr, 0,
      nullptr));
  WaitForSingleObject(thread.get(), INFINITE);
  CHECK(last_words == "still here");
}

TEST_CASE("what needs the driver or the recorder says that it is for Linux") {
  for (const char* command : {"exec", "profile"})
    check_fails(run_polykern({command, "--", "cmd"}), 3, {"only Linux"});
}

}  // namespace
}  // namespace polykern::test
