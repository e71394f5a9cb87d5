#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

/// A parameter that takes any object takes None too, so that the error for it is ours.
template <>
struct nanobind::detail::has_arg_defaults<nanobind::handle> : std::true_type {};

// polykern._core is the private half of the Python package. The typed and documented half is in ../polykern.
namespace polykern::python {

namespace nb = nanobind;

/// What the Python half lends to this one when it is imported. The references are never dropped.
struct Package {
  nb::handle array_type;
  /// Anything array-like as an Array that copies nothing if it can, or None.
  nb::handle as_operand;
  nb::handle default_device;
  nb::handle dtypes;  ///< A tuple, in the order of DType.
  nb::handle errors;  ///< The module of exception classes.
};
inline Package package;

/// Logs and drivers' names need not be valid UTF-8.
inline nb::str text_of(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

void bind_arrays(nb::module_& core);
void bind_devices(nb::module_& core);
void bind_exchange(nb::module_& core);
void bind_kernels(nb::module_& core);
void bind_services(nb::module_& core);
void bind_threads(nb::module_& core);
void bind_workloads(nb::module_& core);
void bind_writes(nb::module_& core);

}  // namespace polykern::python
