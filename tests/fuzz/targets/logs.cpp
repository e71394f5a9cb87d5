// What drivers, compilers and sanitizers print.
#include "host/services/doctor/anonymizer.hpp"
#include "runtime/core/ptxas_report.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cpu/sanitizers.hpp"
#include "runtime/cuda/target/shared_arrays.hpp"
#include "runtime/opencl/build_log.hpp"
#include "tests/fuzz/targets.hpp"

namespace polykern::test::fuzz {
namespace {

// It serves as its own source too.
void any_log(std::string_view bytes) {
  static const services::Anonymizer anonymized;
  anonymized(core::driver_text(bytes));
  core::read_ptxas_report(bytes);
  opencl::with_original_lines(bytes, bytes, {});
  cpu::fault_in(bytes);
}

void ptx(std::string_view bytes) {
  std::string text(bytes);
  cuda::move_shared_arrays(text);
}

const Registration kLogs{{"log", any_log}, {"ptx", ptx}};

}  // namespace
}  // namespace polykern::test::fuzz
