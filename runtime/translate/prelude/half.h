// The scalar half.

namespace cl {

struct Bits {
  ushort value;
};

/// It compares, tests and widens as the float that it converts to.
struct half {
  ushort bits;

  half() = default;
  CL_CONSTEXPR explicit half(Bits given) : bits(given.value) {}
  template <class T>
  CL_INLINE explicit half(T x) : bits(target::to_half<rte>(If<is_same<T, double>, double, float>(x))) {}
  CL_INLINE operator float() const { return target::from_half(bits); }
};

constexpr ushort kHalfOne = 0x3c00;
constexpr ushort kHalfSign = 0x8000;

CL_CONSTEXPR half operator-(half x) { return half(Bits{ushort(x.bits ^ kHalfSign)}); }
CL_INLINE half operator+(half x, half y) { return half(Bits{target::half_fma(x.bits, kHalfOne, y.bits)}); }
CL_INLINE half operator-(half x, half y) {
  return half(Bits{target::half_fma(y.bits, kHalfOne | kHalfSign, x.bits)});
}
CL_INLINE half operator*(half x, half y) { return half(Bits{target::half_fma(x.bits, y.bits, kHalfSign)}); }
// A float has enough digits that rounding twice gives the same.
CL_INLINE half operator/(half x, half y) { return half(float(x) / float(y)); }

}  // namespace cl
