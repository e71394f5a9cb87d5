#pragma once

#include <polykern/text.hpp>

namespace polykern {

Table table_of(const std::vector<Result>& results);
/// Whether the unit is a symbol, as in "GB/s", rather than a word.
inline bool takes_prefix(std::string_view unit) { return unit == "B" || unit == "FLOP" || unit == "OP"; }
/// Equal for equal cases, in whatever order a file lists their parameters.
std::string case_key(std::string_view workload, Fields parameters);
/// Null if there is no such field, or it has another type.
template <class T>
const T* find_field(const Fields& fields, std::string_view key) {
  const auto found = std::ranges::find(fields, key, &Field::key);
  return found == fields.end() ? nullptr : std::get_if<T>(&found->value);
}

}  // namespace polykern
