#include <fmt/core.h>

#include <map>
#include <mutex>
#include <numeric>

#include "host/workloads/matmul/backends.hpp"
#include "host/workloads/matmul/workload.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::matmul {
namespace {

// With less the trial would stream, and the scheduler's threads would deadlock on the lock that it holds.
constexpr std::size_t kLeastMemory = 4 * core::kMiB;

// A small product with whole tiles, ragged edges and the task's own layout, so that the kernel tried is the
// one that will run. Returns what went wrong, if anything.
std::string try_out(const Call& call, const Task& task) {
  const auto like = [](std::size_t size, std::size_t base) { return base + size % 8; };
  const std::size_t m = like(task.m, 136);
  const std::size_t n = like(task.n, 264);
  const std::size_t k = like(task.k, 328);
  const AnyArray a = random_array(task.a.dtype(), task.a_along_k ? Shape{m, k} : Shape{k, m}, 1);
  const AnyArray b = random_array(task.a.dtype(), task.b_along_k ? Shape{n, k} : Shape{k, n}, 2);
  const AnyArray c(task.c.dtype(), {m, n});
  Report ignored;
  const MatmulOptions options{
      .transpose_a = !task.a_along_k,
      .transpose_b = task.b_along_k,
      .math = task.math,
      .call = {.variant = call.variant(), .parameters = call.parameters(), .report = &ignored}};
  try {
    matmul_into(call.device(), c, a, b, options);
  } catch (const BuildError& error) {
    return error.what();
  }
  const Verdict verdict = verify(c, a, b, options);
  return verdict.right ? "" : "it gave a wrong answer: " + verdict.detail;
}

}  // namespace

void require_passed_trial(Call& call, const Task& task, const Defines& defines) {
  if (nvidia_architecture(call.info()) < 80) {
    throw UnsupportedError(
        fmt::format("the variant {} needs NVIDIA's compute capability 8.0", call.variant()));
  }
  if (call.device().memory_limit() < kLeastMemory) {
    throw UnsupportedError(fmt::format("the variant {} needs a memory limit of at least {} for its trial",
                                       call.variant(), describe_bytes(kLeastMemory)));
  }
  thread_local bool in_trial = false;
  if (in_trial) return;

  std::string key = fmt::format("{} {} {} {} {} {} {} {}", call.info().id, call.info().name, call.variant(),
                                name_of(task.a.dtype()), name_of(task.c.dtype()), name_of(task.math),
                                task.a_along_k, task.b_along_k);
  // Each size's alignment can select another kernel.
  for (const std::size_t size : {task.m, task.n, task.k}) key += fmt::format(" {}", std::gcd(size, 8));
  for (const auto& parameter : call.parameters()) key += fmt::format(" {}", parameter.second);
  for (const auto& define : defines) key += " " + define.second;
  static std::mutex mutex;
  static auto* const faults = new std::map<std::string, std::string>;
  const std::scoped_lock lock(mutex);
  if (!faults->contains(key)) {
    in_trial = true;
    const std::shared_ptr<void> leave(nullptr, [](void*) { in_trial = false; });
    faults->emplace(key, try_out(call, task));
  }
  if (const std::string& fault = faults->at(key); !fault.empty()) {
    throw UnsupportedError(
        fmt::format("the variant {} failed its trial on {}: {}", call.variant(), call.info().id, fault));
  }
}

}  // namespace polykern::workloads::matmul
