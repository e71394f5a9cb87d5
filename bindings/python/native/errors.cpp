#include "errors.hpp"

namespace polykern::python {
namespace {

const char* class_name_of(const Error& error) {
  if (dynamic_cast<const TypeError*>(&error) != nullptr) return "InputTypeError";
  if (dynamic_cast<const IndexError*>(&error) != nullptr) return "InputIndexError";
  if (dynamic_cast<const OverflowError*>(&error) != nullptr) return "InputOverflowError";
  if (dynamic_cast<const InputError*>(&error) != nullptr) return "InputError";
  if (dynamic_cast<const UnsupportedError*>(&error) != nullptr) return "UnsupportedError";
  if (dynamic_cast<const BuildError*>(&error) != nullptr) return "BuildError";
  if (dynamic_cast<const OutOfMemoryError*>(&error) != nullptr) return "OutOfMemoryError";
  if (dynamic_cast<const DeviceError*>(&error) != nullptr) return "DeviceError";
  if (dynamic_cast<const CheckError*>(&error) != nullptr) return "CheckError";
  if (dynamic_cast<const Cancelled*>(&error) != nullptr) return "Cancelled";
  return "Error";
}

}  // namespace

void set_python_error(const Error& error) {
  PyErr_SetObject(package.errors.attr(class_name_of(error)).ptr(), text_of(error.what()).ptr());
}

}  // namespace polykern::python
