// Programs, and launches on a device or a team.
#include <polykern/shared_kernel.hpp>

#include "arguments.hpp"

namespace polykern::python {
namespace {

using Paths = std::vector<std::filesystem::path>;

struct KernelObject {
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

KernelObject kernel_in(const Program& program, std::string_view name) {
  KernelObject found{program.kernel(name)};
  try {
    found.declaration = found.kernel.declaration();
  } catch (const UnsupportedError&) {
    // Only the driver could read its source, so its arguments must bring their own types.
  }
  return found;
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

// From the global size, the local size and the offset.
Range range_of(const nb::tuple& sizes) {
  return {.global = extents_of(sizes[0], "global_size"),
          .local = extents_of(sizes[1], "local_size"),
          .offset = extents_of(sizes[2], "offset")};
}

EventObject launch(const KernelObject& kernel, nb::handle device, const nb::tuple& given, nb::handle convert,
                   const nb::tuple& sizes, nb::handle shared_bytes, bool timed) {
  Range range = range_of(sizes);
  range.shared_bytes = extent_of(shared_bytes, "shared_bytes");
  range.timed = timed;
  Operands operands(device);
  LaunchArguments arguments(operands, kernel.kernel.info().name, kernel.parameters(), given, convert);
  Event event;
  operands.run([&](const Device& on) {
    event = kernel.kernel.launch(range, arguments.bind({&on, 1}));
    arguments.write_back(on);
  });
  return {*operands.device(), std::move(event), timed};
}

// `model` is the same kernel on the first member, whose signature converts the arguments.
EventObject launch_shared(const SharedKernel& kernel, const std::stop_source& stop, const KernelObject& model,
                          nb::handle members, const nb::tuple& given, nb::handle convert,
                          const nb::tuple& sizes, const std::vector<std::size_t>& divided) {
  const Range range = range_of(sizes);
  const auto devices = nb::cast<std::vector<Device>>(members);
  Operands operands(members[0], Operands::Arrays::may_be_anywhere);
  LaunchArguments arguments(operands, model.kernel.info().name, model.parameters(), given, convert);
  operands.run([&](const Device& first) {
    kernel.launch(range, arguments.bind(devices), divided, {.stop = stop.get_token()});
    arguments.write_back(first);
  });
  return {devices.front(), {}};
}

void bind_arguments(nb::module_& core) {
  nb::class_<Argument>(core, "Argument");
  core.def("local", local);
  core.def("value", [](const nb::bytes& bytes, std::optional<DType> type) {
    return Argument({static_cast<const std::byte*>(bytes.data()), bytes.size()},
                    type.value_or(DType::opaque));
  });
  core.def("sampler", [](std::uint8_t addressing, bool linear, bool normalized_coordinates) {
    return Argument(Sampler{Sampler::Addressing{addressing}, linear, normalized_coordinates});
  });
  nb::class_<ImageArgument>(core, "Image");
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
  nb::class_<Program>(core, "Program")
      .def("kernel", kernel_in, Unlocked())
      .def("kernel_names", &Program::kernel_names, Unlocked());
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

  nb::class_<KernelObject>(core, "Kernel")
      .def("parameters", describe_parameters)
      .def("max_group_size", [](const KernelObject& kernel) { return kernel.kernel.info().max_group_size; })
      .def("launch", launch);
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
