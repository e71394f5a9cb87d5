#include <polykern/routine.hpp>

#include "handles.hpp"

using namespace polykern;
using namespace polykern::c;

namespace {

constexpr std::size_t kMostRank = 32;

const AnyArray& of_size(const pk_array* array, const void* memory, std::size_t bytes) {
  const AnyArray& elements = elements_of(array, "the array");
  if (bytes != elements.size_bytes())
    throw InputError("the array has " + std::to_string(elements.size_bytes()) + " bytes, not " +
                     std::to_string(bytes));
  if (bytes != 0) required(memory, "the caller's memory");
  return elements;
}

}  // namespace

pk_status pk_array_create(pk_type type, size_t rank, const size_t* extents, pk_array** array) {
  return create(array, [&] {
    if (rank > kMostRank)
      throw InputError("an array may have " + std::to_string(kMostRank) + " axes, not " +
                       std::to_string(rank));
    if (rank != 0) required(extents, "extents");
    return pk_array{{type_of(type), Shape(extents, extents + rank)}};
  });
}

pk_status pk_array_write(pk_array* array, const void* from, size_t bytes) {
  return guarded([&] {
    std::copy_n(static_cast<const std::byte*>(from), bytes,
                overwrite_bytes(of_size(array, from, bytes)).data());
  });
}

pk_status pk_array_read(const pk_array* array, void* to, size_t bytes) {
  return guarded([&] { of_size(array, to, bytes).copy_to({static_cast<std::byte*>(to), bytes}); });
}

pk_type pk_array_type(const pk_array* array) {
  return array == nullptr ? -1 : static_cast<pk_type>(array->elements.dtype());
}

size_t pk_array_rank(const pk_array* array) { return array == nullptr ? 0 : array->elements.shape().size(); }

size_t pk_array_extent(const pk_array* array, size_t axis) {
  return axis < pk_array_rank(array) ? array->elements.shape()[axis] : 0;
}

size_t pk_array_bytes(const pk_array* array) { return array == nullptr ? 0 : array->elements.size_bytes(); }

void pk_array_release(pk_array* array) { delete array; }
