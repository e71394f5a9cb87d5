#include "queue.hpp"

#include "answer.hpp"
#include "callbacks.hpp"
#include "event.hpp"

namespace polykern::icd {

Queue::Queue(std::shared_ptr<Context> owner, cl_device_id member, cl_command_queue_properties bits,
             std::vector<cl_queue_properties> list)
    : context(std::move(owner)),
      device(context->member(member)),
      properties(bits),
      property_list(std::move(list)) {
  require((bits & ~kQueueProperties) == 0, CL_INVALID_VALUE);
}

void Queue::enqueue(cl_command_type type, const Events& events, Work work, bool is_blocking) {
  std::vector<Command::Dependency> dependencies;
  for (const cl_event handle : list_of(events.count, events.awaited, CL_INVALID_EVENT_WAIT_LIST)) {
    const auto event = Event::find(handle, CL_INVALID_EVENT_WAIT_LIST);
    require(event->context == context, CL_INVALID_CONTEXT);
    dependencies.push_back({event->command, true});
  }
  context->require_not_forked();
  const auto command = std::make_shared<Command>(*this, std::move(work), is_timed(events));
  place(command, type, dependencies);
  try {
    command->submit(std::move(dependencies), is_blocking);
  } catch (const Failure&) {
    noted_failure_ = CL_SUCCESS;  // this call reports it
    throw;
  }
  if (is_blocking) {
    const cl_int status = command->wait();
    let_callbacks_finish();
    throw_noted_failure();
    require(status == CL_COMPLETE, status);
  }
  if (events.result != nullptr)
    *events.result = std::make_shared<Event>(context, shared_from_this(), type, command)->publish();
}

bool Queue::launch_directly(const Events& events, const pk::Kernel& kernel, const Range& range,
                            std::span<const Argument> arguments) {
  if (events.count != 0 || events.awaited != nullptr || events.result != nullptr) return false;
  if (!device.is_asynchronous() || !is_in_order() || context->has_several_memories()) return false;
  try {
    const std::scoped_lock lock(mutex_);
    if (barrier_ && !barrier_->is_issued()) return false;
    const std::scoped_lock in_stream(device.stream.mutex);
    device.stream.last = kernel.launch(range, arguments);
    ++device.stream.issued;
    return has_direct_launches_ = true;
  } catch (...) {
    context->report(current_failure());
    throw;
  }
}

const std::shared_ptr<Command>& Queue::barrier() {
  if (std::exchange(has_direct_launches_, false)) barrier_ = Command::end_of_stream(*this);
  return barrier_;
}

void Queue::place(const std::shared_ptr<Command>& command, cl_command_type type,
                  std::vector<Command::Dependency>& dependencies) {
  const bool follows_all = dependencies.empty() && (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER);
  const std::scoped_lock lock(mutex_);
  if (const std::shared_ptr<Command>& last = barrier()) dependencies.push_back({last, false});
  if (follows_all) {
    for (std::shared_ptr<Command>& earlier : std::exchange(unordered_, {}))
      dependencies.push_back({std::move(earlier), false});
  }
  if (type == CL_COMMAND_BARRIER || is_in_order()) {
    barrier_ = command;
    return;
  }
  if (unordered_.size() == unordered_.capacity())
    std::erase_if(unordered_,
                  [](const std::shared_ptr<Command>& earlier) { return earlier->is_known_to_be_over(); });
  unordered_.push_back(command);
}

void Queue::finish() {
  context->require_not_forked();
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Command> last = barrier();
  const std::vector<std::shared_ptr<Command>> unordered = unordered_;
  lock.unlock();
  if (last) last->await_end();
  for (const std::shared_ptr<Command>& command : unordered) command->await_end();
  let_callbacks_finish();
  throw_noted_failure();
}

void Queue::note_failure(const Failure& failure) {
  noted_failure_ = failure.code;
  context->report(failure);
}

void Queue::throw_noted_failure() {
  const cl_int code = noted_failure_.exchange(CL_SUCCESS);
  require(code == CL_SUCCESS, code);
}

cl_command_queue api::clCreateCommandQueue(cl_context context, cl_device_id device,
                                           cl_command_queue_properties properties) {
  return std::make_shared<Queue>(Context::find(context), device, properties)->publish();
}

cl_command_queue api::clCreateCommandQueueWithProperties(cl_context handle, cl_device_id device,
                                                         const cl_queue_properties* list) {
  const auto context = Context::find(handle);
  const Properties<cl_queue_properties> properties(list, {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE},
                                                   CL_INVALID_VALUE);
  const cl_command_queue_properties bits = properties.find(CL_QUEUE_PROPERTIES).value_or(0);
  require((bits & CL_QUEUE_ON_DEVICE) == 0, CL_INVALID_QUEUE_PROPERTIES);
  require(!properties.find(CL_QUEUE_SIZE), CL_INVALID_VALUE);
  return std::make_shared<Queue>(context, device, bits, properties.words())->publish();
}

void api::clRetainCommandQueue(cl_command_queue queue) { Queue::retain(queue); }
void api::clReleaseCommandQueue(cl_command_queue queue) { Queue::release(queue); }
// No command is held back.
void api::clFlush(cl_command_queue queue) { Queue::find(queue); }
void api::clFinish(cl_command_queue queue) { Queue::find(queue)->finish(); }

void api::clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, std::size_t room,
                                void* value, std::size_t* size) {
  const auto queue = Queue::find(handle);
  const Answer answer{room, value, size};
  switch (name) {
      // clang-format off
    case CL_QUEUE_CONTEXT:          return answer.as<cl_context>(queue->context->handle());
    case CL_QUEUE_DEVICE:           return answer.as<cl_device_id>(queue->device.handle());
    case CL_QUEUE_REFERENCE_COUNT:  return answer.as<cl_uint>(queue->reference_count());
    case CL_QUEUE_PROPERTIES:       return answer.as<cl_command_queue_properties>(queue->properties);
    case CL_QUEUE_PROPERTIES_ARRAY: return answer.list(queue->property_list);
    case CL_QUEUE_DEVICE_DEFAULT:   return answer.as<cl_command_queue>(nullptr);
    case CL_QUEUE_SIZE:             throw Failure{CL_INVALID_COMMAND_QUEUE};
    default:                        throw Failure{CL_INVALID_VALUE};
      // clang-format on
  }
}

void api::clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* awaited,
                                      cl_event* event) {
  Queue::find(queue)->enqueue(CL_COMMAND_MARKER, {count, awaited, event}, {});
}

void api::clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* awaited,
                                       cl_event* event) {
  Queue::find(queue)->enqueue(CL_COMMAND_BARRIER, {count, awaited, event}, {});
}

void api::clEnqueueMarker(cl_command_queue handle, cl_event* event) {
  const auto queue = Queue::find(handle);
  require(event != nullptr, CL_INVALID_VALUE);
  queue->enqueue(CL_COMMAND_MARKER, {0, nullptr, event}, {});
}

void api::clEnqueueBarrier(cl_command_queue queue) {
  api::clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr);
}

void api::clEnqueueWaitForEvents(cl_command_queue handle, cl_uint count, const cl_event* awaited) {
  const auto queue = Queue::find(handle);
  Event::find_all(count, awaited);
  queue->enqueue(CL_COMMAND_BARRIER, {count, awaited, nullptr}, {});
}

}  // namespace polykern::icd
