#include <doctest/doctest.h>

#include "tests/fuzz/targets.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {

TEST_CASE("each fuzzer's seeds are good input, and any start of one is taken or refused cleanly") {
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(POLYKERN_SOURCE_DIR "/tests/fuzz/seeds")) {
    if (file.is_directory()) continue;
    INFO(file.path().string());
    const std::string target = file.path().parent_path().filename().string();
    const std::string bytes = contents_of(file);
    CHECK(feed(target, bytes));
    for (std::size_t length = 0; length < bytes.size(); length += 1 + bytes.size() / 40)
      CHECK_NOTHROW(feed(target, bytes.substr(0, length)));
  }
}

}  // namespace polykern::test
