// One lane of convert_. `convert_int4_sat_rte` of a float4 is `lanewise<convert<float, int, true, rte>>`.

namespace cl {

template <class To, Rounding kMode, class From>
CL_CONSTEXPR To to_real(From x) {
  if constexpr (is_same<To, half>) {
    // An integer that a float does not hold is past the largest half either way.
    return half(Bits{target::to_half<kMode>(If<is_same<From, double>, double, float>(x))});
  } else if constexpr (kMode == usual || kMode == rte || sizeof(From) < sizeof(To) || is_same<From, To>) {
    return To(x);
  } else {
    return target::rounded<To, kMode>(x);
  }
}

template <class To, bool kSaturates, Rounding kMode, class From>
CL_CONSTEXPR To real_to_integer(From x) {
  if constexpr (kMode == rte) x = ::rint(x);
  if constexpr (kMode == rtp) x = ::ceil(x);
  if constexpr (kMode == rtn) x = ::floor(x);
  if constexpr (!kSaturates)
    return target::truncated<To>(x);
  else if constexpr (sizeof(To) < 4 && !is_signed<To>)
    return target::truncated<To>(clamp(x, From(0), From(highest<To>)));
  else
    return x != x                   ? To(0)
           : x <= From(lowest<To>)  ? lowest<To>
           : x >= From(highest<To>) ? highest<To>
                                    : target::truncated<To>(x);
}

template <class From, class To, bool kSaturates, Rounding kMode>
CL_CONSTEXPR To convert(From x) {
  if constexpr (is_real<To>)
    return to_real<To, kMode>(Computed<From>(x));
  else if constexpr (is_real<From>)
    return real_to_integer<To, kSaturates, kMode>(Computed<From>(x));
  else
    return kSaturates ? saturated<To>(x) : To(x);
}

}  // namespace cl
