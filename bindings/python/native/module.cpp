#include <polykern/error.hpp>
#include <polykern/runtime.hpp>

#include "package.hpp"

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

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    PyErr_SetObject(package.errors.attr(class_name_of(error)).ptr(), text_of(error.what()).ptr());
  }
}

void bind_module(nb::module_& core) {
  // Arrays that are alive at exit, and the classes in `package`, are no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  core.attr("version") = text_of(version());
  core.def("install", [](nb::type_object array_type, nb::callable as_operand, nb::callable default_device,
                         nb::tuple dtypes, nb::module_ errors) {
    package = {array_type.release(), as_operand.release(), default_device.release(), dtypes.release(),
               errors.release()};
  });
  for (const auto bind : {bind_threads, bind_devices, bind_arrays, bind_writes, bind_exchange, bind_kernels,
                          bind_workloads, bind_services})
    bind(core);
}

}  // namespace
}  // namespace polykern::python

NB_MODULE(_core, core) { polykern::python::bind_module(core); }
