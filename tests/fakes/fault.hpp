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

inline long number() {
  const std::size_t equals = fault().find('=');
  return equals == std::string_view::npos ? 0 : std::atol(fault().data() + equals + 1);
}

[[noreturn]] inline void hang() {
  for (;;) pause();
}

}  // namespace polykern::fake
