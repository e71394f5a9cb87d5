// Vector types with OpenCL's layout and operators. Every loop over lanes is unrolled, so that
// vectors stay in registers.
#pragma once

#include "opencl_c/scalars.cuh"

#define OPENCL_C_FOR_LANES(i, n) _Pragma("unroll") for (int i = 0; i < (n); ++i)

namespace opencl_c {

// A namespace of its own, so that argument-dependent lookup adds nothing to a program's own functions.
namespace vectors {
template <class T, int N>
struct Vector;
}

namespace detail {

using vectors::Vector;

template <class T>
struct Shape {
  using Element = T;
  static constexpr int kLanes = 1;
};
template <class T, int N>
struct Shape<Vector<T, N>> {
  using Element = T;
  static constexpr int kLanes = N;
};
template <class T>
using Element = typename Shape<T>::Element;
template <class T>
constexpr int lanes_in = Shape<T>::kLanes;
template <class T>
constexpr bool is_vector = lanes_in<T> > 1;
template <class T, int N>
using VectorOrScalar = If<N == 1, T, Vector<T, N>>;

/// Three lanes take the room of four.
constexpr int room_for(int lanes) { return lanes == 3 ? 4 : lanes; }

template <class T, class... Rest>
OPENCL_C_CONSTEXPR T& nth(int i, T& first, Rest&... rest) {
  T* const all[] = {&first, &rest...};
  return *all[i];
}

/// A scalar stands for the same value in every lane.
template <class T>
OPENCL_C_CONSTEXPR auto lane_of(const T& x, int i) {
  if constexpr (is_vector<T>)
    return x[i];
  else
    return x;
}

/// One side of a vector operator: a vector, or a scalar to widen.
template <class T, int N>
struct Operand {
  Vector<T, N> value;

  OPENCL_C_CONSTEXPR Operand(const Vector<T, N>& vector) : value(vector) {}
  template <class U>
    requires is_same<U, T>
  OPENCL_C_INLINE Operand(const volatile Vector<U, N>& vector) : value(vector) {}
  template <Scalar S>
  OPENCL_C_CONSTEXPR Operand(S scalar) : value(T(scalar)) {}
};

}  // namespace detail

namespace vectors {

#define OPENCL_C_LANEWISE(Result, expression)      \
  Result result{};                                 \
  OPENCL_C_FOR_LANES(i, N) result[i] = expression; \
  return result

#define OPENCL_C_ASSIGNMENT(op, Right, head)                                                        \
  head friend OPENCL_C_CONSTEXPR Vector& operator op##=(Vector & a, Right b) { return a = a op b; } \
  head friend OPENCL_C_INLINE void operator op##=(volatile Vector& a, Right b) { a = Vector(a) op b; }

#define OPENCL_C_ARITHMETIC(op)                                        \
  friend OPENCL_C_CONSTEXPR Vector operator op(Operand a, Operand b) { \
    OPENCL_C_LANEWISE(Vector, a.value[i] op b.value[i]);               \
  }                                                                    \
  OPENCL_C_ASSIGNMENT(op, Operand, )

// True is all ones, in a signed integer as wide as the lane.
#define OPENCL_C_COMPARISON(op)                                      \
  friend OPENCL_C_CONSTEXPR auto operator op(Operand a, Operand b) { \
    OPENCL_C_LANEWISE(Mask, (a.value[i] op b.value[i]) ? -1 : 0);    \
  }

// The count wraps at the lane's width, and may be of any integer type.
#define OPENCL_C_SHIFT(op)                                                                \
  template <class Count>                                                                  \
  friend OPENCL_C_CONSTEXPR Vector operator op(Vector a, Count b) {                       \
    OPENCL_C_LANEWISE(Vector, a[i] op(detail::lane_of(b, i) & (detail::bits_in<T> - 1))); \
  }                                                                                       \
  OPENCL_C_ASSIGNMENT(op, Count, template <class Count>)

// Named members, as in CUDA's own vectors: NVRTC merges accesses to those more readily than to an array's
// items.
template <class T, int N>
struct Members;

#define OPENCL_C_MEMBERS(N, ...)                                                \
  template <class T>                                                            \
  struct Members<T, N> {                                                        \
    T __VA_ARGS__;                                                              \
    OPENCL_C_CONSTEXPR T& member(int i) { return detail::nth(i, __VA_ARGS__); } \
  };

OPENCL_C_MEMBERS(2, x, y)
OPENCL_C_MEMBERS(3, x, y, z, padding)
OPENCL_C_MEMBERS(4, x, y, z, w)
OPENCL_C_MEMBERS(8, x, y, z, w, s4, s5, s6, s7)
OPENCL_C_MEMBERS(16, x, y, z, w, s4, s5, s6, s7, s8, s9, sa, sb, sc, sd, se, sf)

template <class T, int N>
struct alignas(sizeof(T) * detail::room_for(N)) Vector : Members<T, N> {
  using Operand = detail::Operand<T, N>;
  using Mask = Vector<detail::Signed<T>, N>;

  Vector() = default;

  template <detail::Scalar S>
  OPENCL_C_CONSTEXPR Vector(S scalar) : Members<T, N>{} {
    static_assert(
        !detail::is_same<S, bool>,
        "a bool widens to -1 but a comparison to 1, and C++ cannot tell them apart: write (intN)(value)");
    OPENCL_C_FOR_LANES(i, N)(*this)[i] = T(scalar);
  }

  template <class... Parts>
    requires(sizeof...(Parts) > 1)
  OPENCL_C_CONSTEXPR Vector(Parts... parts) : Members<T, N>{} {
    static_assert((detail::lanes_in<Parts> + ...) == N,
                  "a vector literal has the wrong number of components");
    static_assert(((detail::Scalar<Parts> || detail::is_same<detail::Element<Parts>, T>) && ...),
                  "the vectors in a literal must have its element type");
    int next = 0;
    (append(next, parts), ...);
  }

  // Templates, so that the type stays trivially copyable.
  template <class U>
    requires detail::is_same<U, T>
  OPENCL_C_INLINE Vector(const volatile Vector<U, N>& other) : Members<T, N>{} {
    OPENCL_C_FOR_LANES(i, N)(*this)[i] = other[i];
  }
  template <class = void>
  OPENCL_C_INLINE void operator=(Vector other) volatile {
    OPENCL_C_FOR_LANES(i, N)(*this)[i] = other[i];
  }

  OPENCL_C_CONSTEXPR T& operator[](int i) {
    return __builtin_is_constant_evaluated() ? this->member(i) : (&this->x)[i];
  }
  OPENCL_C_CONSTEXPR const T& operator[](int i) const { return const_cast<Vector&>(*this)[i]; }
  OPENCL_C_INLINE volatile T& operator[](int i) volatile { return (&this->x)[i]; }
  OPENCL_C_INLINE const volatile T& operator[](int i) const volatile { return (&this->x)[i]; }

  OPENCL_C_ARITHMETIC(+)
  OPENCL_C_ARITHMETIC(-)
  OPENCL_C_ARITHMETIC(*)
  OPENCL_C_ARITHMETIC(/)
  OPENCL_C_ARITHMETIC(%)
  OPENCL_C_ARITHMETIC(&)
  OPENCL_C_ARITHMETIC(|)
  OPENCL_C_ARITHMETIC(^)
  OPENCL_C_SHIFT(<<)
  OPENCL_C_SHIFT(>>)
  OPENCL_C_COMPARISON(==)
  OPENCL_C_COMPARISON(!=)
  OPENCL_C_COMPARISON(<)
  OPENCL_C_COMPARISON(>)
  OPENCL_C_COMPARISON(<=)
  OPENCL_C_COMPARISON(>=)
  OPENCL_C_COMPARISON(&&)
  OPENCL_C_COMPARISON(||)

  friend OPENCL_C_CONSTEXPR Vector operator+(Vector a) { return a; }
  friend OPENCL_C_CONSTEXPR Vector operator-(Vector a) { OPENCL_C_LANEWISE(Vector, -a[i]); }
  friend OPENCL_C_CONSTEXPR Vector operator~(Vector a) { OPENCL_C_LANEWISE(Vector, ~a[i]); }
  friend OPENCL_C_CONSTEXPR auto operator!(Vector a) { return a == 0; }
  friend OPENCL_C_CONSTEXPR Vector& operator++(Vector& a) { return a += 1; }
  friend OPENCL_C_CONSTEXPR Vector& operator--(Vector& a) { return a -= 1; }
  friend OPENCL_C_CONSTEXPR Vector operator++(Vector& a, int) {
    const Vector old = a;
    a += 1;
    return old;
  }
  friend OPENCL_C_CONSTEXPR Vector operator--(Vector& a, int) {
    const Vector old = a;
    a -= 1;
    return old;
  }

 private:
  template <class Part>
  OPENCL_C_CONSTEXPR void append(int& next, const Part& part) {
    OPENCL_C_FOR_LANES(i, detail::lanes_in<Part>)(*this)[next++] = T(detail::lane_of(part, i));
  }
};

}  // namespace vectors

#define OPENCL_C_VECTORS(name, T)        \
  using name##2 = vectors::Vector<T, 2>; \
  using name##3 = vectors::Vector<T, 3>; \
  using name##4 = vectors::Vector<T, 4>; \
  using name##8 = vectors::Vector<T, 8>; \
  using name##16 = vectors::Vector<T, 16>;

OPENCL_C_VECTORS(char, schar)
OPENCL_C_VECTORS(uchar, uchar)
OPENCL_C_VECTORS(short, short)
OPENCL_C_VECTORS(ushort, ushort)
OPENCL_C_VECTORS(int, int)
OPENCL_C_VECTORS(uint, uint)
OPENCL_C_VECTORS(long, long)
OPENCL_C_VECTORS(ulong, ulong)
OPENCL_C_VECTORS(float, float)
OPENCL_C_VECTORS(double, double)

}  // namespace opencl_c
