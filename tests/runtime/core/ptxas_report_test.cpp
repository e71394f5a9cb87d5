#include "runtime/core/ptxas_report.hpp"

#include <doctest/doctest.h>

namespace polykern::core {

TEST_CASE("a figure of ptxas may start its line, or be missing") {
  const PtxasReport report = read_ptxas_report(
      "ptxas info    : Compiling entry function 'k' for 'sm_90'\n"
      "8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads\n"
      " bytes smem, 0 bytes spill loads\n"
      "ptxas info    : Used 32 registers\n");
  CHECK(report.kernels.at("k") == Resources{.registers = 32, .stack_bytes = 8, .spilled_bytes = 4});
}

}  // namespace polykern::core
