#pragma once

#include <bit>
#include <cmath>
#include <polykern/sort.hpp>
#include <tuple>

#include "host/workloads/builtin.hpp"
#include "runtime/core/visit.hpp"

namespace polykern::workloads::sort {

inline const Routine& routine() {
  static const Routine& found = builtin_routine("sort");
  return found;
}

constexpr std::size_t kDigits = 256;

/// What a pass reads, or writes.
struct Columns {
  AnyArray keys;
  std::optional<AnyArray> indices;
};

struct Task {
  Columns sorted;
  AnyArray keys;
  bool descending = false;

  std::size_t count() const { return keys.size(); }
  std::size_t radix_passes() const { return size_of(keys.dtype()); }
};

inline std::vector<DType> key_types() {
  using enum DType;
  return {i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64};
}

template <class Action>
void visit_key_type(DType type, Action&& action) {
  core::visit_type<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                   std::int64_t, std::uint64_t, Half, float, double>(type, "sort", action);
}

/// The unsigned integer as wide as a key.
template <class T>
using BitsOf = std::tuple_element_t<std::countr_zero(sizeof(T)),
                                    std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;

/// A key as a number that C++ can compare.
template <class T>
auto value_of(T key) {
  return static_cast<std::conditional_t<std::is_same_v<T, Half>, float, T>>(key);
}

/// The order, by definition: numpy's, with NaNs last in either direction.
template <class T>
bool comes_before(T first_key, T second_key, bool descending) {
  const auto first = value_of(first_key);
  const auto second = value_of(second_key);
  if (descending ? second < first : first < second) return true;
  return !std::is_integral_v<T> && std::isnan(second) && !std::isnan(first);
}

/// Runs passes from the task's keys to its result, through a spare copy. The first pass has no indices to
/// read, so `from` repeats those of `to`.
void in_passes(Call& call, const Task& task, std::size_t passes,
               const std::function<void(std::size_t pass, const Columns& to, const Columns& from)>& step);

/// How many blocks the variants for CPUs divide the keys into.
std::size_t blocks_for(const Call& call, const Task& task);

/// Whether the keys are so few that those variants do best on one core, in its cache.
bool suits_one_core(const Call& call, const Task& task);

/// Merges the task's result, which holds two or more sorted runs, each with indices of its own. `bounds` has
/// where each begins, and then the end.
void merge_sorted_runs(const Task& task, const std::vector<std::size_t>& bounds, const std::stop_token& stop);

/// What tuning may depend on, beside the type.
std::vector<std::string> traits_of(const Task& task);

/// The macros that kernels_cl/sort/pass.h needs.
Defines defines_of(const Task& task);

void launch(Call& call, const Task& task);
void run_radix(Call& call, const Task& task);
/// The definition, std::stable_sort: whole for `serial`, and on a part for each thread for `openmp`.
void run_plain(Call& call, const Task& task);

}  // namespace polykern::workloads::sort
