#pragma once

#include "casters.hpp"
#include "fusion.hpp"

namespace polykern::python {

/// A Python Device, and what it holds.
class DeviceObject {
 public:
  explicit DeviceObject(nb::handle object)
      : object_(nb::borrow(object)), device_(&nb::cast<const Device&>(object)) {}

  nb::handle object() const { return object_; }
  const Device& operator*() const { return *device_; }
  const Device* operator->() const { return device_; }

 private:
  nb::object object_;
  const Device* device_;
};

/// Whose memory an array is in.
enum class Owner : std::uint8_t { polykern, host_library, cuda_library };

/// What a Python array holds: a view of an AnyArray, and the device that works on it.
class ArrayState {
 public:
  /// An operand over numpy's memory has no device, and goes wherever the others are.
  ArrayState(const Expression& stored, std::optional<DeviceObject> device, Owner owner = Owner::polykern)
      : stored_(stored), device_(std::move(device)), owner_(owner) {}
  ArrayState(AnyArray whole, const Expression& stored, const DeviceObject& device)
      : stored_(stored), whole_(std::move(whole)), device_(device) {}
  ArrayState(std::shared_ptr<Deferred> deferred, const DeviceObject& device)
      : stored_(deferred->target()), device_(device), deferred_(std::move(deferred)) {}
  ArrayState(ArrayState&&) = default;
  ~ArrayState();

  /// Null if the object is not a Python Array.
  static ArrayState* of(nb::handle object);
  nb::object to_python() &&;

  const std::optional<DeviceObject>& device() const { return device_; }
  DType dtype() const { return stored_->dtype(); }
  const Shape& shape() const { return stored_->shape(); }
  std::size_t size() const { return stored_->size(); }
  /// How to compute its elements, if they are deferred, or else where they are. It joins `chain`.
  const Expression& elements(Chain& chain) const;
  /// Where its elements are, once it has computed them.
  const Expression& stored() const;
  /// The array that it is, if it was made as one. A launch then has no layout to work out.
  const AnyArray* whole() const { return whole_ ? &*whole_ : nullptr; }
  /// Whether it leaves out some of another library's host memory that lies among its elements. A device would
  /// copy that back too, over whatever has been written there meanwhile.
  bool has_foreign_gaps() const;

  /// The same view of where the elements are and of how to compute them. Nothing if strides cannot give it.
  std::optional<ArrayState> viewed(const std::function<Expression(const Expression&)>& view) const;
  /// Gives a deferred array other elements, unless a view could tell that from writing them.
  bool try_redefine(const Expression& formula, const Chain& operands);

 private:
  bool is_deferred() const { return deferred_ && deferred_->formula() != nullptr; }
  const Expression& formula() const { return view_of_formula_ ? *view_of_formula_ : *deferred_->formula(); }

  std::optional<Expression> stored_;  // empty only during destruction
  std::optional<AnyArray> whole_;
  std::optional<DeviceObject> device_;
  Owner owner_ = Owner::polykern;
  std::shared_ptr<Deferred> deferred_;
  std::optional<Expression> view_of_formula_;
};

}  // namespace polykern::python
