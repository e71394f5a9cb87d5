// A whole radix sort on one CPU core, for OpenCL C and C++, of keys that stay in its cache. They need no
// write combining, and one read counts the digits of every pass. The includer provides keys.h and GLOBAL.

// `sorted` may be `keys`. The spares have room for `count`, and the indices are used only if `indexed`.
INLINE void sort_in_cache(GLOBAL Bits* sorted, GLOBAL const Bits* keys, GLOBAL Bits* spare,
                          GLOBAL longlong* indices, GLOBAL longlong* spare_indices, bool indexed,
                          uint count) {
  uint places[sizeof(Bits)][DIGITS] = {{0}};
  for (uint i = 0; i < count; ++i) {
    const Bits key = keys[i];
#pragma GCC unroll 8
    for (uint pass = 0; pass < sizeof(Bits); ++pass) ++places[pass][digit_of(key, 8 * pass)];
    if (sizeof(Bits) == 1) spare[i] = key;  // a single pass would overwrite its own keys
  }

#pragma GCC unroll 4  // PoCL 7 takes many minutes to compile eight unrolled passes
  for (uint pass = 0; pass < sizeof(Bits); ++pass) {
    for (uint digit = 0, place = 0; digit < DIGITS; ++digit) {
      const uint here = places[pass][digit];
      places[pass][digit] = place;
      place += here;
    }
    const bool to_result = (sizeof(Bits) - pass) % 2 == 1;
    GLOBAL const Bits* from = to_result ? spare : pass == 0 ? keys : sorted;
    GLOBAL const longlong* from_indices = to_result ? spare_indices : indices;
    GLOBAL Bits* to = to_result ? sorted : spare;
    GLOBAL longlong* to_indices = to_result ? indices : spare_indices;
    for (uint i = 0; i < count; ++i) {
      const Bits key = from[i];
      const uint place = places[pass][digit_of(key, 8 * pass)]++;
      to[place] = key;
      if (indexed) to_indices[place] = pass == 0 ? (longlong)i : from_indices[i];
    }
  }
}
