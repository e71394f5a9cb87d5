#pragma once

#include <string>

namespace polykern::test {

/// If false, it has said why the test is skipped.
bool has_nvrtc();

/// Compiles CUDA as the runtime does. Throws BuildError with the compiler's log.
std::string ptx_of(const std::string& text, const std::string& options = {});

}  // namespace polykern::test
