#pragma once

#include <polykern/error.hpp>

#include "package.hpp"

namespace polykern::python {

/// Sets the Python exception of the same name, with the same message.
void set_python_error(const Error& error);

/// For a type's slot, which Python calls with no dispatcher between: the object, or null with an exception
/// set.
template <class Work>
PyObject* in_slot(const Work& work) noexcept {
  try {
    return nb::object(work()).release().ptr();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const Error& error) {
    set_python_error(error);
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

}  // namespace polykern::python
