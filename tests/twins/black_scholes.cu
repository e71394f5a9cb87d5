// polykern twin: --cuda-kernel price_options<float>
// corpus/black_scholes.cl as a CUDA programmer would write it.
#include <math.h>
#include <stdio.h>

template <class Real>
__device__ Real normal_cdf(Real d) {
  const Real k = 1 / (1 + Real(0.2316419) * fabs(d));
  const Real series =
      k *
      (Real(0.31938153) +
       k * (Real(-0.356563782) + k * (Real(1.781477937) + k * (Real(-1.821255978) + k * Real(1.330274429)))));
  const Real tail = Real(0.3989422804) * exp(Real(-0.5) * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

template <class Real>
__device__ Real call_price(Real spot, Real strike, Real years, Real rate, Real volatility) {
  const Real spread = volatility * sqrt(years);
  const Real d = (log(spot / strike) + (rate + Real(0.5) * volatility * volatility) * years) / spread;
  return spot * normal_cdf(d) - strike * exp(-rate * years) * normal_cdf(d - spread);
}

template <class Real>
__global__ void price_options(const float4* spots, const float4* strikes, const float4* terms, float4* calls,
                              Real rate, Real volatility) {
  const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  const float4 s = spots[i], k = strikes[i], t = terms[i];
  calls[i] =
      make_float4(call_price(s.x, k.x, t.x, rate, volatility), call_price(s.y, k.y, t.y, rate, volatility),
                  call_price(s.z, k.z, t.z, rate, volatility), call_price(s.w, k.w, t.w, rate, volatility));
}
