#pragma once

#include <nanobind/stl/complex.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <polykern/expression.hpp>

#include "package.hpp"

namespace polykern::python {

/// Nothing unless it is a bool, int, float or complex. An int past 64 bits becomes a real.
std::optional<Number> number_of(nb::handle object);

}  // namespace polykern::python

/// A DType is one of the numpy dtypes in `package.dtypes`, by identity.
template <>
struct nanobind::detail::type_caster<polykern::DType> {
  NB_TYPE_CASTER(polykern::DType, const_name("numpy.dtype"))

  bool from_python(handle object, uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    for (int index = 0; const handle type : borrow<nanobind::tuple>(polykern::python::package.dtypes)) {
      value = static_cast<polykern::DType>(index++);
      if (type.is(object)) return true;
    }
    return false;
  }
  static handle from_cpp(polykern::DType type, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return handle(PyTuple_GET_ITEM(polykern::python::package.dtypes.ptr(), static_cast<int>(type))).inc_ref();
  }
};
