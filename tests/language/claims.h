// Each file here makes claims about OpenCL C. Every device runs them in two work-groups of 40 x 2, so an
// OpenCL compiler confirms that they are true, and CUDA and the host that the translation agrees. With no
// GPU, NVRTC folds those of most files, and the PTX shows the outcome.

#ifdef FOLDED
#define IS(...)                                 \
  do {                                          \
    if (__VA_ARGS__)                            \
      asm volatile("// held: " #__VA_ARGS__);   \
    else                                        \
      asm volatile("// FAILED: " #__VA_ARGS__); \
  } while (0)
#define HIDDEN
#else
#define IS(...)                                            \
  do {                                                     \
    atomic_inc(&outcome[0]);                               \
    if (!(__VA_ARGS__)) atomic_min(&outcome[1], __LINE__); \
  } while (0)
// Keeps a variable's value from the compiler, so that the hardware does the work.
#define HIDDEN volatile
#endif

#if defined(__POLYKERN_CUDA__) || defined(__POLYKERN_HOST__)
#define TRANSLATED
#endif

#define SAME(a, ...) IS(all((a) == (__VA_ARGS__)))

// `outcome` has the number of claims made and the first line that failed. `memory` has 1,024 zeros.
#define CLAIMS kernel void claims(global int* outcome, global int* memory)
#define ITEM ((int)(get_local_id(1) * get_local_size(0) + get_local_id(0)))
#define ITEMS 80
