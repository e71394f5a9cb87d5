// What the kernels' headers require, for a C++ struct that includes them and has the type `real`.
// end_kernel_macros.inc takes them away again.
#define INLINE [[gnu::always_inline]] static inline
#define GLOBAL
#define KEEPS_LAST true
#define IS_DOUBLE (sizeof(real) == sizeof(double))
#define CONSTANT(x) static_cast<real>(x)
#define BY_PRECISION(single, twice) CONSTANT(IS_DOUBLE ? (twice) : (single))
