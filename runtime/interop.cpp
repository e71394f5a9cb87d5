#include <polykern/error.hpp>
#include <polykern/interop.hpp>

#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/launch.hpp"
#include "runtime/core/storage.hpp"
#include "runtime/opencl/driver.hpp"

namespace polykern {

Device adopt_queue(cl_command_queue queue, const RuntimeOptions& options) {
  const opencl::Api& api = opencl::api();
  if (!api.error.empty()) throw UnsupportedError("no OpenCL loader works: " + api.error);
  const auto id = opencl::query<cl_device_id>(api.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  if (id == nullptr) throw InputError("the cl_command_queue is not valid");
  const auto properties =
      opencl::query<cl_command_queue_properties>(api.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    throw InputError("the cl_command_queue runs commands out of order: give one that keeps their order");

  DeviceInfo info = opencl::describe(id);
  info.id = "opencl:adopted";
  const auto open = [=] { return std::make_unique<opencl::Driver>(id, info, queue); };
  auto state = std::make_shared<core::DeviceState>(core::Discovery::Found{info, open},
                                                   std::make_shared<core::Context>(options));
  state->driver();  // retains the queue while the caller still has it
  return core::Internals::device(std::move(state));
}

AnyArray adopt_buffer(const Device& device, cl_mem buffer, DType type, Shape shape) {
  core::DeviceState& state = core::state_of(device);
  if (state.info().backend != Backend::opencl)
    throw InputError("a cl_mem needs an OpenCL device, not " + state.label());
  AnyArray array(type, std::move(shape));
  core::Internals::storage(array).take_foreign(
      state, static_cast<opencl::Driver&>(state.driver()).share(buffer, array.size_bytes()));
  return array;
}

Event with_native(const Device& device, const std::vector<Argument>& arrays,
                  const std::function<void(const NativeHandles&)>& enqueue) {
  core::DeviceState& state = core::state_of(device);
  core::Driver& driver = state.driver();
  core::Bindings bindings(state, arrays);
  NativeHandles handles{};
  for (const core::BoundArgument& bound : bindings.arguments())
    handles.buffers.push_back(bound.memory == nullptr ? nullptr : bound.memory->native());
  try {
    driver.with_native_queue([&](void* queue) {
      handles.queue = queue;
      enqueue(handles);
    });
  } catch (...) {
    bindings.queued(state.queued());  // some of the work may be in the queue
    throw;
  }
  const core::Position end = state.queued();
  bindings.queued(end);
  return core::Internals::event(core::Internals::state(device), end.ticket, nullptr);
}

}  // namespace polykern
