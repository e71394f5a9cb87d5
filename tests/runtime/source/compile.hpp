#pragma once

#include <string>
#include <vector>

namespace polykern::test {

/// If false, it has said why the test is skipped.
bool has_nvrtc();

/// Compiles with the headers of kernels_cuda/. Throws BuildError with the log if there is any, even a
/// warning.
std::string ptx_of(const std::string& cuda, std::vector<const char*> options = {});

}  // namespace polykern::test
