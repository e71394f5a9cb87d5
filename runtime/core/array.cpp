#include <fmt/core.h>

#include <polykern/array.hpp>
#include <polykern/error.hpp>

#include "runtime/core/device_state.hpp"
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

HostView<const std::byte> AnyArray::read_bytes() const {
  return storage_->view(Access::in).as<const std::byte>();
}

HostView<std::byte> AnyArray::write_bytes() const { return storage_->view(Access::inout); }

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
  storage_->read_rows({copy.write_bytes().data(), size_bytes()});
  return copy;
}

AnyArray AnyArray::reshaped(Shape shape) const {
  AnyArray other = *this;
  other.size_ = core::checked_bytes(shape, element_bytes_) / element_bytes_;
  other.shape_ = std::move(shape);
  other.require_size(size_);
  return other;
}

void AnyArray::require_type(DType type, std::size_t element_bytes) const {
  if (type == dtype_ && element_bytes == element_bytes_) return;
  throw InputError(
      fmt::format("an array of {} cannot be used as {}: convert it first", name_of(dtype_), name_of(type)));
}

void AnyArray::require_size(std::size_t count) const {
  if (count == size_) return;
  throw InputError(fmt::format("shape {} holds {} elements, not {}", core::describe(shape_), size_, count));
}

}  // namespace polykern
