#include "runtime/cpu/vectors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/cpu/vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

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

HWY_EXPORT(describe_vectors);

Vectors best_vectors() { return HWY_DYNAMIC_DISPATCH(describe_vectors)(); }

}  // namespace polykern::cpu
#endif
