// libFuzzer's entry points. It leaves flags with two dashes alone, so `--target=NAME` picks the parser.
#include <cstdint>
#include <span>
#include <string_view>

#include "tests/fuzz/targets.hpp"

namespace {
std::string_view target;
}

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  constexpr std::string_view kFlag = "--target=";
  for (const std::string_view word : std::span(*argv, *argc)) {
    if (word.starts_with(kFlag)) target = word.substr(kFlag.size());
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  polykern::test::feed(target, {reinterpret_cast<const char*>(bytes), count});
  return 0;
}
