#include "runtime/os/files.hpp"

#include <atomic>
#include <polykern/polykern.hpp>
#include <thread>

#include "runtime/os/process.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/windows/program.hpp"
// After windows.h.
#include <sddl.h>

namespace polykern::test {
namespace {

// As a spreadsheet or a virus scanner does.
os::Handle hold(const std::filesystem::path& file, DWORD sharing) {
  os::Handle held =
      os::owned(CreateFileW(file.c_str(), GENERIC_READ, sharing, nullptr, OPEN_EXISTING, 0, nullptr));
  REQUIRE(held != nullptr);
  return held;
}

TEST_CASE("names in any script work for inputs, outputs, kernels, includes, the cache and temporary files") {
  const TemporaryFolder top;
  const std::filesystem::path home = top / "Zoë's 数据 папка 🙂";
  top.write(home / "вход.csv", "1\r\n2\r\n3\r\n4\r\n");
  top.write(home / "共有/係数.h", "#define FACTOR 3\r\n");
  top.write(home / "πυρήνας.cl", R"(#include "共有/係数.h"
    __kernel void scale(__global const long* x, __global long* y) { y[get_global_id(0)] = x[get_global_id(0)] * FACTOR << 32; })");
  std::filesystem::create_directory(home / "tmp");
  const Environment environment{{"LOCALAPPDATA", home.string()},
                                {"POLYKERN_CACHE_DIR", ""},
                                {"XDG_CACHE_HOME", ""},
                                {"TMP", (home / "tmp").string()}};
  for (const Device& device : program_devices()) {
    const std::filesystem::path output =
        home / ("ausgäbe " + std::string(name_of(device.info().backend)) + ".npy");
    const Outcome outcome =
        run_polykern({"run", "πυρήνας.cl", "--global", "4", "--arg", "in:" + (home / "вход.csv").string(),
                      "--arg", "out:" + output.string() + ":i64:4", "-d", device.info().id},
                     home, environment);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
    CHECK(load(output).as<std::int64_t>().read()[3] == std::int64_t{12} << 32);
  }
  CHECK(!os::entries_of(home / "polykern").empty());
  check_fails(run_polykern({"sort", "没有.npy", "-o", "a.npy"}, home), 2, {"没有.npy", "No such file"});
  CHECK(GetFileAttributesW((home.native() + L"\\ausg\u00e4be openmp.npy").c_str()) !=
        INVALID_FILE_ATTRIBUTES);
}

TEST_CASE("a drive's colon separates no fields of an argument") {
  const TemporaryFolder folder;
  folder.write("k.cl", "__kernel void k(__global int* x, __global int* y) { y[0] = ++x[0]; }");
  const auto at = [&](const char* name) { return std::filesystem::absolute(folder / name).string(); };
  folder.write("x.txt", "41\n");
  const Outcome outcome =
      run_polykern({"run", at("k.cl"), "--global", "1", "--arg", "inout:" + at("x.txt") + ':' + at("x.npy"),
                    "--arg", "out:" + at("y.npy") + ":1"});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
  for (const char* name : {"x.npy", "y.npy"}) CHECK(load(folder / name).as<int>().read()[0] == 42);
}

TEST_CASE("a file that another program holds is refused by name, and stays whole") {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.write("table.csv", "old");
  {
    const os::Handle held = hold(file, 0);
    check_refuses<InputError>([&] { os::read_file(file); }, {"table.csv", "another program has it open"});
    check_refuses<InputError>([&] { check_output(file); }, {"table.csv", "another program has it open"});
  }
  {
    const os::Handle held = hold(file, FILE_SHARE_READ | FILE_SHARE_WRITE);  // as fopen does
    CHECK(os::read_file(file) == "old");
    check_refuses<InputError>([&] { check_output(file); }, {"table.csv", "another program has it open"});
  }
  {
    os::AtomicFile next(file);
    next.write("new");
    const os::Handle held = hold(file, FILE_SHARE_READ);
    check_refuses<InputError>([&] { next.commit(); }, {"table.csv", "another program has it open"});
  }
  CHECK(contents_of(file) == "old");
  CHECK(os::entries_of(folder.path()).size() == 1);
}

TEST_CASE("a file that is held for a moment is waited for") {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.write("a", "old");
  os::AtomicFile next(file);
  next.write("new");
  const std::jthread scanner([held = hold(file, FILE_SHARE_READ)]() mutable {
    Sleep(30);
    held.reset();
  });
  next.commit();
  CHECK(contents_of(file) == "new");
}

TEST_CASE("a reader sees one whole file while two writers replace it") {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.write("a", std::string(50000, 'a'));
  std::atomic<int> replaced = 0;
  const auto write = [&](const std::stop_token& stop, char letter) {
    for (; !stop.stop_requested(); Sleep(3)) {
      try {
        os::write_file(file, std::string(50000, letter));
        ++replaced;
      } catch (const InputError&) {
        // Where a rename cannot replace an open file, a writer may lose every turn to the reader.
      }
    }
  };
  const std::jthread first(write, 'b'), second(write, 'c');
  for (; replaced < 100; Sleep(1)) {
    const std::string text = os::read_file(file);
    REQUIRE(text.size() == 50000);
    REQUIRE(text.find_first_not_of(text[0]) == std::string::npos);
  }
}

TEST_CASE("a path may have the prefix that lifts the limit on its length") {
  const TemporaryFolder folder;
  os::write_file(R"(\\?\)" + (folder / "a.txt").string(), "long");
  CHECK(contents_of(folder / "a.txt") == "long");
}

TEST_CASE("a name that Windows reserves is no ordinary file") {
  const TemporaryFolder folder;
  os::write_file("NUL", "discarded");
  CHECK(os::read_file("NUL").empty());
  for (const char* name : {"12:30.npy", "what?.npy"})
    check_refuses<InputError>([&] { os::write_file(folder / name, "x"); }, {name});
  CHECK(os::entries_of(folder.path()).empty());
}

TEST_CASE("a folder that everyone may change is not private, until it is made so") {
  const TemporaryFolder folder;
  CHECK(os::is_private(os::ScratchFolder().path()));
  PSECURITY_DESCRIPTOR everyone = nullptr;
  REQUIRE(ConvertStringSecurityDescriptorToSecurityDescriptorW(L"D:P(A;;FA;;;WD)", SDDL_REVISION_1, &everyone,
                                                               nullptr));
  const Path file = folder.write("a", "");
  for (const std::filesystem::path& path : {folder.path(), file}) {
    REQUIRE(SetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, everyone));
    CHECK(!os::is_private(path));
  }
  LocalFree(everyone);
  CHECK(!os::InputFile(file).is_private());
  os::make_private(file);
  CHECK(os::InputFile(file).is_private());
}

TEST_CASE("a kill while an output is written leaves the old file, and no other") {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.write("poster.png", "what was there");
  const Started command({kPolykern, "fractal", "--size", "30000", "-d", "serial", "-o", "poster.png"},
                        folder.path());
  const auto is_being_written = [](const std::filesystem::path& path) {
    std::error_code gone;
    return path.extension() == ".tmp" && (Sleep(200), std::filesystem::exists(path, gone) || gone);
  };
  while (!std::ranges::any_of(os::entries_of(folder.path()), is_being_written)) Sleep(20);
  command.kill();
  CHECK(command.wait().status == 137);
  CHECK(contents_of(file) == "what was there");
  CHECK(os::entries_of(folder.path()).size() == 1);
}

}  // namespace
}  // namespace polykern::test
