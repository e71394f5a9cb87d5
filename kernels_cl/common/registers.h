// For kernels that hold much in registers. The host defines NARROWEST_SIMD on Intel's GPUs, as 0 if the
// driver does not say.
#pragma once

// The work-items of one of Intel's threads divide its registers. At the narrowest width each has 128.
#ifdef NARROWEST_SIMD
#define FEW_REGISTERS 1
#else
#define FEW_REGISTERS 0
#endif

// Goes before a kernel. Intel's compiler would otherwise take a wider SIMD, even if that spills.
#if FEW_REGISTERS && NARROWEST_SIMD && defined(cl_intel_required_subgroup_size)
#define WITH_MOST_REGISTERS __attribute__((intel_reqd_sub_group_size(NARROWEST_SIMD)))
#else
#define WITH_MOST_REGISTERS
#endif
