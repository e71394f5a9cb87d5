#pragma once

#include <string>

#include "runtime/core/driver.hpp"

namespace polykern::test {

/// If false, it has said why the test is skipped.
bool has_nvrtc();

/// For a file named "my k.cl", which may include those of tests/language.
core::BuildRequest request_for(const std::string& text, const BuildOptions& options = {});

/// Compiles as the runtime does. Throws BuildError with the compiler's log.
std::string ptx_of(const core::BuildRequest& request);
inline std::string ptx_of(const std::string& text, const BuildOptions& options = {}) {
  return ptx_of(request_for(text, options));
}

std::size_t occurrences(std::string_view text, std::string_view part);

}  // namespace polykern::test
