// Programs, and launches on a device or a team.
#include <polykern/shared_kernel.hpp>

#include "arguments.hpp"
#include "errors.hpp"

namespace polykern::python {
namespace {

using Paths = std::vector<std::filesystem::path>;

struct KernelObject {
  DeviceObject device;
  Kernel kernel;
  std::optional<KernelDeclaration> declaration;

  const std::vector<Parameter>* parameters() const {
    return declaration ? &declaration->parameters : nullptr;
  }
};

struct EventObject {
  Device device;
  Event event;
  bool is_timed = false;
};

void make_kernel(KernelObject* made, nb::handle device, const Program& program, std::string_view name) {
  new (made) KernelObject{DeviceObject(device), without_gil([&] { return program.kernel(name); })};
  try {
    made->declaration = made->kernel.declaration();
  } catch (const UnsupportedError&) {
    // Only the driver could read its source, so its arguments must bring their own types.
  }
}

nb::object describe_parameters(const KernelObject& kernel) {
  constexpr std::array kKinds{"buffer", "buffer", "local", "value", "image", "sampler", "unsupported"};
  if (!kernel.declaration) return nb::none();
  nb::list all;
  for (const Parameter& parameter : kernel.declaration->parameters) {
    all.append(nb::make_tuple(parameter.name, parameter.type,
                              kKinds.at(static_cast<std::size_t>(parameter.kind)), parameter.element,
                              parameter.lanes, parameter.bytes, parameter.access != Access::in));
  }
  return all;
}

std::size_t extent_of(nb::handle given, const char* name) {
  const Py_ssize_t extent = PyNumber_AsSsize_t(given.ptr(), PyExc_OverflowError);
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  if (extent < 0) throw InputError(std::string(name) + " cannot be negative");
  return extent;
}

Extents extents_of(nb::handle given, const char* name) {
  if (given.is_none()) return {};
  if (!PyTuple_Check(given.ptr()) && !PyList_Check(given.ptr())) return extent_of(given, name);
  const nb::tuple items(given);
  const auto along = [&](std::size_t axis) { return extent_of(items[axis], name); };
  if (items.size() < 1 || items.size() > 3)
    throw InputError(std::string(name) + " has from one to three axes");
  return items.size() == 1   ? Extents(along(0))
         : items.size() == 2 ? Extents(along(0), along(1))
                             : Extents(along(0), along(1), along(2));
}

Range range_of(const nb::dict& keywords) {
  Range range;
  for (const auto [key, value] : keywords) {
    const auto name = nb::cast<std::string_view>(key);
    if (name == "global_size") {
      range.global = extents_of(value, "global_size");
    } else if (name == "local_size") {
      range.local = extents_of(value, "local_size");
    } else if (name == "offset") {
      range.offset = extents_of(value, "offset");
    } else if (name == "shared_bytes") {
      range.shared_bytes = extent_of(value, "shared_bytes");
    } else if (name == "timed") {
      range.timed = static_cast<bool>(nb::bool_(value));
    } else if (name != "divided") {  // which only a team needs
      throw TypeError("a launch takes global_size, local_size, offset, shared_bytes and timed, not " +
                      std::string(name));
    }
  }
  if (range.global.rank() == 0) throw TypeError("a launch needs the keyword global_size");
  return range;
}

// A slot, since a launch costs little more than its call.
PyObject* launch(PyObject* self, PyObject* given, PyObject* keywords) {
  return in_slot([&] {
    const auto& kernel = nb::cast<const KernelObject&>(nb::handle(self));
    const Range range = range_of(keywords == nullptr ? nb::dict() : nb::borrow<nb::dict>(keywords));
    Operands operands(kernel.device);
    LaunchArguments arguments(operands, kernel.kernel.info().name, kernel.parameters(),
                              nb::borrow<nb::tuple>(given), self);
    Event event;
    operands.run([&](const Device& on) {
      event = kernel.kernel.launch(range, arguments.bind({&on, 1}));
      arguments.write_back(on);
    });
    return nb::cast(EventObject{*kernel.device, std::move(event), range.timed});
  });
}

// `model` is the same kernel on the first member, whose signature converts the arguments.
EventObject launch_shared(const SharedKernel& kernel, const std::stop_source& stop, nb::handle model,
                          const std::vector<Device>& members, const nb::tuple& given,
                          const nb::dict& keywords, const std::vector<std::size_t>& divided) {
  const auto& first = nb::cast<const KernelObject&>(model);
  const Range range = range_of(keywords);
  if (range.timed) throw InputError("a team's launch has no one device to time it");
  Operands operands(first.device, Operands::Arrays::may_be_anywhere);
  LaunchArguments arguments(operands, first.kernel.info().name, first.parameters(), given, model);
  operands.run([&](const Device& device) {
    kernel.launch(range, arguments.bind(members), divided, {.stop = stop.get_token()});
    arguments.write_back(device);
  });
  return {*first.device, {}};
}

void bind_arguments(nb::module_& core) {
  const nb::class_<Argument> opaque_argument(core, "Argument");
  core.def("local", local);
  core.def("value", [](const nb::bytes& bytes, std::optional<DType> type) {
    return Argument({static_cast<const std::byte*>(bytes.data()), bytes.size()},
                    type.value_or(DType::opaque));
  });
  core.def("sampler", [](std::uint8_t addressing, bool linear, bool normalized_coordinates) {
    return Argument(Sampler{Sampler::Addressing{addressing}, linear, normalized_coordinates});
  });
  const nb::class_<ImageArgument> opaque_image(core, "Image");
  core.def("image",
           [](nb::object array, std::optional<bool> normalized, std::uint16_t order, std::uint8_t packing) {
             return ImageArgument{std::move(array), normalized, ImageFormat::Order{order},
                                  ImageFormat::Packing{packing}};
           });
}

}  // namespace

void bind_kernels(nb::module_& core) {
  using Unlocked = nb::call_guard<WithoutGil>;
  bind_arguments(core);
  nb::class_<BuildOptions>(core, "BuildOptions")
      .def("__init__", [](BuildOptions* options, std::vector<std::pair<std::string, std::string>> defines,
                          Paths include_folders, std::string opencl_options, std::string cuda_options,
                          bool is_cuda, std::vector<std::string> instantiations) {
        new (options) BuildOptions{std::move(defines),
                                   std::move(include_folders),
                                   std::move(opencl_options),
                                   std::move(cuda_options),
                                   is_cuda ? Language::cuda : Language::opencl,
                                   std::move(instantiations)};
      });
  core.def("are_cuda", [](const Paths& files) { return language_of(files) == Language::cuda; });
  nb::class_<Program>(core, "Program").def("kernel_names", &Program::kernel_names, Unlocked());
  core.def(
      "build",
      [](const Device& device, std::string_view source, const BuildOptions& options) {
        return device.build(source, options);
      },
      Unlocked());
  core.def(
      "build_files",
      [](const Device& device, const Paths& files, const BuildOptions& options) {
        return device.build_files(files, options);
      },
      Unlocked());

  static const PyType_Slot call_slots[] = {{Py_tp_call, reinterpret_cast<void*>(launch)}, {0, nullptr}};
  nb::class_<KernelObject>(core, "Kernel", nb::type_slots(call_slots))
      .def("__init__", make_kernel)
      .def_prop_ro(
          "max_group_size", [](const KernelObject& kernel) { return kernel.kernel.info().max_group_size; },
          "The most work-items that a work-group of it may have.");
  core.def("parameters_of", describe_parameters);
  nb::class_<SharedKernel>(core, "SharedKernel").def("launch", launch_shared);
  core.def(
      "shared_kernel",
      [](std::vector<Device> members, const Paths& files, std::string_view name,
         const BuildOptions& options) {
        return SharedKernel(Team(std::move(members)), files, name, options);
      },
      Unlocked());

  nb::class_<EventObject>(core, "Event", "The end of a launch.")
      .def(
          "wait", [](const EventObject& end) { wait_for(end.device, end.event); }, "Waits for the launch.")
      .def(
          "done", [](const EventObject& end) { return end.event.done(); }, Unlocked(),
          "Whether `wait` would return at once.")
      .def(
          "seconds",
          [](const EventObject& end) {
            if (!end.is_timed) throw InputError("this launch was not timed: give it timed=True");
            wait_for(end.device, end.event);
            return without_gil([&] { return end.event.seconds(); });
          },
          "Waits, and returns the time that a launch with `timed=True` took on the device.");
}

}  // namespace polykern::python
