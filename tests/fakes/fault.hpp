#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string_view>

// A fake driver has one fault, POLYKERN_FAULT: a name, or "name=number".
namespace polykern::fake {

inline std::string_view fault() {
  const char* text = std::getenv("POLYKERN_FAULT");
  return text == nullptr ? "" : text;
}

inline bool is(std::string_view name) { return fault().substr(0, fault().find('=')) == name; }

inline long number() { return std::atol(fault().data() + fault().find('=') + 1); }

[[noreturn]] inline void hang() {
  for (;;) pause();
}

}  // namespace polykern::fake
