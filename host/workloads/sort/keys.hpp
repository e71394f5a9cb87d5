#pragma once

#include "host/workloads/sort/backends.hpp"

namespace polykern::workloads::sort {

/// The kernels' own functions of keys, as static members.
template <class T, bool DESCENDING>
struct Keys {
  using uint = std::uint32_t;
  using Bits = BitsOf<T>;
  using Word = std::common_type_t<Bits, uint>;
  static constexpr bool IS_FLOAT = !std::is_integral_v<T>;
  static constexpr bool IS_SIGNED = !std::is_unsigned_v<T>;
#define INLINE [[gnu::always_inline]] static inline
#include "kernels_cl/sort/keys.h"
#undef INLINE
};

/// Calls `action(Keys<T, DESCENDING>())` for the task's type and direction.
template <class Action>
void visit_keys(const Task& task, Action&& action) {
  visit_key_type(task.keys.dtype(),
                 [&]<class T>(T) { task.descending ? action(Keys<T, true>()) : action(Keys<T, false>()); });
}

}  // namespace polykern::workloads::sort
