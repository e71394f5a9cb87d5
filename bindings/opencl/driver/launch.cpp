#include "kernel.hpp"

namespace polykern::icd {
namespace {

Extents extents_of(const std::size_t* sizes, cl_uint axes) {
  if (axes == 1) return {sizes[0]};
  return axes == 2 ? Extents(sizes[0], sizes[1]) : Extents(sizes[0], sizes[1], sizes[2]);
}

// The library checks a range too, but perhaps after the call has returned, and not with OpenCL's codes.
Range checked_range(const Kernel& kernel, const Device& device, cl_uint axes, const std::size_t* offset,
                    const std::size_t* global, const std::size_t* local) {
  require(axes >= 1 && axes <= 3, CL_INVALID_WORK_DIMENSION);
  Range range{.global = extents_of(global != nullptr ? global : Box{}.data(), axes)};
  if (offset != nullptr) range.offset = extents_of(offset, axes);
  for (cl_uint axis = 0; axis < axes; ++axis)
    require(range.offset[axis] <= SIZE_MAX - range.global[axis], CL_INVALID_GLOBAL_OFFSET);

  const Extents& required = kernel.declaration().required_group;
  if (local == nullptr && required.rank() == 0) return range;
  range.local = extents_of(local != nullptr ? local : required.data(), axes);
  require(required.rank() == 0 || std::equal(required.data(), required.data() + 3, range.local.data()),
          CL_INVALID_WORK_GROUP_SIZE);
  std::size_t items = 1;
  for (cl_uint axis = 0; axis < axes; ++axis) {
    require(range.local[axis] <= device.info.max_group_extents[axis], CL_INVALID_WORK_ITEM_SIZE);
    require(range.local[axis] != 0 && range.global[axis] % range.local[axis] == 0,
            CL_INVALID_WORK_GROUP_SIZE);
    items *= range.local[axis];
  }
  require(items <= kernel.on(device)->info().max_group_size, CL_INVALID_WORK_GROUP_SIZE);
  return range;
}

// What a kernel does not write must stay, so nothing is ever only `out`.
Argument argument_for(const Memory& memory, const Parameter& parameter) {
  const Access access = parameter.access == Access::in ? Access::in : Access::inout;
  if (!memory.image) return {memory.bytes, access};
  const Image& described = *memory.image;
  Shape shape(described.extents.rend() - described.rank(), described.extents.rend());
  if (described.texel.elements > 1) shape.push_back(described.texel.elements);
  return image({memory.bytes.slice(0, described.texel.element, std::move(shape)), access}, described.format);
}

/// The kernel's arguments as they are now. `held` gets their memory objects.
std::vector<Argument> current_arguments(const Kernel& kernel, const Device& device,
                                        std::vector<std::shared_ptr<Memory>>& held) {
  std::vector<Argument> arguments;
  arguments.reserve(kernel.declaration().parameters.size());
  held.reserve(kernel.declaration().parameters.size());
  const std::scoped_lock lock(kernel.mutex);
  for (const Kernel::Setting& setting : kernel.settings) {
    if (const auto* plain = std::get_if<Argument>(&setting.value)) {
      arguments.push_back(*plain);
      continue;
    }
    const auto* named = std::get_if<std::weak_ptr<Memory>>(&setting.value);
    std::shared_ptr<Memory> memory = named != nullptr ? named->lock() : nullptr;
    if (!memory) throw Failure{CL_INVALID_KERNEL_ARGS, "an argument is not set, or has been released"};
    require(memory->suits_alignment_of(device), CL_MISALIGNED_SUB_BUFFER_OFFSET);
    arguments.push_back(argument_for(*memory, kernel.declaration().parameters[arguments.size()]));
    held.push_back(std::move(memory));
  }
  if (kernel.local_bytes_on(device) > device.info.local_memory_bytes)
    throw Failure{CL_OUT_OF_RESOURCES,
                  "the kernel and its arguments need more local memory than the device has"};
  return arguments;
}

void enqueue_launch(cl_command_queue queue_handle, cl_kernel kernel_handle, cl_command_type type,
                    const Events& events, cl_uint axes, const std::size_t* offset, const std::size_t* global,
                    const std::size_t* local) {
  Queue& queue = Queue::borrow(queue_handle);
  const Kernel& kernel = Kernel::borrow(kernel_handle);
  const Device& device = queue.device;
  const pk::Kernel* const built = kernel.on(device);
  require(kernel.program->context == queue.context, CL_INVALID_CONTEXT);
  require(built != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
  Range range = checked_range(kernel, device, axes, offset, global, local);
  range.timed = queue.is_timed(events);
  const bool is_empty = std::count(range.global.data(), range.global.data() + axes, 0) != 0;
  std::vector<std::shared_ptr<Memory>> held;
  std::vector<Argument> arguments = current_arguments(kernel, device, held);
  if (!is_empty && !kernel.may_print && queue.launch_directly(events, *built, range, arguments)) return;

  auto launch = [range, memories = std::move(held), kept = *built, given = std::move(arguments)] {
    return kept.launch(range, given);
  };
  queue.enqueue(type, events,
                is_empty ? Work{} : Work{Work::Kind::launch, std::move(launch), kernel.may_print});
}

}  // namespace

void api::clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                                 const std::size_t* offset, const std::size_t* global,
                                 const std::size_t* local, cl_uint count, const cl_event* awaited,
                                 cl_event* event) {
  enqueue_launch(queue, kernel, CL_COMMAND_NDRANGE_KERNEL, {count, awaited, event}, axes, offset, global,
                 local);
}

void api::clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* awaited,
                        cl_event* event) {
  constexpr std::size_t kOne = 1;
  enqueue_launch(queue, kernel, CL_COMMAND_TASK, {count, awaited, event}, 1, nullptr, &kOne, &kOne);
}

}  // namespace polykern::icd
