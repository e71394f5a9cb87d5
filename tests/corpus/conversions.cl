// polykern run: --global 256 --arg random:f32:256x4:-300..300 --arg out:result.npy:i32:256x40 --arg out:halves.npy:f16:256x8
// Every rounding mode, saturation, reinterpretation, and halves in memory.
__kernel void conversions(__global const float4* in, __global int4* result, __global half* halves) {
  const size_t i = get_global_id(0);
  const float4 f = in[i], ties = floor(f) + 0.5f;
  const int4 large = as_int4(f);
  result += 10 * i;
  result[0] = convert_int4(f) + 1000 * convert_int4_rte(ties);
  result[1] = convert_int4_rtp(f) + 1000 * convert_int4_rtn(f);
  result[2] = convert_int4(convert_char4_sat(f)) + 1000 * convert_int4(convert_uchar4_sat_rtp(f));
  result[3] = convert_int4_sat(f * 16777216.0f);
  result[4] = convert_int4(convert_ushort4_sat(large >> 14)) + convert_int4(convert_char4(large));
  result[5] = as_int4(convert_float4_rtz(large));
  result[6] = as_int4(convert_float4_rtp(large)) - as_int4(convert_float4_rtn(large));
  result[7] = as_int4(convert_uint4_sat(large)) ^ convert_int4_sat(as_uint4(large));
  vstore_half4(f, 2 * i, halves);
  vstore_half3_rtz(f.xyz, 0, halves + 8 * i + 4);
  vstore_half_rtp(f.w, 8 * i + 7, halves);
  result[8] = as_int4(vload_half4(2 * i + 1, halves));
  result[9] = as_int4(bitselect(f, ties, as_float4(large << 7)));
}
