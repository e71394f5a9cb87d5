#pragma once

#include <doctest/doctest.h>

#include "runtime/core/program.hpp"
#include "tests/support/command.hpp"
#include "tests/support/files.hpp"

namespace polykern::test {

constexpr const char* kClang = "clang-19";

/// A kernel as an OpenCL driver gets it, with contraction off.
inline std::string text_for_driver(const core::BuildRequest& request) {
  return "#pragma OPENCL FP_CONTRACT OFF\n" + source::define_lines(request.options.defines) + request.text;
}

/// The assembly that clang makes of a kernel with these options. The test fails if it does not compile.
inline std::string compile_with_clang(const core::BuildRequest& request, std::vector<std::string> options) {
  const TemporaryFolder folder;
  folder.write("kernel.cl", text_for_driver(request));
  options.insert(options.begin(), {kClang, "-w", "-S", "kernel.cl", "-o", "-"});
  const Outcome outcome = run_program(options, folder.path());
  CHECK_MESSAGE(outcome.status == 0, outcome.errors);
  return outcome.output;
}

}  // namespace polykern::test
