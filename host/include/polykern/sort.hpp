#pragma once

#include <cstdint>
#include <optional>
#include <polykern/call.hpp>
#include <polykern/device.hpp>

namespace polykern {

struct SortOptions {
  /// If given, it has the keys' shape, and receives the place that each sorted key had among them.
  std::optional<Array<std::int64_t>> indices{};
  CallOptions call{};
  /// The greatest key comes first. Equal keys still keep their order, and NaNs still come last.
  bool descending = false;
};

/// Sorts a one-dimensional array of any integer or real type: stable, and in numpy's order, where -0 equals
/// +0 and NaNs come last. `sorted` may be `keys`. The best member of the team that can hold the keys sorts
/// them. If none can, they are streamed through the team in runs, which the host merges.
POLYKERN_API void sort_into(const Team& team, const AnyArray& sorted, const AnyArray& keys,
                            const SortOptions& options = {});

template <class T>
Array<T> sort(const Team& team, const Array<T>& keys, const SortOptions& options = {}) {
  Array<T> sorted(keys.shape());
  sort_into(team, sorted, keys, options);
  return sorted;
}

}  // namespace polykern
