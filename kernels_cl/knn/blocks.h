// One block of queries against every reference on one CPU core, for OpenCL C and for Highway.
//
// Each lane is a query, so a distance is summed in the order of its definition. BATCH references by VECTORS
// vectors of sums stay in registers, and reach the heaps only if one beats its query's bound. References are
// visited in runs, a large stride apart, so that no order of theirs keeps the bounds loose for long. With
// fewer blocks than cores, each core takes a part of the runs into heaps of its own, which are then merged.
// The includer provides heap.h, `vector` with LANES, VECTORS, load_lanes, store_lanes, splat, fused, least,
// lanes_within (a bit for each lane that is at most its bound), lowest_bit and prefetch_line.

#define BATCH 4
#define RUN 16
#define WIDTH (VECTORS * LANES)

struct Extent {
  ulong count;
  ulong dimensions;
  ulong k;
  ulong queries;
  ulong stride;  // in runs; coprime with the number of runs
  ulong parts;
};

// Transposes the queries into a row of WIDTH for each dimension. Lanes past the last query repeat it.
INLINE void pack_queries(GLOBAL T* packed, T* weights, GLOBAL const T* queries, ulong width,
                         ulong dimensions) {
  for (ulong lane = 0; lane < WIDTH; ++lane) {
    T square = 0;
    for (ulong i = 0; i < dimensions; ++i) {
      const T coordinate = queries[(lane < width ? lane : width - 1) * dimensions + i];
      packed[i * WIDTH + lane] = coordinate;
      square = fma(coordinate, coordinate, square);
    }
    weights[lane] = weight_of(square);
  }
}

// plus_term and key_of of metric.h, for a vector of queries.
INLINE vector plus_terms(vector sums, vector queries, vector reference) {
  const vector difference = queries - reference;
  return METRIC == EUCLIDEAN ? fused(difference, difference, sums) : fused(queries, reference, sums);
}

INLINE vector keys_of(vector sums, vector query_weights, T reference_weight) {
  if (METRIC == COSINE) return sums * splat(-reference_weight) * query_weights;
  return METRIC == DOT ? splat(0) - sums : sums;
}

INLINE void search_batch(GLOBAL longlong* indices, GLOBAL T* distances, T* bounds, GLOBAL const T* references,
                         GLOBAL const T* packed, const T* weights, struct Extent search, ulong first,
                         const unsigned vectors) {
  GLOBAL const T* rows[BATCH];
  vector sums[BATCH][VECTORS];
  T squares[BATCH];
  FOR_EACH (r, BATCH) {
    rows[r] = references + (first + r < search.count ? first + r : first) * search.dimensions;
    FOR_EACH (v, vectors) sums[r][v] = splat(0);
    squares[r] = 0;
  }
  for (ulong i = 0; i < search.dimensions; ++i) {
    FOR_EACH (r, BATCH) {
      FOR_EACH (v, vectors)
        sums[r][v] = plus_terms(sums[r][v], load_lanes(packed + i * WIDTH + v * LANES), splat(rows[r][i]));
      if (METRIC == COSINE) squares[r] = fma(rows[r][i], rows[r][i], squares[r]);
    }
  }
  FOR_EACH (r, BATCH)
    FOR_EACH (v, vectors)
      sums[r][v] = keys_of(sums[r][v], load_lanes(weights + v * LANES), weight_of(squares[r]));
  ulong hits = 0;
  FOR_EACH (v, vectors) {
    const vector nearest = least(least(sums[0][v], sums[1][v]), least(sums[2][v], sums[3][v]));
    hits |= (ulong)lanes_within(nearest, load_lanes(bounds + v * LANES)) << v * LANES;
  }
  if (hits == 0) return;

  T found[BATCH][WIDTH];
  FOR_EACH (r, BATCH)
    FOR_EACH (v, vectors) store_lanes(sums[r][v], found[r] + v * LANES);
  for (; hits != 0; hits &= hits - 1) {
    const ulong lane = lowest_bit(hits);
    for (ulong r = 0; r < BATCH && first + r < search.count; ++r)
      offer(distances + lane * search.k, indices + lane * search.k, search.k, found[r][lane],
            (longlong)(first + r));
    bounds[lane] = distances[lane * search.k];
  }
}

// `packed` has WIDTH * dimensions elements. With several parts, `indices` and `distances` are
// [part][query][k], and are left as heaps.
INLINE void search_block(GLOBAL longlong* indices, GLOBAL T* distances, GLOBAL const T* references,
                         GLOBAL const T* queries, GLOBAL T* packed, struct Extent search, ulong first_query,
                         ulong part, bool finished) {
  const ulong width = search.queries - first_query < WIDTH ? search.queries - first_query : WIDTH;
  indices += (part * search.queries + first_query) * search.k;
  distances += (part * search.queries + first_query) * search.k;
  T weights[WIDTH];
  pack_queries(packed, weights, queries + first_query * search.dimensions, width, search.dimensions);
  empty_heap(distances, indices, width * search.k);
  T bounds[WIDTH];  // no key is within a NaN, which shuts out the lanes that have no query
  for (ulong lane = 0; lane < WIDTH; ++lane) bounds[lane] = lane < width ? INFINITY : NAN;

  const ulong runs = (search.count + RUN - 1) / RUN;
  const ulong step = search.parts * search.stride % runs;
  for (ulong visited = part, run = part * search.stride % runs; visited < runs; visited += search.parts) {
    const ulong next = run + step < runs ? run + step : run + step - runs;
    for (ulong r = 0; r < RUN && run * RUN + r < search.count; r += BATCH) {
      for (ulong i = 0; i < BATCH * search.dimensions; i += 64 / sizeof(T))
        prefetch_line(references + (next * RUN + r) * search.dimensions + i);
      if (width <= LANES) {
        search_batch(indices, distances, bounds, references, packed, weights, search, run * RUN + r, 1);
      } else {
        search_batch(indices, distances, bounds, references, packed, weights, search, run * RUN + r, VECTORS);
      }
    }
    run = next;
  }
  for (ulong lane = 0; lane < width && search.parts == 1; ++lane)
    finish_heap(distances + lane * search.k, indices + lane * search.k, search.k, finished);
}

INLINE void merge_parts(GLOBAL longlong* indices, GLOBAL T* distances, GLOBAL const longlong* part_indices,
                        GLOBAL const T* part_keys, struct Extent search, ulong query, bool finished) {
  indices += query * search.k;
  distances += query * search.k;
  empty_heap(distances, indices, search.k);
  for (ulong part = 0; part < search.parts; ++part) {
    const ulong first = (part * search.queries + query) * search.k;
    for (ulong i = first; i < first + search.k; ++i)
      offer(distances, indices, search.k, part_keys[i], part_indices[i]);
  }
  finish_heap(distances, indices, search.k, finished);
}
