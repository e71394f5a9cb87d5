// How a built-in function is written once, for one lane, and serves scalars and vectors alike.
#pragma once

#include "opencl_c/vector.cuh"

namespace opencl_c::detail {

template <class... A>
constexpr int most_lanes = [] {
  int lanes = 1;
  ((lanes = lanes_in<A> > lanes ? lanes_in<A> : lanes), ...);
  return lanes;
}();

template <class First, class... Rest>
constexpr auto common_element() {
  if constexpr (is_vector<First> || (is_same<First, Rest> && ...))
    return AsInC<Element<First>>();
  else if constexpr ((is_vector<Rest> || ...))
    return common_element<Rest...>();
  else
    return (First() + ... + Rest());
}

/// The lane type of a call: that of its first vector, or else what arithmetic on its scalars gives.
template <class... A>
using Common = decltype(common_element<A...>());
template <class... A>
using Real = If<is_same<Common<A...>, double>, double, float>;

template <class Function, class... A>
OPENCL_C_CONSTEXPR auto lanewise(Function function, const A&... arguments) {
  constexpr int N = most_lanes<A...>;
  static_assert(((lanes_in<A> == N || lanes_in<A> == 1) && ...), "the vectors differ in length");
  if constexpr (N == 1) {
    return function(arguments...);
  } else {
    using Result = Vector<decltype(function(lane_of(arguments, 0)...)), N>;
    OPENCL_C_LANEWISE(Result, function(lane_of(arguments, i)...));
  }
}

}  // namespace opencl_c::detail

// Defines `name` by what it does to one lane, of type T. `Rule` is Common or Real.
#define OPENCL_C_FUNCTION(Rule, Result, name, parameters, ...)                      \
  template <class... A>                                                             \
  OPENCL_C_CONSTEXPR auto name(A... arguments) {                                    \
    using namespace detail;                                                         \
    using T = Rule<A...>;                                                           \
    return lanewise([] parameters -> Result { return __VA_ARGS__; }, arguments...); \
  }
