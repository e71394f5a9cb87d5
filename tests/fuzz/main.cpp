// libFuzzer's entry points. It leaves flags with two dashes alone, so `--target=NAME` picks the parser.
#include <cstdint>
#include <iostream>
#include <span>

#include "tests/fuzz/targets.hpp"

namespace fuzz = polykern::test::fuzz;

namespace {
fuzz::Target target = nullptr;
}

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  for (const auto& [name, each] : fuzz::targets()) {
    for (const char* word : std::span(*argv, *argc)) {
      if (word == "--target=" + std::string(name)) target = each;
    }
  }
  if (target != nullptr) return 0;
  std::cerr << "--target=NAME must name a folder of tests/fuzz/seeds\n";
  std::_Exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  fuzz::accepted([&] { target({reinterpret_cast<const char*>(bytes), count}); });
  return 0;
}
