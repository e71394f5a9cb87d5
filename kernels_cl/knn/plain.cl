// The textbook kernel: a work-item compares one query with every reference.
#include "common/dialect.h"
#include "knn/heap.h"

__kernel void search(GLOBAL long* indices, GLOBAL T* distances, GLOBAL const T* references,
                     GLOBAL const T* queries, ulong count, ulong dimensions, ulong k, int roots,
                     ulong first_query, ulong end_query) {
  const ulong query = first_query + get_global_id(0);
  if (query >= end_query) return;
  indices += query * k;
  distances += query * k;
  empty_heap(distances, indices, k);
  for (ulong index = 0; index < count; ++index) {
    T sum = 0;
    for (ulong i = 0; i < dimensions; ++i) {
      const T difference = queries[query * dimensions + i] - references[index * dimensions + i];
      sum = fma(difference, difference, sum);
    }
    offer(distances, indices, k, sum, (long)index);
  }
  finish_heap(distances, indices, k, roots != 0);
}
