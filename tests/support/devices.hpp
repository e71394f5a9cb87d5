#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <polykern/call.hpp>
#include <polykern/runtime.hpp>

namespace polykern::test {

/// The runtime that workloads are tested on. Its device buffers have guard zones, and outputs start as
/// garbage.
const Runtime& guarded_runtime();

/// The devices under test: POLYKERN_TEST_DEVICES ("a,b"), else all.
std::vector<Device> devices(const Runtime& runtime = guarded_runtime());
/// Those of OpenCL and CUDA, or the machine's if only the host was chosen. The test fails if there is none.
std::vector<Device> kernel_devices(const Runtime& runtime = guarded_runtime());
/// Those, and then `openmp`, which stands for `serial` too.
std::vector<Device> program_devices(const Runtime& runtime = guarded_runtime());

/// Whether POLYKERN_TEST_SMALL is set, for simulators: leave out whatever takes more than a moment.
bool small_only();
/// For generated cases: POLYKERN_TEST_SEED, or else `usual`.
std::uint64_t test_seed(std::uint64_t usual = 1);
/// The same for a whole test, which is then counted as skipped.
bool skip_on_simulator();

/// Runs `body` on every device, with each variant that it has for such a job forced in turn. `traits` include
/// the type's name. The test fails if one of `required_variants` is not offered, refuses the job or falls
/// back to another, and if no OpenCL device ran. An UnsupportedError from any other is a skip.
void on_every_variant(const std::string& routine, const std::vector<std::string>& traits,
                      const std::function<void(const Device&, const CallOptions&)>& body);

/// Runs `body` once for each instruction set that Highway was built for and this CPU has.
void on_every_instruction_set(const std::function<void()>& body);

/// An output array in host memory with guard bytes either side, which are checked when it goes. It starts as
/// garbage. Host code needs this; devices have their own guard zones.
class GuardedOutput {
 public:
  GuardedOutput(DType type, const Shape& shape);
  GuardedOutput(const GuardedOutput&) = delete;
  GuardedOutput& operator=(const GuardedOutput&) = delete;
  ~GuardedOutput();

  const AnyArray& array() const { return array_; }

 private:
  std::vector<std::byte> memory_;
  AnyArray array_;
};

}  // namespace polykern::test
