#pragma once

#include <fmt/core.h>

#include <polykern/dtype.hpp>
#include <polykern/error.hpp>
#include <string>
#include <type_traits>

#include "runtime/core/dtype.hpp"

namespace polykern::core {

/// Calls `action(T{})` with the one of `Types` that `type` names. If none does, throws InputError saying
/// which types `what` takes.
template <class... Types, class Action>
void visit_type(DType type, std::string_view what, Action&& action) {
  if (((type == dtype_of<Types> && (action(Types{}), true)) || ...)) return;
  std::string names;
  ((names += fmt::format("{}{}", names.empty() ? "" : ", ", name_of(dtype_of<Types>))), ...);
  throw InputError(fmt::format("{} takes {}, not {}", what, names, name_of(type)));
}

/// As `visit_type`, over every type but `opaque`. A boolean is a u8.
template <class Action>
void visit_number_type(DType type, std::string_view what, Action&& action) {
  visit_type<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
             std::int64_t, std::uint64_t, Half, float, double, std::complex<float>, std::complex<double>>(
      stored_as(type), what, action);
}

}  // namespace polykern::core
