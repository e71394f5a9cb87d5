#include <numeric>

#include "host/workloads/random.hpp"
#include "host/workloads/sort/backends.hpp"
#include "host/workloads/sort/workload.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::sort {
namespace {

constexpr std::size_t kChunkKeys = 65536;

// The results of `of(chunk, begin, end)` for each chunk of the keys, found in parallel.
template <class Of>
auto map_chunks(std::size_t count, const Of& of) {
  std::vector<decltype(of(0, 0, 0))> results(ceil_div(count, kChunkKeys));
  cpu::parallel_for(results.size(), {}, [&](std::size_t chunk) {
    results[chunk] = of(chunk, chunk * kChunkKeys, std::min(count, (chunk + 1) * kChunkKeys));
  });
  return results;
}

template <class T>
std::uint64_t bits_of(T key) {
  return std::bit_cast<BitsOf<T>>(key);
}

// Equal keys can be told apart only if they are zeros or NaNs, so those are numbered as they come.
struct Ties {
  std::uint64_t zeros = 0;
  std::uint64_t nans = 0;

  template <class T>
  std::uint64_t number(T key) {
    if constexpr (std::is_integral_v<T>) return 0;
    const auto value = value_of(key);
    return value == 0 ? ++zeros : std::isnan(value) ? ++nans : 0;
  }
  Ties operator+(const Ties& other) const { return {zeros + other.zeros, nans + other.nans}; }
};

// A hash that a stable sort does not change.
template <class T>
std::uint64_t stable_hash(const HostView<const T>& keys) {
  std::vector<Ties> earlier = map_chunks(keys.size(), [&](std::size_t, std::size_t begin, std::size_t end) {
    Ties ties;
    for (std::size_t i = begin; i < end; ++i) ties.number(keys[i]);
    return ties;
  });
  Ties total;
  for (Ties& ties : earlier) ties = std::exchange(total, total + ties);
  const auto hashes = map_chunks(keys.size(), [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    Ties ties = earlier[chunk];
    std::uint64_t hash = 0;
    for (std::size_t i = begin; i < end; ++i) hash += random_bits(ties.number(keys[i]), bits_of(keys[i]));
    return hash;
  });
  return std::reduce(hashes.begin(), hashes.end());
}

template <class T>
std::string fault_in(const HostView<const T>& sorted, const HostView<const T>& keys,
                     const std::int64_t* indices, bool descending) {
  const auto faults = map_chunks(keys.size(), [&](std::size_t, std::size_t begin, std::size_t end) {
    for (std::size_t i = std::max<std::size_t>(begin, 1); i < end; ++i) {
      if (comes_before(sorted[i], sorted[i - 1], descending)) return fmt::format("key {} is out of order", i);
      if (indices != nullptr && !comes_before(sorted[i - 1], sorted[i], descending) &&
          indices[i - 1] >= indices[i])
        return fmt::format("the equal keys {} and {} have lost their order", i - 1, i);
    }
    // A loop of its own, so that many cache misses are in flight.
    for (std::size_t i = begin; indices != nullptr && i < end; ++i) {
      const auto origin = static_cast<std::size_t>(indices[i]);
      if (origin >= keys.size() || bits_of(keys[origin]) != bits_of(sorted[i]))
        return fmt::format("key {} did not come from index {}", i, indices[i]);
    }
    return std::string();
  });
  if (const auto first = std::ranges::find_if_not(faults, &std::string::empty); first != faults.end())
    return *first;
  return indices != nullptr || stable_hash(sorted) == stable_hash(keys)
             ? ""
             : "these are not the keys that were given";
}

}  // namespace

Verdict verify(const AnyArray& sorted, const AnyArray& keys,
               const std::optional<Array<std::int64_t>>& indices, bool descending) {
  std::string fault;
  visit_key_type(keys.dtype(), [&]<class T>(T) {
    fault = fault_in(sorted.as<T>().read(), keys.as<T>().read(), indices ? indices->read().data() : nullptr,
                     descending);
  });
  return {fault.empty(), indices ? "all keys and indices" : "order and a hash", fault};
}

}  // namespace polykern::workloads::sort
