// The switch between fibers. Only a kernel's library has it, so polykern's own compiler needs no assembly.

namespace polykern::cpu::abi {

/// Runs `fiber->next`, until some fiber's `next` is this one. Returns `fiber`, from a register.
///
/// It names every register as clobbered, so the compiler saves only what is live, and it makes no call, so no
/// return is mispredicted. A library's context switch can do neither.
inline __attribute__((always_inline)) Fiber* yield(Fiber* fiber) {
  // clang-format off
#if defined(__x86_64__)
  asm volatile("lea 1f(%%rip), %%rax\n"
               "mov %%rsp, (%0)\n mov %%rax, 8(%0)\n mov %%rbp, 16(%0)\n"
               "mov 24(%0), %0\n"
               "mov %0, %%rcx\n"  // where a function on Windows finds its argument
               "mov (%0), %%rsp\n mov 16(%0), %%rbp\n jmp *8(%0)\n"
               "1:"
               : "+D"(fiber)
               :
               : "memory", "cc", "rax", "rbx", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
#ifdef __APX_F__
                 "r16", "r17", "r18", "r19", "r20", "r21", "r22", "r23", "r24", "r25", "r26", "r27", "r28", "r29", "r30", "r31",
#endif
#ifdef __AVX512F__
                 "k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7",
                 "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23",
                 "xmm24", "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31",
#endif
                 "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
                 "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
  return fiber;
#elif defined(__aarch64__)
  register Fiber* first asm("x0") = fiber;
  asm volatile("mov x1, sp\n adr x16, 1f\n"
               "stp x1, x16, [x0]\n str x29, [x0, 16]\n"
               "ldr x0, [x0, 24]\n"
               "ldp x1, x16, [x0]\n ldr x29, [x0, 16]\n mov sp, x1\n mov x30, xzr\n br x16\n"
               "1: hint 34"  // a target for branches, where they are checked
               : "+r"(first)
               :
               : "memory", "cc", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14",
                 "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x30",
#ifdef __ARM_FEATURE_SVE
                 "p0", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8", "p9", "p10", "p11", "p12", "p13", "p14", "p15",
#endif
                 "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15",
                 "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31");
  return first;
#else
  __builtin_trap();
#endif
  // clang-format on
}

}  // namespace polykern::cpu::abi

#if defined(__x86_64__) || defined(__aarch64__)
CL_EXPORT void polykern_run_fibers(polykern::cpu::abi::Fiber* scheduler) { yield(scheduler); }
#endif
