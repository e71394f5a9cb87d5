#include <cmath>
#include <limits>
#include <polykern/array.hpp>
#include <utility>

#include "runtime/core/dtype.hpp"
#include "runtime/core/visit.hpp"
#include "runtime/os/threads.hpp"

namespace polykern {
namespace {

// False if the conversion would lose more than rounding does.
template <class To, class From>
bool convert(From from, To& to) {
  if constexpr (std::is_same_v<From, Half>) {
    return convert(static_cast<float>(from), to);
  } else if constexpr (core::is_complex(dtype_of<From>) && core::is_complex(dtype_of<To>)) {
    to = static_cast<To>(from);
  } else if constexpr (core::is_complex(dtype_of<From>)) {
    return from.imag() == 0 && convert(from.real(), to);
  } else if constexpr (core::is_complex(dtype_of<To>)) {
    to = To(static_cast<typename To::value_type>(from));
  } else if constexpr (std::is_same_v<To, Half>) {
    to = Half(static_cast<double>(from));
  } else if constexpr (std::is_floating_point_v<To>) {
    to = static_cast<To>(from);
  } else {
    if constexpr (std::is_integral_v<From>) {
      if (!std::in_range<To>(from)) return false;
    } else {
      const From past_largest = std::ldexp(From{1}, std::numeric_limits<To>::digits);
      if (from != std::trunc(from) || from < static_cast<From>(std::numeric_limits<To>::min()) ||
          from >= past_largest)
        return false;
    }
    to = static_cast<To>(from);
  }
  return true;
}

// The index of the first element that does not convert, or `count`.
template <class To, class From>
std::size_t convert_all(const std::byte* source, std::byte* target, std::size_t count) {
  const auto* from = reinterpret_cast<const From*>(source);
  auto* to = reinterpret_cast<To*>(target);
  std::size_t index = 0;
  while (index < count && convert(from[index], to[index])) ++index;
  return index;
}

}  // namespace

AnyArray AnyArray::converted(DType type) const {
  if (type == dtype_) return *this;
  const os::DefaultFloatMode mode;
  std::size_t (*convert_elements)(const std::byte*, std::byte*, std::size_t) = nullptr;
  core::visit_number_type(dtype_, "conversion", [&]<class From>(From) {
    core::visit_number_type(type, "conversion",
                            [&]<class To>(To) { convert_elements = convert_all<To, From>; });
  });
  AnyArray result(type, shape_);
  const HostView<std::byte> bytes = result.write_bytes();
  std::size_t stop = convert_elements(read_bytes().data(), bytes.data(), size_);
  if (type == DType::boolean)
    stop =
        std::find_if(bytes.begin(), bytes.begin() + stop, [](std::byte one) { return one > std::byte{1}; }) -
        bytes.begin();
  if (stop != size_) {
    throw InputError(fmt::format("element {} of this {} array has no exact value in {}", stop,
                                 name_of(dtype_), name_of(type)));
  }
  return result;
}

}  // namespace polykern
