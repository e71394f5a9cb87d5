#include "host/services/bench/peak_host.hpp"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/services/bench/peak_host.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "runtime/cpu/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace polykern::services::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void copy_vectors(std::uint32_t* to, const std::uint32_t* from, std::size_t count) {
  const hn::ScalableTag<std::uint32_t> tag;
  for (std::size_t i = 0; i < count; i += hn::Lanes(tag)) hn::Stream(hn::Load(tag, from + i), tag, to + i);
  hwy::FlushStream();
}

std::uint32_t sum_vectors(const std::uint32_t* from, std::size_t count) {
  const hn::ScalableTag<std::uint32_t> tag;
  auto sum = hn::Zero(tag);
  // A core reads memory fastest in about eight streams.
  const std::size_t eighth = count / 8;
  for (std::size_t i = 0; i < eighth; i += hn::Lanes(tag)) {
    const auto pair = [&](std::size_t stream) {
      return hn::Add(hn::Load(tag, from + stream * eighth + i),
                     hn::Load(tag, from + (stream + 1) * eighth + i));
    };
    sum = hn::Add(sum, hn::Add(hn::Add(pair(0), pair(2)), hn::Add(pair(4), pair(6))));
  }
  return hn::GetLane(hn::SumOfLanes(tag, sum));
}

template <class T, class... Chains>
HWY_INLINE double run_chains(int rounds, Chains... chains) {
  const hn::ScalableTag<T> tag;
  volatile T opaque = 1;  // or the compiler would do the arithmetic
  const auto one = hn::Set(tag, T{opaque});
  for (int round = 0; round < rounds; ++round) {
    if constexpr (std::is_floating_point_v<T>) {
      ((chains = hn::MulAdd(chains, one, one)), ...);
    } else {
      ((chains = hn::Add(hn::Mul(chains, chains), one)), ...);
    }
  }
  opaque = (hn::GetLane(hn::SumOfLanes(tag, chains)) + ...);
  return 2.0 * rounds * sizeof...(chains) * static_cast<double>(hn::Lanes(tag));
}

template <class T, int... kStarts>
double run_chains_from(int rounds, std::integer_sequence<int, kStarts...>) {
  return run_chains<T>(rounds, hn::Iota(hn::ScalableTag<T>(), kStarts)...);
}

double multiply_add_vectors(DType type, int rounds) {
  const auto starts = std::make_integer_sequence<int, 12>();
  if (type == DType::f32) return run_chains_from<float>(rounds, starts);
  return type == DType::f64 ? run_chains_from<double>(rounds, starts)
                            : run_chains_from<std::uint32_t>(rounds, starts);
}

}  // namespace polykern::services::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace polykern::services {

POLYKERN_FOR_EACH_TARGET(copy_vectors);
POLYKERN_FOR_EACH_TARGET(sum_vectors);
POLYKERN_FOR_EACH_TARGET(multiply_add_vectors);

void copy_words(std::uint32_t* to, const std::uint32_t* from, std::size_t count) {
  POLYKERN_BEST_TARGET(copy_vectors)(to, from, count);
}
std::uint32_t sum_words(const std::uint32_t* from, std::size_t count) {
  return POLYKERN_BEST_TARGET(sum_vectors)(from, count);
}
double multiply_add(DType type, int rounds) {
  return POLYKERN_BEST_TARGET(multiply_add_vectors)(type, rounds);
}

}  // namespace polykern::services
#endif
