// Highway's dispatch, extended to SVE. Include it after <hwy/highway.h>.
//
// The kernels keep vectors in arrays and structs and apply operators to them, which needs a length that is
// known when they are compiled. So CMakeLists.txt compiles each Highway file again for each length of SVE,
// with POLYKERN_SVE_BITS.
#pragma once

#include "runtime/cpu/vectors.hpp"

namespace polykern::cpu {

template <class Vector>
struct WithSize {
  using Type = Vector;
};
/// A vector or mask of Highway's, as a type that has a size.
template <class Vector>
using Sized = typename WithSize<Vector>::Type;

#ifdef POLYKERN_SVE_BITS

constexpr std::size_t kMostVectorBytes = POLYKERN_SVE_BITS / 8;

#define POLYKERN_WITH_SIZE(Vector)                                               \
  template <>                                                                    \
  struct WithSize<Vector> {                                                      \
    using Type __attribute__((arm_sve_vector_bits(POLYKERN_SVE_BITS))) = Vector; \
  }
POLYKERN_WITH_SIZE(svbool_t);
POLYKERN_WITH_SIZE(svfloat32_t);
POLYKERN_WITH_SIZE(svfloat64_t);
POLYKERN_WITH_SIZE(svuint32_t);
POLYKERN_WITH_SIZE(svuint64_t);
#undef POLYKERN_WITH_SIZE

// What a file defines once is in its ordinary unit.
#undef HWY_ONCE
#define HWY_ONCE 0

#else

constexpr std::size_t kMostVectorBytes = 64;

#endif

}  // namespace polykern::cpu

#ifdef POLYKERN_HAS_SVE

#define POLYKERN_FOR_EACH_TARGET(function)          \
  namespace sve256 {                                \
  decltype(HWY_STATIC_DISPATCH(function)) function; \
  }                                                 \
  namespace sve512 {                                \
  decltype(HWY_STATIC_DISPATCH(function)) function; \
  }                                                 \
  HWY_EXPORT(function)
#define POLYKERN_BEST_TARGET(function)                     \
  (::polykern::cpu::sve_bits() == 256   ? sve256::function \
   : ::polykern::cpu::sve_bits() == 512 ? sve512::function \
                                        : HWY_DYNAMIC_DISPATCH(function))

#else

#define POLYKERN_FOR_EACH_TARGET(function) HWY_EXPORT(function)
#define POLYKERN_BEST_TARGET(function) HWY_DYNAMIC_DISPATCH(function)

#endif
