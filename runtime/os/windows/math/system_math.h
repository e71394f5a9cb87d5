// MinGW-w64 brings its own math, whose fma rounds twice and whose sine loses every digit of a large angle.
// These definitions take its place, and call the Universal C Runtime of Windows 10. The library and each
// kernel that is built for the host compile this once, with no other declaration of these functions in sight.
#ifdef __MINGW32__

// The namespace hides only their names from C++, where a kernel's prelude has others.
namespace polykern::system_math {
extern "C" {

__declspec(dllimport) void* LoadLibraryA(const char* name);
__declspec(dllimport) void* GetProcAddress(void* library, const char* name);

#define POLYKERN_FORWARD(Real, name, exported, parameters, arguments)    \
  Real name parameters noexcept {                                        \
    static void* found = nullptr;                                        \
    void* function = __atomic_load_n(&found, __ATOMIC_RELAXED);          \
    if (function == nullptr) {                                           \
      function = GetProcAddress(LoadLibraryA("ucrtbase.dll"), exported); \
      __atomic_store_n(&found, function, __ATOMIC_RELAXED);              \
    }                                                                    \
    return reinterpret_cast<Real(*) parameters>(function) arguments;     \
  }
#define POLYKERN_OF_ONE(name)                            \
  POLYKERN_FORWARD(double, name, #name, (double x), (x)) \
  POLYKERN_FORWARD(float, name##f, #name "f", (float x), (x))
#define POLYKERN_OF_TWO(name, exported)                                  \
  POLYKERN_FORWARD(double, name, exported, (double x, double y), (x, y)) \
  POLYKERN_FORWARD(float, name##f, exported "f", (float x, float y), (x, y))

// MinGW-w64's cbrt, exp2 and log2 are right, and those of Wine 8 are not.
// clang-format off
POLYKERN_OF_ONE(sin)   POLYKERN_OF_ONE(cos)   POLYKERN_OF_ONE(tan)    POLYKERN_OF_ONE(asin)   POLYKERN_OF_ONE(acos)
POLYKERN_OF_ONE(atan)  POLYKERN_OF_ONE(sinh)  POLYKERN_OF_ONE(cosh)   POLYKERN_OF_ONE(tanh)   POLYKERN_OF_ONE(asinh)
POLYKERN_OF_ONE(acosh) POLYKERN_OF_ONE(atanh) POLYKERN_OF_ONE(exp)    POLYKERN_OF_ONE(expm1)  POLYKERN_OF_ONE(log)
POLYKERN_OF_ONE(log10) POLYKERN_OF_ONE(log1p) POLYKERN_OF_ONE(lgamma) POLYKERN_OF_ONE(tgamma) POLYKERN_OF_ONE(erf)
POLYKERN_OF_ONE(erfc)
POLYKERN_OF_TWO(atan2, "atan2") POLYKERN_OF_TWO(pow, "pow") POLYKERN_OF_TWO(hypot, "_hypot")
POLYKERN_FORWARD(double, fma, "fma", (double x, double y, double z), (x, y, z))
POLYKERN_FORWARD(float, fmaf, "fmaf", (float x, float y, float z), (x, y, z))
// clang-format on

// g++ calls these for the sine and cosine of one angle, and would do so here too if it saw one angle.
// MinGW-w64 has
// all three in one object file, so none can be left to it.
#define POLYKERN_SINCOS(Real, suffix)                              \
  void sincos##suffix(Real x, Real* sine, Real* cosine) noexcept { \
    const volatile Real angle = x;                                 \
    *sine = __builtin_sin##suffix(angle);                          \
    *cosine = __builtin_cos##suffix(angle);                        \
  }
                                POLYKERN_SINCOS(float, f) POLYKERN_SINCOS(double, )
                                    POLYKERN_SINCOS(long double, l)

}  // extern "C"
}  // namespace polykern::system_math

#endif
