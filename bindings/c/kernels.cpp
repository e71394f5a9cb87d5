#include "handles.hpp"

using namespace polykern;
using namespace polykern::c;

struct pk_program {
  Program program;
};

struct pk_kernel {
  Kernel kernel;
  std::vector<KernelDeclaration::Parameter> parameters;
  std::vector<std::optional<Argument>> arguments;
};

namespace {

using Parameter = KernelDeclaration::Parameter;

constexpr std::size_t kMostValueBytes = 4096;  // what CUDA allows all of a kernel's arguments

template <class Make>
pk_status set_argument(pk_kernel* kernel, std::size_t index, const Make& make) {
  return guarded([&] {
    if (const std::size_t count = required(kernel, "the kernel")->parameters.size(); index >= count) {
      throw InputError(kernel->kernel.info().name + " has " + std::to_string(count) +
                       " parameters, so none has the index " + std::to_string(index));
    }
    kernel->arguments[index] = make(kernel->parameters[index]);
  });
}

Extents extents_of(std::size_t rank, const std::size_t* sizes) {
  if (rank < 1 || rank > 3) throw InputError("a launch has 1 to 3 axes, not " + std::to_string(rank));
  if (sizes == nullptr) return {};
  return rank == 1   ? Extents(sizes[0])
         : rank == 2 ? Extents(sizes[0], sizes[1])
                     : Extents(sizes[0], sizes[1], sizes[2]);
}

}  // namespace

pk_status pk_program_build(const pk_device* device, const char* source, const char* options,
                           pk_program** program) {
  return create(program, [&] {
    const std::vector<Device>& members = team_of(device).members();
    if (members.size() != 1)
      throw InputError("a program is built for one device, not for the team " + device->id);
    return pk_program{members[0].build(required(source, "the source"),
                                       {.opencl_options = options == nullptr ? "" : options})};
  });
}

void pk_program_release(pk_program* program) { delete program; }

pk_status pk_kernel_create(const pk_program* program, const char* name, pk_kernel** kernel) {
  return create(kernel, [&] {
    const Kernel found = required(program, "the program")->program.kernel(required(name, "the name"));
    const std::vector<Parameter> parameters = found.declaration().parameters;
    return pk_kernel{found, parameters, std::vector<std::optional<Argument>>(parameters.size())};
  });
}

pk_status pk_kernel_set_array(pk_kernel* kernel, size_t index, pk_array* array) {
  return set_argument(kernel, index, [&](const Parameter& parameter) {
    // Never `out`: what a kernel does not write keeps its value.
    const Argument argument(array != nullptr ? array->elements : AnyArray(parameter.element, {0}),
                            parameter.access == Access::in ? Access::in : Access::inout);
    return parameter.kind == Parameter::Kind::image ? image(argument, parameter.image) : argument;
  });
}

pk_status pk_kernel_set_value(pk_kernel* kernel, size_t index, const void* value, size_t bytes) {
  return set_argument(kernel, index, [&](const Parameter& parameter) {
    // Before the bytes are read, since a wrong size may reach past the caller's.
    if (const std::size_t wanted = parameter.bytes; wanted != 0 ? bytes != wanted : bytes > kMostValueBytes) {
      throw InputError("the parameter " + parameter.name + " needs " +
                       (wanted != 0 ? std::to_string(wanted) : "at most " + std::to_string(kMostValueBytes)) +
                       " bytes, not " + std::to_string(bytes));
    }
    return Argument({static_cast<const std::byte*>(required(value, "the value")), bytes}, parameter.element);
  });
}

pk_status pk_kernel_set_local(pk_kernel* kernel, size_t index, size_t bytes) {
  return set_argument(kernel, index, [&](const Parameter&) { return local(bytes); });
}

pk_status pk_kernel_launch(const pk_kernel* kernel, size_t rank, const size_t* global, const size_t* local) {
  return guarded([&] {
    std::vector<Argument> arguments;
    for (const std::optional<Argument>& argument : required(kernel, "the kernel")->arguments) {
      if (!argument) {
        throw InputError("the parameter " + kernel->parameters[arguments.size()].name + " of " +
                         kernel->kernel.info().name + " has not been set");
      }
      arguments.push_back(*argument);
    }
    kernel->kernel.launch({extents_of(rank, global), extents_of(rank, local)}, arguments);
  });
}

void pk_kernel_release(pk_kernel* kernel) { delete kernel; }
