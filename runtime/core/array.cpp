#include <fmt/core.h>

#include <polykern/array.hpp>
#include <polykern/error.hpp>

#include "runtime/core/device_state.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/storage.hpp"

namespace polykern {

AnyArray::AnyArray() : AnyArray(DType::f32, {0}) {}

AnyArray::AnyArray(DType type, Shape shape) : AnyArray(type, size_of(type), std::move(shape)) {}

AnyArray::AnyArray(DType type, std::size_t element_bytes, Shape shape)
    : dtype_(type),
      element_bytes_(element_bytes),
      shape_(std::move(shape)),
      size_(core::checked_bytes(shape_, element_bytes) / element_bytes),
      storage_(std::make_shared<core::Storage>(size_bytes())) {}

AnyArray::AnyArray(DType type, std::size_t element_bytes, Shape shape, std::span<std::byte> borrowed,
                   bool writable)
    : dtype_(type),
      element_bytes_(element_bytes),
      shape_(std::move(shape)),
      size_(core::checked_bytes(shape_, element_bytes) / element_bytes),
      storage_(std::make_shared<core::Storage>(borrowed, writable)) {
  require_size(borrowed.size() / element_bytes);
}

AnyArray AnyArray::uninitialized(DType type, Shape shape) {
  AnyArray array(type, std::move(shape));
  array.storage_->mark_uninitialized();
  return array;
}

HostView<const std::byte> AnyArray::read_bytes() const {
  return core::Internals::view(*this, Access::in).as<const std::byte>();
}

HostView<std::byte> AnyArray::write_bytes() const { return core::Internals::view(*this, Access::inout); }

void AnyArray::copy_to(std::span<std::byte> to) const {
  core::require_same_bytes(to.size(), size_bytes());
  storage_->read_rows({to.data(), to.size()}, first_byte_);
}

void AnyArray::prefetch(const Device& device) const {
  if (!core::state_of(device).info().capabilities().has_buffers) {
    read_bytes();
    return;
  }
  storage_->bind(core::state_of(device), Access::in);
  storage_->unbind(core::state_of(device), Access::in, nullptr);
}

AnyArray AnyArray::clone() const {
  AnyArray copy(dtype_, element_bytes_, shape_);
  copy_to({copy.write_bytes().data(), size_bytes()});
  return copy;
}

AnyArray AnyArray::reshaped(Shape shape) const {
  AnyArray other = *this;
  other.size_ = core::checked_bytes(shape, element_bytes_) / element_bytes_;
  other.shape_ = std::move(shape);
  other.require_size(size_);
  return other;
}

AnyArray AnyArray::slice(std::size_t first_byte, DType type, Shape shape) const {
  const std::size_t bytes = core::checked_bytes(shape, size_of(type));
  if (first_byte > size_bytes() || bytes > size_bytes() - first_byte) {
    throw InputError(fmt::format("a slice of {} bytes from byte {} does not fit in an array of {}", bytes,
                                 first_byte, size_bytes()));
  }
  AnyArray part = *this;
  part.dtype_ = type;
  part.element_bytes_ = size_of(type);
  part.shape_ = std::move(shape);
  part.size_ = bytes / part.element_bytes_;
  part.first_byte_ += first_byte;
  return part;
}

void AnyArray::require_type(DType type, std::size_t element_bytes) const {
  if (type == core::stored_as(dtype_) && element_bytes == element_bytes_) return;
  throw TypeError(
      fmt::format("an array of {} cannot be used as {}: convert it first", name_of(dtype_), name_of(type)));
}

void AnyArray::require_size(std::size_t count) const {
  if (count == size_) return;
  throw InputError(fmt::format("shape {} holds {} elements, not {}", core::describe(shape_), size_, count));
}

namespace core {

bool Internals::is_whole(const AnyArray& array) { return array.size_bytes() == array.storage_->bytes(); }

AnyArray Internals::whole(const AnyArray& array) {
  return {array, array.storage_->bytes() / array.element_bytes_};
}

AnyArray Internals::vector_in(std::shared_ptr<Storage> storage, DType type) {
  AnyArray array(type, {storage->bytes() / size_of(type)});
  array.storage_ = std::move(storage);
  return array;
}

Access Internals::storage_access(const AnyArray& array, Access access) {
  return access == Access::out && !is_whole(array) ? Access::inout : access;
}

HostView<std::byte> Internals::view(const AnyArray& array, Access access) {
  return array.storage_->view(storage_access(array, access)).subview(array.first_byte_, array.size_bytes());
}

bool Internals::overlap(const AnyArray& first, const AnyArray& second) {
  if (first.size_ == 0 || second.size_ == 0) return false;
  const std::uintptr_t first_start = first.storage_->outside_address() + first.first_byte_;
  const std::uintptr_t second_start = second.storage_->outside_address() + second.first_byte_;
  const bool both_are_outside =
      first.storage_->outside_address() != 0 && second.storage_->outside_address() != 0;
  return (first.storage_ == second.storage_ || both_are_outside) &&
         first_start < second_start + second.size_bytes() && second_start < first_start + first.size_bytes();
}

}  // namespace core

}  // namespace polykern
