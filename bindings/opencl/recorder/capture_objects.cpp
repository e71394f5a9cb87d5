// The hooks of `capture` that follow kernels' arguments, and the objects that those may be.
#include "bindings/opencl/recorder/capturer.hpp"
#include "host/services/kernel/argument_words.hpp"

namespace polykern::recording {
namespace {

void forget_memory(cl_mem memory, void*) {
  const std::scoped_lock lock(capturer->mutex);
  capturer->memory.erase(memory);
}

template <auto kFunction, class Owner, class... Arguments>
cl_mem create_memory(Owner owner, Arguments... arguments) {
  const cl_icd_dispatch& driver = capturer->layer.next(owner);
  const cl_mem memory = (driver.*kFunction)(owner, arguments...);
  if (memory == nullptr ||
      driver.clSetMemObjectDestructorCallback(memory, forget_memory, nullptr) != CL_SUCCESS)
    return memory;
  const std::scoped_lock lock(capturer->mutex);
  capturer->memory.insert(memory);
  return memory;
}

template <auto kFunction, class... Arguments>
cl_sampler create_sampler(cl_context context, Arguments... arguments) {
  using services::kAddressingWords;
  const cl_icd_dispatch& driver = capturer->layer.next(context);
  const cl_sampler sampler = (driver.*kFunction)(context, arguments...);
  if (sampler == nullptr) return nullptr;
  const auto info = [&](cl_sampler_info name) {
    return query<cl_uint>(driver.clGetSamplerInfo, sampler, name);
  };
  const cl_uint mode = info(CL_SAMPLER_ADDRESSING_MODE) - CL_ADDRESS_NONE;
  std::string modes = info(CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR ? "linear," : "nearest,";
  modes += kAddressingWords[mode < kAddressingWords.size() ? mode : 0];
  if (info(CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE) modes += ",normalized";
  const std::scoped_lock lock(capturer->mutex);
  capturer->samplers[sampler] = modes;
  return sampler;
}

void forget_kernel(cl_kernel kernel) {
  const std::scoped_lock lock(capturer->mutex);
  capturer->kernels.erase(kernel);
}

cl_kernel create_blank_kernel(cl_program program, const char* name, cl_int* error) {
  const cl_kernel kernel = capturer->layer.next(program).clCreateKernel(program, name, error);
  forget_kernel(kernel);
  return kernel;
}

cl_int create_blank_kernels(cl_program program, cl_uint capacity, cl_kernel* kernels, cl_uint* count) {
  return create_kernels(capturer->layer, program, capacity, kernels, count, forget_kernel);
}

cl_kernel clone_with_arguments(cl_kernel original, cl_int* error) {
  const cl_kernel kernel = capturer->layer.next(original).clCloneKernel(original, error);
  const std::scoped_lock lock(capturer->mutex);
  if (kernel != nullptr) capturer->kernels[kernel] = capturer->kernels[original];
  return kernel;
}

void keep_argument(cl_kernel kernel, cl_uint index, SeenArgument argument) {
  const std::scoped_lock lock(capturer->mutex);
  std::vector<SeenArgument>& arguments = capturer->kernels[kernel].arguments;
  if (arguments.size() <= index) arguments.resize(index + std::size_t{1});
  arguments[index] = std::move(argument);
}

cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  const cl_int code = capturer->layer.next(kernel).clSetKernelArg(kernel, index, size, value);
  if (code != CL_SUCCESS) return code;
  SeenArgument argument{.kind = SeenArgument::Kind::no_value, .size = size};
  if (value != nullptr) {
    argument.kind = SeenArgument::Kind::bytes;
    argument.value.assign(static_cast<const char*>(value), size);
  }
  keep_argument(kernel, index, std::move(argument));
  return code;
}

cl_int set_shared_argument(cl_kernel kernel, cl_uint index, const void* pointer) {
  const cl_int code = capturer->layer.next(kernel).clSetKernelArgSVMPointer(kernel, index, pointer);
  if (code == CL_SUCCESS) keep_argument(kernel, index, {SeenArgument::Kind::shared_memory});
  return code;
}

}  // namespace

void add_object_hooks(cl_icd_dispatch& hooks) {
  using Table = cl_icd_dispatch;
  hooks.clCreateBuffer = create_memory<&Table::clCreateBuffer>;
  hooks.clCreateBufferWithProperties = create_memory<&Table::clCreateBufferWithProperties>;
  hooks.clCreateSubBuffer = create_memory<&Table::clCreateSubBuffer>;
  hooks.clCreateImage = create_memory<&Table::clCreateImage>;
  hooks.clCreateImage2D = create_memory<&Table::clCreateImage2D>;
  hooks.clCreateImage3D = create_memory<&Table::clCreateImage3D>;
  hooks.clCreateImageWithProperties = create_memory<&Table::clCreateImageWithProperties>;
  hooks.clCreateSampler = create_sampler<&Table::clCreateSampler>;
  hooks.clCreateSamplerWithProperties = create_sampler<&Table::clCreateSamplerWithProperties>;
  hooks.clCreateKernel = create_blank_kernel;
  hooks.clCreateKernelsInProgram = create_blank_kernels;
  hooks.clCloneKernel = clone_with_arguments;
  hooks.clSetKernelArg = set_argument;
  hooks.clSetKernelArgSVMPointer = set_shared_argument;
}

}  // namespace polykern::recording
