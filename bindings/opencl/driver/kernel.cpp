// Kernel objects and their arguments. kernel_info.cpp answers the queries, and launch.cpp runs them.
#include "kernel.hpp"

#include <cstring>
#include <polykern/error.hpp>

#include "sampler.hpp"

namespace polykern::icd {
namespace {

bool have_same_form(const Parameter& one, const Parameter& other) {
  return one.kind == other.kind && one.bytes == other.bytes;
}

template <class Handle>
Handle handle_in(std::size_t size, const void* value) {
  require(size == sizeof(Handle), CL_INVALID_ARG_SIZE);
  Handle handle = nullptr;
  if (value != nullptr) std::memcpy(&handle, value, sizeof(Handle));
  return handle;
}

Kernel::Setting buffer_setting(const Kernel& kernel, cl_mem handle) {
  if (handle == nullptr) return {in(AnyArray(DType::opaque, {0}))};  // an empty array is passed as null
  const auto buffer = Memory::find(handle);
  require(!buffer->image && buffer->context == kernel.program->context, CL_INVALID_MEM_OBJECT);
  return {std::weak_ptr(buffer)};
}

Kernel::Setting image_setting(const Kernel& kernel, const Parameter& parameter, cl_mem handle) {
  const auto memory = Memory::find(handle);
  require(memory->image && memory->context == kernel.program->context, CL_INVALID_MEM_OBJECT);
  const ImageFormat& given = memory->image->format;
  const ImageFormat& wanted = parameter.image;
  constexpr auto kDepth = ImageFormat::Order::depth;
  require(given.axes == wanted.axes && given.kind == wanted.kind &&
              (given.order == kDepth) == (wanted.order == kDepth),
          CL_INVALID_MEM_OBJECT);
  const cl_mem_flags forbidden = (parameter.access != Access::out ? CL_MEM_WRITE_ONLY : 0) |
                                 (parameter.access != Access::in ? CL_MEM_READ_ONLY : 0);
  require((memory->flags & forbidden) == 0, CL_INVALID_ARG_VALUE);
  return {std::weak_ptr(memory)};
}

Kernel::Setting setting_for(const Kernel& kernel, const Parameter& parameter, std::size_t size,
                            const void* value) {
  switch (parameter.kind) {
    case Parameter::Kind::global_buffer:
    case Parameter::Kind::constant_buffer:
      return buffer_setting(kernel, handle_in<cl_mem>(size, value));
    case Parameter::Kind::local:
      require(value == nullptr, CL_INVALID_ARG_VALUE);
      require(size != 0, CL_INVALID_ARG_SIZE);
      return {local(size), size};
    case Parameter::Kind::value:
      require(value != nullptr, CL_INVALID_ARG_VALUE);
      require(size != 0 && (size == parameter.bytes || parameter.bytes == 0), CL_INVALID_ARG_SIZE);
      return {Argument({static_cast<const std::byte*>(value), size}, DType::opaque)};
    case Parameter::Kind::image:
      require(value != nullptr, CL_INVALID_ARG_VALUE);
      return image_setting(kernel, parameter, handle_in<cl_mem>(size, value));
    case Parameter::Kind::sampler:
      require(value != nullptr, CL_INVALID_ARG_VALUE);
      return {Argument(Sampler::find(handle_in<cl_sampler>(size, value))->modes)};
    case Parameter::Kind::unsupported:
      break;
  }
  throw Failure{CL_INVALID_ARG_VALUE};
}

}  // namespace

Kernel::Kernel(std::shared_ptr<Program> owner, std::string its_name)
    : program(std::move(owner)), name(std::move(its_name)), built_(find_on_each_device(*program, name)) {
  for (const Built& built : built_) {
    require(std::ranges::equal(built.entry->declaration.parameters, declaration().parameters, have_same_form),
            CL_INVALID_KERNEL_DEFINITION);
    may_print |= built.executable->may_print;
  }
  settings.resize(declaration().parameters.size());
  ++program->kernel_count;
}

std::vector<Kernel::Built> Kernel::find_on_each_device(const Program& program, const std::string& name) {
  require(std::ranges::count(program.any_executable()->kernel_names, name) != 0, CL_INVALID_KERNEL_NAME);
  std::vector<Built> found;
  for (std::size_t index = 0; index < program.devices.size(); ++index) {
    const std::shared_ptr<Executable> executable = program.build_on(index)->executable;
    try {
      if (executable) found.push_back({program.devices[index], executable, &executable->entry(name)});
    } catch (const Error& error) {
      program.context->report({CL_INVALID_KERNEL_DEFINITION, error.what()});
      throw Failure{CL_INVALID_KERNEL_DEFINITION};
    }
  }
  require(!found.empty(), CL_INVALID_PROGRAM_EXECUTABLE);  // another thread has begun a new build
  return found;
}

const pk::Kernel* Kernel::on(const Device& device) const {
  const auto found = std::ranges::find(built_, &device, &Built::device);
  return found != built_.end() ? &found->entry->kernel : nullptr;
}

const Device& Kernel::device_for_query(cl_device_id handle) const {
  require(handle != nullptr || built_.size() == 1, CL_INVALID_DEVICE);
  const Device& device = handle != nullptr ? *Device::find(handle) : *built_.front().device;
  require(on(device) != nullptr, CL_INVALID_DEVICE);
  return device;
}

const Parameter& Kernel::parameter(cl_uint index) const {
  require(index < declaration().parameters.size(), CL_INVALID_ARG_INDEX);
  return declaration().parameters[index];
}

std::size_t Kernel::local_bytes_on(const Device& device) const {
  std::size_t bytes = on(device)->info().local_memory_bytes;
  for (const Setting& setting : settings) bytes += std::min(setting.local_bytes, SIZE_MAX - bytes);
  return bytes;
}

cl_kernel api::clCreateKernel(cl_program handle, const char* name) {
  const auto program = Program::find(handle);
  require(name != nullptr, CL_INVALID_VALUE);
  return std::make_shared<Kernel>(program, name)->publish();
}

void api::clCreateKernelsInProgram(cl_program handle, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  const auto program = Program::find(handle);
  const std::vector<std::string> names = program->any_executable()->kernel_names;
  if (kernels != nullptr) {
    require(room >= names.size(), CL_INVALID_VALUE);
    std::vector<std::shared_ptr<Kernel>> made;  // all or none
    for (const std::string& name : names) made.push_back(std::make_shared<Kernel>(program, name));
    std::ranges::transform(made, kernels, &Kernel::publish);
  }
  if (count != nullptr) *count = static_cast<cl_uint>(names.size());
}

cl_kernel api::clCloneKernel(cl_kernel handle) {
  const auto original = Kernel::find(handle);
  const auto clone = std::make_shared<Kernel>(original->program, original->name);
  const std::scoped_lock lock(original->mutex);
  clone->settings = original->settings;
  return clone->publish();
}

void api::clRetainKernel(cl_kernel kernel) { Kernel::retain(kernel); }
void api::clReleaseKernel(cl_kernel kernel) { Kernel::release(kernel); }

void api::clSetKernelArg(cl_kernel handle, cl_uint index, std::size_t size, const void* value) {
  Kernel& kernel = Kernel::borrow(handle);
  Kernel::Setting setting = setting_for(kernel, kernel.parameter(index), size, value);
  const std::scoped_lock lock(kernel.mutex);
  kernel.settings[index] = std::move(setting);
}

}  // namespace polykern::icd
