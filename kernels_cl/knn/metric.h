// The definition of each metric, for OpenCL C and C++. The includer provides T, INLINE and METRIC.
//
// A search orders references by a key, least first. A key is built from sums over the dimensions in order,
// each step a fused multiply-add, so it has the same bits on every device.

// In the order of polykern::Metric.
#define EUCLIDEAN 0
#define COSINE 1
#define DOT 2

INLINE T plus_term(T sum, T query, T reference) {
  const T difference = query - reference;
  return METRIC == EUCLIDEAN ? fma(difference, difference, sum) : fma(query, reference, sum);
}

// One over a point's length. A point of zeros has no direction, and its cosine with any other is 0.
INLINE T weight_of(T square) { return square > 0 ? 1 / sqrt(square) : 0; }

// Only the cosine uses the weights.
INLINE T key_of(T sum, T query_weight, T reference_weight) {
  return METRIC == EUCLIDEAN ? sum : METRIC == DOT ? -sum : -sum * reference_weight * query_weight;
}

// The distance or the similarity. Subtracting from 0 gives no -0.
INLINE T result_of(T key) {
  if (METRIC == EUCLIDEAN) return sqrt(key);
  return METRIC == DOT ? 0 - key : key < -1 ? 1 : key > 1 ? -1 : 0 - key;
}
