#include <algorithm>
#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "runtime/core/dtype.hpp"

namespace polykern::io {
namespace {

using core::is_complex;
using core::is_integer;
using core::is_signed_integer;

// Bytes in the narrowest real type that numpy trusts with the values.
std::size_t real_bytes(DType type) {
  if (is_complex(type)) return size_of(type) / 2;
  return is_integer(type) ? std::min<std::size_t>(2 * size_of(type), 8) : size_of(type);
}

DType promote_integers(DType first, DType second) {
  if (is_signed_integer(first) == is_signed_integer(second)) return std::max(first, second);
  const DType with_sign = is_signed_integer(first) ? first : second;
  const DType without_sign = is_signed_integer(first) ? second : first;
  if (without_sign == DType::u64) return DType::f64;
  const DType holder = without_sign == DType::u8    ? DType::i16
                       : without_sign == DType::u16 ? DType::i32
                                                    : DType::i64;
  return std::max(with_sign, holder);
}

}  // namespace

DType promote(DType first, DType second) {
  if (first == DType::opaque || second == DType::opaque) {
    throw InputError("elements that are not numbers have no common type");
  }
  if (first == DType::boolean || second == DType::boolean) return first == DType::boolean ? second : first;
  if (is_integer(first) && is_integer(second)) return promote_integers(first, second);
  const std::size_t bytes = std::max(real_bytes(first), real_bytes(second));
  if (is_complex(first) || is_complex(second)) return bytes == 8 ? DType::c128 : DType::c64;
  return bytes == 8 ? DType::f64 : bytes == 4 ? DType::f32 : DType::f16;
}

}  // namespace polykern::io
