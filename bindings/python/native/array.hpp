#pragma once

#include "casters.hpp"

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

/// A result that `fuse` has put off. Its array takes no memory until it is computed.
struct Deferred {
  Device device;
  Expression target;
  std::optional<Expression> formula;  ///< Empty once the target holds it.

  void compute();
};

/// What a Python array holds: a view of an AnyArray, and the device that works on it.
class ArrayState {
 public:
  /// An operand over numpy's memory has no device, and goes wherever the others are.
  ArrayState(const Expression& stored, std::optional<DeviceObject> device)
      : stored_(stored), device_(std::move(device)) {}
  ArrayState(ArrayState&&) = default;
  ~ArrayState();

  /// Null if the object is not a Python Array.
  static ArrayState* of(nb::handle object);
  /// Within `fuse`, an array that is computed only if it is needed in memory or outlives the function.
  static ArrayState deferring(const Expression& formula, const DeviceObject& device);
  nb::object to_python() &&;

  const std::optional<DeviceObject>& device() const { return device_; }
  DType dtype() const { return stored_->dtype(); }
  const Shape& shape() const { return stored_->shape(); }
  /// How to compute its elements, if they are deferred, or else where they are.
  const Expression& elements() const;
  /// Where its elements are, once it has computed them.
  const Expression& stored() const;

  /// The same view of where the elements are and of how to compute them. Nothing if strides cannot give it.
  std::optional<ArrayState> viewed(const std::function<Expression(const Expression&)>& view) const;
  /// Gives a deferred array other elements, unless a view could tell that from writing them.
  bool try_redefine(const Expression& formula);

 private:
  bool is_deferred() const { return deferred_ && deferred_->formula; }

  std::optional<Expression> stored_;  // empty only during destruction
  std::optional<DeviceObject> device_;
  std::shared_ptr<Deferred> deferred_;
  std::optional<Expression> view_of_formula_;
};

/// Whether this thread is within `fuse`.
bool is_fusing();
/// Calls a Python function with elementwise results deferred, and then computes those that are still alive.
nb::object call_fused(const nb::callable& function, const nb::tuple& arguments, const nb::dict& keywords);
/// Computes this thread's deferred results that read an array, since it is about to change.
void compute_readers_of(const Expression& target);

}  // namespace polykern::python
