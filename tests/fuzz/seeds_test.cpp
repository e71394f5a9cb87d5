#include <doctest/doctest.h>

#include "tests/fuzz/targets.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {

TEST_CASE("each fuzzer's seeds are good input, and any start of one is taken or refused cleanly") {
  REQUIRE_FALSE(fuzz::targets().empty());
  for (const auto& entry : fuzz::targets()) {
    const fuzz::Target target = entry.second;
    for (const auto& file :
         std::filesystem::directory_iterator(Path(POLYKERN_SOURCE_DIR "/tests/fuzz/seeds") / entry.first)) {
      INFO(file.path().string());
      const std::string bytes = contents_of(file);
      CHECK_NOTHROW(target(bytes));
      for (std::size_t length = 0; length < bytes.size(); length += 1 + bytes.size() / 40)
        CHECK_NOTHROW(fuzz::accepted([&] { target(bytes.substr(0, length)); }));
    }
  }
}

}  // namespace polykern::test
