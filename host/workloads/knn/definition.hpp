// kernels_cl/knn/metric.h, for the host.
#pragma once

#include <cmath>

namespace polykern::workloads::knn {

using std::fma;
using std::sqrt;

template <class T, int METRIC>
struct Definition {
#define INLINE static
#include "kernels_cl/knn/metric.h"
#undef INLINE

  static T key_between(const T* query, const T* reference, std::size_t dimensions) {
    T sum = 0;
    T query_square = 0;
    T square = 0;
    for (std::size_t i = 0; i < dimensions; ++i) {
      sum = plus_term(sum, query[i], reference[i]);
      if (METRIC != COSINE) continue;
      query_square = fma(query[i], query[i], query_square);
      square = fma(reference[i], reference[i], square);
    }
    return key_of(sum, weight_of(query_square), weight_of(square));
  }
};

}  // namespace polykern::workloads::knn
