#include <polykern/runtime.hpp>

#include "errors.hpp"

namespace polykern::python {
namespace {

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    set_python_error(error);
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
