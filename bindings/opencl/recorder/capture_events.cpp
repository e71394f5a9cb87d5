// The hooks of `capture` for events: user events, which forbid waiting, and the stand-ins that follow from
// that.
#include "bindings/opencl/recorder/capturer.hpp"

namespace polykern::recording {
namespace {

cl_event open_user_event(cl_context context, cl_int* error) {
  const cl_event event = capturer->layer.next(context).clCreateUserEvent(context, error);
  const std::scoped_lock lock(capturer->mutex);
  if (event != nullptr) capturer->open_user_events.insert(event);
  return event;
}

cl_int close_user_event(cl_event event, cl_int status) {
  const cl_int code = capturer->layer.next(event).clSetUserEventStatus(event, status);
  const std::scoped_lock lock(capturer->mutex);
  if (code == CL_SUCCESS) capturer->open_user_events.erase(event);
  return code;
}

cl_event described_by(cl_event event) {
  const std::scoped_lock lock(capturer->mutex);
  const auto found = capturer->launch_behind.find(event);
  return found == capturer->launch_behind.end() ? event : found->second;
}

cl_int describe_event(cl_event event, cl_event_info name, std::size_t capacity, void* value,
                      std::size_t* size) {
  return capturer->layer.next(event).clGetEventInfo(
      name == CL_EVENT_COMMAND_TYPE ? described_by(event) : event, name, capacity, value, size);
}

cl_int time_event(cl_event event, cl_profiling_info name, std::size_t capacity, void* value,
                  std::size_t* size) {
  return capturer->layer.next(event).clGetEventProfilingInfo(described_by(event), name, capacity, value,
                                                             size);
}

}  // namespace

bool has_open_user_events() {
  const std::scoped_lock lock(capturer->mutex);
  return !capturer->open_user_events.empty();
}

cl_event stand_in_for(cl_event launched, cl_event later) {
  const cl_icd_dispatch& driver = capturer->layer.next(launched);
  // The map's references are never released, so that no other event gets these handles. There is at most one
  // pair for each saved launch.
  for (const cl_event event : {launched, later, later}) driver.clRetainEvent(event);
  const std::scoped_lock lock(capturer->mutex);
  capturer->launch_behind.emplace(later, launched);
  return later;
}

void add_event_hooks(cl_icd_dispatch& hooks) {
  hooks.clCreateUserEvent = open_user_event;
  hooks.clSetUserEventStatus = close_user_event;
  hooks.clGetEventInfo = describe_event;
  hooks.clGetEventProfilingInfo = time_event;
}

}  // namespace polykern::recording
