// Components. The mapping turns `v.zx` into `pick<2, 0>(v)`, or into `refer<2, 0>(v)` where it is assigned
// to. Where some struct has a member of that name too, a second argument reads the member.
#pragma once

#include "opencl_c/vector.cuh"

namespace opencl_c::detail {

// The halves, whose lanes depend on the vector's length.
constexpr int lo = -1, hi = -2, even = -3, odd = -4;

#define OPENCL_C_ASSIGN_THROUGH(op)                            \
  template <class Right>                                       \
  OPENCL_C_CONSTEXPR Value operator op##=(Right right) const { \
    return *this = value() op right;                           \
  }

/// Some lanes of a vector, as the target of an assignment.
template <class T, int N>
struct Lanes {
  using Value = Vector<Plain<T>, N>;

  T* lane[N];

  OPENCL_C_CONSTEXPR Value value() const { OPENCL_C_LANEWISE(Value, *lane[i]); }
  OPENCL_C_CONSTEXPR T& operator[](int i) const { return *lane[i]; }
  OPENCL_C_CONSTEXPR Value operator=(Value right) const {
    OPENCL_C_FOR_LANES(i, N)(*this)[i] = right[i];
    return right;
  }
  OPENCL_C_ASSIGN_THROUGH(+)
  OPENCL_C_ASSIGN_THROUGH(-)
  OPENCL_C_ASSIGN_THROUGH(*)
  OPENCL_C_ASSIGN_THROUGH(/)
  OPENCL_C_ASSIGN_THROUGH(%)
  OPENCL_C_ASSIGN_THROUGH(&)
  OPENCL_C_ASSIGN_THROUGH(|)
  OPENCL_C_ASSIGN_THROUGH(^)
  OPENCL_C_ASSIGN_THROUGH(<<)
  OPENCL_C_ASSIGN_THROUGH(>>)
  OPENCL_C_CONSTEXPR Value operator++() const { return *this += 1; }
  OPENCL_C_CONSTEXPR Value operator--() const { return *this -= 1; }
  OPENCL_C_CONSTEXPR Value operator++(int) const {
    const Value old = value();
    *this += 1;
    return old;
  }
  OPENCL_C_CONSTEXPR Value operator--(int) const {
    const Value old = value();
    *this -= 1;
    return old;
  }
};

template <class T>
constexpr int components_in = is_vector<T> ? lanes_in<T> : 0;
template <class T, int N>
constexpr int components_in<Lanes<T, N>> = N;

template <int N, class T>
Lanes<T, N> lanes_like(T&);

/// Which lanes of a vector of N the indices I... mean.
template <int N, int... I>
struct Selection {
  static_assert(N > 0, "only a vector has components such as .x and .lo");
  static_assert(N == 0 || ((I < N) && ...), "the vector has no such component");
  static constexpr bool kIsHalf = ((I < 0) && ...);
  static constexpr int kCount = kIsHalf ? room_for(N) / 2 : sizeof...(I);

  static OPENCL_C_CONSTEXPR int index(int i) {
    const int listed[] = {I...};
    if (!kIsHalf) return listed[i];
    return listed[0] == lo ? i : listed[0] == hi ? kCount + i : 2 * i + (listed[0] == odd);
  }
};

template <int... I, class V, class Member = int>
OPENCL_C_CONSTEXPR decltype(auto) pick(V&& vector, Member member = 0) {
  if constexpr (components_in<Plain<V>> == 0 && !is_same<Member, int>) {
    return member(vector);
  } else {
    using Chosen = Selection<components_in<Plain<V>>, I...>;
    if constexpr (Chosen::kCount == 1) {
      constexpr int kIndex = Chosen::index(0);
      return vector[kIndex];
    } else {
      Plain<V> whole = vector;
      Vector<Element<Plain<V>>, Chosen::kCount> result{};
      OPENCL_C_FOR_LANES(i, Chosen::kCount) result[i] = whole.member(Chosen::index(i));
      // Const, so that an assignment which the mapping failed to see cannot be silently lost.
      return static_cast<const decltype(result)>(result);
    }
  }
}

template <int... I, class V, class Member = int>
OPENCL_C_CONSTEXPR decltype(auto) refer(V&& vector, Member member = 0) {
  if constexpr (components_in<Plain<V>> == 0) {
    return pick<I...>(vector, member);
  } else {
    using Chosen = Selection<components_in<Plain<V>>, I...>;
    if constexpr (Chosen::kCount == 1) {
      return pick<I...>(vector);
    } else {
      decltype(lanes_like<Chosen::kCount>(vector[0])) result{};
      OPENCL_C_FOR_LANES(i, Chosen::kCount) result.lane[i] = &vector[Chosen::index(i)];
      return result;
    }
  }
}

}  // namespace opencl_c::detail
