#include "claims.h"

CLAIMS {
#ifndef FOLDED
  HIDDEN float negative = -7.5f;
  IS(isnan(pow(negative, 1.5f)) && isnan(pow((double)negative, 1.5)));
#endif
  HIDDEN int zero = 0;
  HIDDEN float none = 0;
  {             // Conversions and integer functions keep to their edges.
#ifndef FOLDED  // NVRTC leaves these to ptxas
    IS(convert_float(16777217 + zero) == 0x1p+24f && convert_uchar_sat_rtp(254.1f + none) == 255);
    IS(convert_char_sat_rtn(none - 127.1f) == -128 && convert_uchar_sat(300 + none) == 255);
#ifndef OCLGRIND  // which gets these wrong
    IS(convert_int_sat(NAN + none) == 0 && convert_int_sat(3e9f + none) == INT_MAX);
#endif
#endif
    IS(convert_uint_sat(zero - 1) == 0 && convert_char_sat(ULONG_MAX) == 127 &&
       convert_char(200 + zero) == -56);
    IS(as_uint(1 + none) == 0x3f800000 && as_uchar4(0x04030201).z == 3 &&
       as_float3((float4)(1, 2, 3, 4)).z == 3);
    IS(abs(zero - 1) - 2 > 0 && abs_diff(zero - 5, 7) == 12);
#ifdef __POLYKERN_CUDA__  // PoCL takes these for overflows
    IS(abs(INT_MIN + zero) == 0x80000000u && abs_diff(INT_MIN + zero, INT_MAX) == UINT_MAX);
#endif
    IS(add_sat(INT_MAX, 1 + zero) == INT_MAX && sub_sat(1u, 2u) == 0 &&
       sub_sat(LONG_MIN, 1L + zero) == LONG_MIN);
    IS(hadd(UINT_MAX, UINT_MAX) == UINT_MAX && rhadd(-1, zero - 2) == -1 && mul_hi(-1, 1 + zero) == -1);
    IS(clz((uchar)1) == 7 && popcount((char)-1) == 8 && rotate((uchar)0x81, (uchar)9) == 3);
    IS(upsample((char)-1, (uchar)2) == -254 && mad_sat((short)300, (short)300, (short)zero) == SHRT_MAX);
    IS(pown(none - 2, 3) == -8 && pown(none + 2, 6) == 64 && pown(none + 5, zero) == 1);
    const float a[] = {0, 1, 2, 3, 4, 5};
    SAME(vload3(1, a), (float3)(3, 4, 5));
    SAME(cross((float3)(1, 0, none), (float3)(0, 1, 0)), (float3)(0, 0, 1));
  }
#ifdef __POLYKERN_CUDA__
  {  // What clang adds to the language.
    IS(__builtin_abs(zero - 1) - 2 < 0 && 0 - __builtin_clz(1 + zero) == -31 &&
       __builtin_popcountl(zero - 1L) == 64);
    IS(__builtin_bswap32(0x01020304 + zero) == 0x04030201 && __builtin_bswap16(1 + zero) == 0x100);
    IS(__builtin_ffs(zero) == 0 && __builtin_ffs(8 + zero) == 4 && __builtin_rotateleft32(1u << 31, 2) == 2);
    uint bits = 0;
    const float one = 1;
    __builtin_memcpy(&bits, &one, 4);
    IS(bits == 0x3f800000 && sizeof(__DATE__) == 12);
#ifndef FOLDED
    IS(frexp(8 + none, &bits) == 0.5f && bits == 4);
    IS(fabs(pown(1 + 0x1p-23f + none, 600000031 + zero) - 0x1.23f3d4f7c8800p+103f) < 16 * 0x1p80f);
#endif
  }
#endif
  {  // An argument's type in C picks the overload.
    HIDDEN uchar byte = 200;
    HIDDEN short word = 300;
    HIDDEN size_t size = 3;
    IS(mul24(word, word) == 90000 && mul24(byte, byte) == 40000 && mad24(byte, word, word) == 60300);
    IS(mad24(size, zero - 2, zero) == -6 && sizeof(mul24(size, zero)) == 4);
    IS(clz(zero ? byte : byte) == 24 && popcount(zero ? (char)0 : (char)-1) == 32);
    IS(add_sat(zero ? byte : byte, zero ? byte : byte) == 400 && rotate(zero ? byte : byte, 1) == 400);
    IS(clz(zero < 1) == 31 && sizeof(abs(word)) == 2 && sizeof(pow(none, 2)) == 4);
  }
#ifndef cl_nv_pragma_unroll  // NVIDIA's OpenCL fuses across statements
  {                          // A product is rounded unless it is added in the same expression.
    HIDDEN float hidden = 1 + 0x1p-12f;
    const float x = hidden;
    const float product = x * x;
    IS(product - 1 == 0x1p-11f);
#if defined(__POLYKERN_CUDA__) && !defined(FOLDED)  // OpenCL allows either
    const float y = hidden;
    IS(y * y - 1 == 0x1p-11f + 0x1p-24f && 1 - y * y == -0x1p-11f - 0x1p-24f);
#endif
    {
#pragma OPENCL FP_CONTRACT OFF
      IS(x * x - 1 == 0x1p-11f);
    }
  }
#endif
}
