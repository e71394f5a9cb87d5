// The textbook kernel: a work-item compares one query with every reference.
#include "common/dialect.h"
#include "knn/metric.h"

// Included after the metric, which it uses.
#include "knn/heap.h"

__kernel void search(GLOBAL long* indices, GLOBAL T* distances, GLOBAL const T* references,
                     GLOBAL const T* queries, ulong count, ulong dimensions, ulong k, int finished,
                     ulong first_query, ulong end_query) {
  const ulong query = first_query + get_global_id(0);
  if (query >= end_query) return;
  indices += query * k;
  distances += query * k;
  empty_heap(distances, indices, k);
  queries += query * dimensions;
  T query_square = 0;
  for (ulong i = 0; i < dimensions; ++i) query_square = fma(queries[i], queries[i], query_square);
  for (ulong index = 0; index < count; ++index, references += dimensions) {
    T sum = 0;
    T square = 0;
    for (ulong i = 0; i < dimensions; ++i) {
      sum = plus_term(sum, queries[i], references[i]);
      square = fma(references[i], references[i], square);
    }
    offer(distances, indices, k, key_of(sum, weight_of(query_square), weight_of(square)), (long)index);
  }
  finish_heap(distances, indices, k, finished != 0);
}
