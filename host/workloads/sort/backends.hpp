#pragma once

#include <cmath>
#include <polykern/sort.hpp>

#include "host/workloads/builtin.hpp"
#include "runtime/core/visit.hpp"

namespace polykern::workloads::sort {

inline const Routine& routine() { return builtin_routine("sort"); }

constexpr std::size_t kDigits = 256;

/// What a pass reads, or writes.
struct Columns {
  AnyArray keys;
  std::optional<AnyArray> indices;
};

struct Task {
  Columns sorted;
  AnyArray keys;

  std::size_t count() const { return keys.size(); }
  std::size_t radix_passes() const { return size_of(keys.dtype()); }
};

template <class Action>
void visit_key_type(DType type, Action&& action) {
  core::visit_type<std::uint32_t, std::int32_t, float, std::uint64_t, std::int64_t, double>(type, "sort",
                                                                                            action);
}

/// numpy's order.
template <class T>
bool comes_before(T first, T second) {
  if constexpr (std::is_floating_point_v<T>)
    return first < second || (std::isnan(second) && !std::isnan(first));
  return first < second;
}

/// Runs an even number of passes, to a spare copy and back, from the task's keys to its result. The first
/// pass has no indices to read, so `from` repeats those of `to`.
void in_passes(Call& call, const Task& task, std::size_t passes,
               const std::function<void(std::size_t pass, const Columns& to, const Columns& from)>& step);

/// How many blocks the variants for CPUs divide the keys into.
std::size_t blocks_for(const Call& call, const Task& task);

/// What tuning may depend on, beside the type.
std::vector<std::string> traits_of(const Task& task);

void launch(Call& call, const Task& task);
void run_radix(Call& call, const Task& task);
/// The definition, std::stable_sort: whole for `serial`, and on a part for each thread for `openmp`.
void run_plain(Call& call, const Task& task);

}  // namespace polykern::workloads::sort
