#pragma once

#include <array>

#include "host/arrays/cpu/definitions.hpp"
#include "runtime/cpu/prefetch.hpp"

namespace polykern::arrays {

/// Computes `count` values from up to three arrays of them. `to` may be one of those, if it has their type.
using Loop = void (*)(void* to, const void* a, const void* b, const void* c, std::size_t count);
/// Keeps in `best` and `places` each candidate that beats its rival there. Its place is `shift` further on.
using Contest = void (*)(void* best, std::int64_t* places, const void* candidates,
                         const std::int64_t* candidate_places, std::int64_t shift, std::size_t count);

/// Into the second-level cache. The address need not be valid.
inline void prefetch(const void* start, std::size_t offset) {
  cpu::prefetch<2>(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(start) + offset));
}

/// Something for each DType; null where it does not apply.
template <class Item>
struct ByType : std::array<Item, definition::kTypeCount> {
  constexpr Item operator()(DType type) const { return (*this)[static_cast<std::size_t>(type)]; }
};

/// The loops for one instruction set.
struct Loops {
  /// By row and register type. `vectorized` has Highway's functions, which round differently.
  /// They are slow enough to leave the memory idle, so they prefetch from `b` and `c` as they go.
  std::array<ByType<Loop>, std::size(kOperations)> operations;
  std::array<ByType<Loop>, std::size(kOperations)> vectorized;
  ByType<ByType<Loop>> casts;  ///< By register type, and then by any type.
  ByType<Loop> widen;          ///< For types that are stored narrower than they are computed,
  ByType<Loop> narrow;         ///< and back.
  ByType<Loop> where;
  ByType<Contest> least;
  ByType<Contest> greatest;
  /// Copies with non-temporal stores, which other threads see after `fence`.
  void (*stream)(std::byte* to, const std::byte* from, std::size_t bytes);
  void (*fence)();
};

/// For the best that this CPU has.
const Loops& best_loops();

}  // namespace polykern::arrays
