// polykern run: --global 128 --local 32 --arg random:f32:1024:-1..1 --arg out:spectrum.npy:f32:1024
// A radix-4 butterfly with twiddles, on complex numbers that are typedef'd vectors.
typedef float2 complex_t;
#define TIMES_MINUS_I(a) ((complex_t)((a).y, -(a).x))
#define BUTTERFLY(a, b) \
  {                     \
    complex_t t = *(a); \
    *(a) = t + *(b);    \
    *(b) = t - *(b);    \
  }

complex_t multiply(complex_t a, complex_t b) { return a.xx * b + (complex_t)(-a.y, a.y) * b.yx; }

complex_t unit(float angle) {
  float cosine;
  const float sine = sincos(angle, &cosine);
  return (complex_t){cosine, sine};
}

__kernel void radix4(__global const complex_t* in, __global complex_t* out) {
  const int k = get_global_id(0), n = get_global_size(0);
  complex_t v[4];
#pragma unroll
  for (int j = 0; j < 4; j++) v[j] = multiply(in[k + j * n], unit(-M_PI_F * j * k / (2 * n)));
  BUTTERFLY(&v[0], &v[2]);
  BUTTERFLY(&v[1], &v[3]);
  v[3] = TIMES_MINUS_I(v[3]);
  BUTTERFLY(&v[0], &v[1]);
  BUTTERFLY(&v[2], &v[3]);
  const int reversed[] = {0, 2, 1, 3};
  for (int j = 0; j < 4; j++) out[k + j * n] = v[reversed[j]];
}
