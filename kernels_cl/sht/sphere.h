// The sizes of one transform, for the host and for kernels. The arrays are
//   coefficients  (levels, coefficient_count)  complex, by order m and then by degree n
//   waves         (levels, T + 1, nlat)        complex: each ring's Fourier coefficients
//   grid          (levels, nlat, nlon)         real
//   table         (coefficient_count, pitch)   P(n, m) on the northern rings; or a slice of its rows
#pragma once

struct Sphere {
  ulong radices;  // of the FFT's passes, four bits each, the first pass lowest
  unsigned passes;
  unsigned rough;  // what is left of nlon without its prime factors up to 7
  unsigned truncation;
  unsigned nlat;
  unsigned nlon;
  unsigned northern;  // rings, the equator included
  unsigned pitch;
  unsigned coefficient_count;
  unsigned levels;
  unsigned table_order;  // the first order in the table
};
