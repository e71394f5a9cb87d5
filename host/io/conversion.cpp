#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "runtime/core/dtype.hpp"

namespace polykern::io {
namespace {

template <class Part>
std::size_t count_infinite(const AnyArray& array) {
  const HostView<const Part> parts = array.read_bytes().as<const Part>();
  return static_cast<std::size_t>(std::ranges::count_if(parts, [](Part part) {
    return std::isinf(static_cast<std::conditional_t<std::is_same_v<Part, Half>, float, Part>>(part));
  }));
}

std::size_t infinities_in(const AnyArray& array) {
  const DType part = core::part_of(array.dtype());
  if (part == DType::f16) return count_infinite<Half>(array);
  if (part == DType::f32) return count_infinite<float>(array);
  return part == DType::f64 ? count_infinite<double>(array) : 0;
}

}  // namespace

AnyArray convert_input(const AnyArray& stored, DType type, const std::filesystem::path& path) {
  if (type == stored.dtype()) return stored;
  AnyArray converted;
  try {
    converted = stored.converted(type);
  } catch (const InputError&) {  // whose index may count from the start of a chunk
    throw InputError(fmt::format("{}: some of its {} elements have no exact value in {}", path.string(),
                                 name_of(stored.dtype()), name_of(type)));
  }
  if (const std::size_t infinities = infinities_in(converted);
      infinities != 0 && infinities != infinities_in(stored)) {
    throw InputError(fmt::format("{}: some of its {} elements are too large for {}", path.string(),
                                 name_of(stored.dtype()), name_of(type)));
  }
  return converted;
}

bool rounds_integers(const AnyArray& stored, const AnyArray& converted) {
  if (!core::is_integer(stored.dtype()) || core::is_integer(converted.dtype())) return false;
  try {
    return !std::ranges::equal(converted.converted(stored.dtype()).read_bytes(), stored.read_bytes());
  } catch (const InputError&) {  // one was rounded up past the type's largest
    return true;
  }
}

std::string lost_digits_notice(const std::filesystem::path& path, DType stored, DType type) {
  return fmt::format("{}: some of its {} elements lose their last digits in {}", path.string(),
                     name_of(stored), name_of(type));
}

}  // namespace polykern::io
