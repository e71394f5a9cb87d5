// What the mapping puts in place of syntax that C++ would read differently.
#pragma once

#include "opencl_c/relational.cuh"

namespace opencl_c::detail {

/// Lets any type stand before the braces of a compound literal.
template <class T>
using Same = T;

template <class T>
constexpr int vec_step = room_for(lanes_in<Plain<T>>);

/// `(V)(parts...)`, which in C++ is a cast of a comma expression.
template <class V, class... Parts>
OPENCL_C_CONSTEXPR Plain<V> literal(Parts... parts) {
  if constexpr (is_vector<Plain<V>> && sizeof...(Parts) == 1 && (is_same<Parts, bool> && ...)) {
    return Plain<V>(-int(parts)...);
  } else {
    return Plain<V>(parts...);
  }
}

/// `condition ? yes() : no()`. A vector condition chooses lane by lane, by the top bit.
template <class Condition, class Yes, class No>
OPENCL_C_CONSTEXPR auto choose(Condition condition, Yes yes, No no) {
  if constexpr (is_vector<Condition>) {
    using Result = Vector<Common<decltype(yes()), decltype(no())>, lanes_in<Condition>>;
    const typename Result::Operand first = yes(), second = no();
    return select(second.value, first.value, condition);
  } else {
    return condition ? yes() : no();
  }
}

/// A scalar shift count. OpenCL wraps it at the width of the promoted left side; CUDA would clamp it.
struct ShiftCount {
  uint bits;
};

template <class T>
OPENCL_C_CONSTEXPR auto shift_count(T count) {
  if constexpr (is_vector<T>)
    return count;
  else
    return ShiftCount{uint(count | 0)};
}

/// Lets a vector's own shift wrap the count.
OPENCL_C_CONSTEXPR uint operator&(ShiftCount count, int mask) { return count.bits & mask; }

#define OPENCL_C_SCALAR_SHIFT(op)                                           \
  template <Scalar T>                                                       \
  OPENCL_C_CONSTEXPR auto operator op(T value, ShiftCount count) {          \
    return value op(count & (bits_in<decltype(+value)> - 1));               \
  }                                                                         \
  template <Scalar T>                                                       \
  OPENCL_C_CONSTEXPR Plain<T> operator op##=(T & value, ShiftCount count) { \
    const Plain<T> result = Plain<T>(value op count);                       \
    value = result;                                                         \
    return result;                                                          \
  }

OPENCL_C_SCALAR_SHIFT(<<)
OPENCL_C_SCALAR_SHIFT(>>)

}  // namespace opencl_c::detail
