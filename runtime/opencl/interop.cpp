#include <polykern/error.hpp>
#include <polykern/interop.hpp>

#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/storage.hpp"
#include "runtime/opencl/discovery.hpp"
#include "runtime/opencl/driver.hpp"

namespace polykern {

Device adopt_queue(cl_command_queue queue, const RuntimeOptions& options) {
  if (const std::string& error = opencl::loader().error; !error.empty())
    throw UnsupportedError("no OpenCL loader works: " + error);
  const cl::CommandQueue adopted(queue, /*retainObject=*/true);
  const cl::Device device = opencl::query<CL_QUEUE_DEVICE>(adopted);
  if (device() == nullptr) throw InputError("the cl_command_queue is not valid");
  if ((opencl::query<CL_QUEUE_PROPERTIES>(adopted) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    throw InputError("the cl_command_queue is out-of-order: pass an in-order queue");

  DeviceInfo info = opencl::describe(device);
  info.id = "opencl:adopted";
  const auto open = [=] { return std::make_unique<opencl::Driver>(device, info, queue); };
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

}  // namespace polykern
