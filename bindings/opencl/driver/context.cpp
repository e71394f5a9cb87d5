#include "context.hpp"

#include "answer.hpp"

namespace polykern::icd {

Context::Context(const cl_context_properties* list, std::vector<Device*> members, Listener listener,
                 void* user_data)
    : properties(list, {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC}, CL_INVALID_PROPERTY),
      devices(std::move(members)),
      listener_(listener),
      user_data_(user_data) {
  const auto platform = reinterpret_cast<cl_context_properties>(platform_handle());
  require(properties.find(CL_CONTEXT_PLATFORM).value_or(platform) == platform, CL_INVALID_PLATFORM);
  const cl_context_properties user_sync = properties.find(CL_CONTEXT_INTEROP_USER_SYNC).value_or(CL_FALSE);
  require(user_sync == CL_FALSE || user_sync == CL_TRUE, CL_INVALID_PROPERTY);
  require(listener != nullptr || user_data == nullptr, CL_INVALID_VALUE);
}

Device& Context::member(cl_device_id device) const {
  const auto found = std::ranges::find(devices, device, &Device::handle);
  require(found != devices.end(), CL_INVALID_DEVICE);
  return **found;
}

bool Context::is_on_host() const {
  return std::ranges::none_of(devices,
                              [](const Device* device) { return device->info.capabilities().has_buffers; });
}

std::size_t Context::largest_buffer() const {
  return std::ranges::max(devices, {}, &Device::largest_buffer)->largest_buffer();
}

void Context::require_not_forked() const {
  if (!Worker::were_lost_in_fork()) return;
  report({CL_OUT_OF_RESOURCES,
          "OpenCL cannot be used after a fork: exec a new process, or fork before the first command"});
  throw Failure{CL_OUT_OF_RESOURCES};
}

void Context::report(const Failure& failure) const {
  complain(failure.reason);
  if (listener_ != nullptr) listener_(failure.reason.c_str(), nullptr, 0, user_data_);
}

cl_context api::clCreateContext(const cl_context_properties* properties, cl_uint count,
                                const cl_device_id* handles, Context::Listener listener, void* user_data) {
  require(count != 0, CL_INVALID_VALUE);
  std::vector<Device*> devices;
  for (const cl_device_id handle : list_of(count, handles)) {
    if (Device* device = Device::find(handle).get(); std::ranges::count(devices, device) == 0)
      devices.push_back(device);
  }
  return std::make_shared<Context>(properties, std::move(devices), listener, user_data)->publish();
}

cl_context api::clCreateContextFromType(const cl_context_properties* properties, cl_device_type type,
                                        Context::Listener listener, void* user_data) {
  return std::make_shared<Context>(properties, devices_of_type(type), listener, user_data)->publish();
}

void api::clRetainContext(cl_context context) { Context::retain(context); }
void api::clReleaseContext(cl_context context) { Context::release(context); }

void api::clSetContextDestructorCallback(cl_context handle, void(CL_CALLBACK* callback)(cl_context, void*),
                                         void* user_data) {
  const auto context = Context::find(handle);
  require(callback != nullptr, CL_INVALID_VALUE);
  context->on_destruction.add([=] { callback(handle, user_data); });
}

void api::clGetContextInfo(cl_context handle, cl_context_info name, std::size_t room, void* value,
                           std::size_t* size) {
  const auto context = Context::find(handle);
  const Answer answer{room, value, size};
  switch (name) {
      // clang-format off
    case CL_CONTEXT_REFERENCE_COUNT: return answer.as<cl_uint>(context->reference_count());
    case CL_CONTEXT_NUM_DEVICES:     return answer.as<cl_uint>(context->devices.size());
    case CL_CONTEXT_DEVICES:         return answer.list(handles_of(context->devices));
    case CL_CONTEXT_PROPERTIES:      return answer.list(context->properties.words());
    default:                         throw Failure{CL_INVALID_VALUE};
      // clang-format on
  }
}

}  // namespace polykern::icd
