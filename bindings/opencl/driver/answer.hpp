#pragma once

#include <cstring>
#include <ranges>

#include "api.hpp"

namespace polykern::icd {

/// Where a clGet...Info function puts its result.
struct Answer {
  std::size_t room;
  void* value;
  std::size_t* size;

  /// The type is always spelled out, since the specification fixes it.
  template <class T>
  void as(std::type_identity_t<T> one) const {
    bytes(&one, sizeof(T));
  }
  template <std::ranges::contiguous_range Items>
  void list(const Items& items) const {
    bytes(std::ranges::data(items), std::ranges::size(items) * sizeof(std::ranges::range_value_t<Items>));
  }
  void text(const std::string& text) const { bytes(text.c_str(), text.size() + 1); }
  void flag(bool holds) const { as<cl_bool>(holds ? CL_TRUE : CL_FALSE); }
  void nothing() const { bytes(nullptr, 0); }

  void bytes(const void* from, std::size_t count) const {
    require(value == nullptr || room >= count, CL_INVALID_VALUE);
    if (value != nullptr && count != 0) std::memcpy(value, from, count);
    if (size != nullptr) *size = count;
  }
};

/// For the functions that list platforms, devices or formats: as many as fit, and how many there are.
template <class T>
void give_list(const std::vector<T>& all, cl_uint room, T* items, cl_uint* count) {
  require(items == nullptr || room != 0, CL_INVALID_VALUE);
  if (items != nullptr) std::copy_n(all.begin(), std::min<std::size_t>(room, all.size()), items);
  if (count != nullptr) *count = static_cast<cl_uint>(all.size());
}

}  // namespace polykern::icd
