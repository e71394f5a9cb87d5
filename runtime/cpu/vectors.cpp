#include "runtime/cpu/vectors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/cpu/vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "runtime/cpu/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace polykern::cpu::HWY_NAMESPACE {

Vectors describe_vectors() {
  namespace hn = hwy::HWY_NAMESPACE;
  return {hwy::TargetName(HWY_TARGET),
          static_cast<unsigned>(hn::Lanes(hn::ScalableTag<float>()) * sizeof(float))};
}

}  // namespace polykern::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace polykern::cpu {

POLYKERN_FOR_EACH_TARGET(describe_vectors);

unsigned sve_bits() {
#ifdef POLYKERN_HAS_SVE
  if ((hwy::SupportedTargets() & HWY_SVE) == 0) return 0;
  std::uint64_t bytes = 0;
  asm volatile(".arch_extension sve\n\trdvl %0, #1" : "=r"(bytes));
  if (bytes == 32 || bytes == 64) return static_cast<unsigned>(8 * bytes);
#endif
  return 0;
}

Vectors best_vectors() { return POLYKERN_BEST_TARGET(describe_vectors)(); }

}  // namespace polykern::cpu
#endif
