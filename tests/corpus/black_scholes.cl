// polykern run: --global 256 --arg random:f32:1024:5..30 --arg random:f32:1024:1..100 --arg random:f32:1024:0.25..10 --arg out:calls.npy:f32:1024 --arg 0.02 --arg 0.3
// Option prices four at a time, with a vector condition in ?: .
__constant float kTerms[] = {1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.31938153};

float4 normal_cdf(float4 d) {
  const float4 k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  float4 series = (float4)0;
  for (int i = 0; i < sizeof kTerms / sizeof(kTerms[0]); i++) series = (series + kTerms[i]) * k;
  const float4 tail = 0.5f * M_2_SQRTPI_F * M_SQRT1_2_F * exp(-0.5f * d * d) * series;
  return d > 0 ? 1.0f - tail : tail;
}

__kernel void price(__global float4* spot, __global float4* strike, __global float4* years,
                    __global float4* calls, float rate, float volatility) {
  const size_t i = get_global_id(0);
  const float4 spread = volatility * sqrt(years[i]);
  const float4 d = (log(spot[i] / strike[i]) + (rate + 0.5f * pown(volatility, 2)) * years[i]) / spread;
  calls[i] = spot[i] * normal_cdf(d) - strike[i] * exp(-rate * years[i]) * normal_cdf(d - spread);
}
