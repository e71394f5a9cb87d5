#include "runtime/core/program_cache.hpp"

#ifndef _WIN32
#include <sys/stat.h>
#include <unistd.h>
#endif

#include <polykern/polykern.hpp>

#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {
namespace {

// Builds and runs a kernel in a new Runtime, and returns how many programs were compiled.
std::uint64_t compilations(const std::filesystem::path& cache, const Device& like, int value = 7) {
  const Device device = Runtime({.cache_folder = cache}).device(like.info().id);
  const Array<int> result({1});
  device
      .build("__kernel void set(__global int* to) { *to = VALUE; }",
             {.defines = {{"VALUE", std::to_string(value)}}})
      .kernel("set")
      .launch({.global = 1}, out(result));
  CHECK(result.read()[0] == value);
  return device.activity().compilations;
}

}  // namespace

TEST_CASE("a second run compiles nothing, and a damaged cache costs one rebuild") {
  for (const Device& device : program_devices()) {
    const TemporaryFolder folder;
    CHECK(compilations(folder.path(), device) == 1);
    CHECK(compilations(folder.path(), device) == 0);

    const std::filesystem::path entry = *std::filesystem::directory_iterator(folder.path());
    const std::string whole = contents_of(entry);
    std::string flipped = whole;
    flipped[whole.size() / 2] ^= 1;
    const std::string another = core::ProgramCache::encode({"another key", "", "binary"});
    for (const std::string& damaged : {whole.substr(0, whole.size() - 1), flipped, std::string(), another}) {
      folder.write(entry.filename(), damaged);
      CHECK(compilations(folder.path(), device) == 1);
      CHECK(compilations(folder.path(), device) == 0);
    }
    CHECK(compilations(folder.path(), device, 8) == 1);
  }
}

#ifndef _WIN32  // tests/ports/windows has its counterpart
TEST_CASE("a library is not loaded from where others can write") {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  const fs::path cache = folder / "cache";
  const Device serial = guarded_runtime().device("serial");
  const mode_t usual_mask = umask(0);
  CHECK(compilations(cache, serial) == 1);
  umask(usual_mask);
  CHECK(compilations(cache, serial) == 0);

  for (const fs::perms writer : {fs::perms::group_write, fs::perms::others_write}) {
    fs::permissions(*fs::directory_iterator(cache), writer, fs::perm_options::add);
    CHECK(compilations(cache, serial) == 1);
    fs::permissions(cache, writer, fs::perm_options::add);
    CHECK(compilations(cache, serial) == 1);
    fs::permissions(cache, writer, fs::perm_options::remove);
    CHECK(compilations(cache, serial) == 0);
  }
  // Only root can give a folder away.
  if (chown(cache.c_str(), geteuid() + 1, getegid()) == 0) CHECK(compilations(cache, serial) == 1);
}
#endif

TEST_CASE("a cache that cannot be written is done without") {
  const TemporaryFolder folder;
  const Device device = program_devices().front();
  CHECK(compilations(folder.write("a file", "") / "cache", device) == 1);
  CHECK(compilations({}, device) == 1);
}

TEST_CASE("a build error has the compiler's message and the line") {
  for (const Device& device : program_devices()) {
    check_refuses<BuildError>(
        [&] { device.build("\n\n__kernel void broken(__global int* to) { *to = undeclared; }"); },
        {"undeclared", "source:3:"});
  }
}

}  // namespace polykern::test
