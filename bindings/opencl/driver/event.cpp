#include "event.hpp"

#include "answer.hpp"
#include "callbacks.hpp"

namespace polykern::icd {

std::vector<std::shared_ptr<Event>> Event::find_all(cl_uint count, const cl_event* handles) {
  require(count != 0, CL_INVALID_VALUE);
  std::vector<std::shared_ptr<Event>> events;
  for (const cl_event handle : list_of(count, handles)) {
    events.push_back(find(handle));
    require(events.back()->context == events.front()->context, CL_INVALID_CONTEXT);
  }
  return events;
}

cl_event api::clCreateUserEvent(cl_context context) {
  return std::make_shared<Event>(Context::find(context), nullptr, CL_COMMAND_USER,
                                 std::make_shared<Command>())
      ->publish();
}

void api::clSetUserEventStatus(cl_event handle, cl_int status) {
  const auto event = Event::find(handle);
  require(event->type == CL_COMMAND_USER, CL_INVALID_EVENT);
  require(status <= CL_COMPLETE, CL_INVALID_VALUE);
  require(event->command->set_by_user(status), CL_INVALID_OPERATION);
  let_callbacks_finish();
}

void api::clRetainEvent(cl_event event) { Event::retain(event); }
void api::clReleaseEvent(cl_event event) { Event::release(event); }

void api::clWaitForEvents(cl_uint count, const cl_event* handles) {
  bool all_complete = true;
  for (const auto& event : Event::find_all(count, handles)) {
    event->context->require_not_forked();
    all_complete &= event->command->wait() == CL_COMPLETE;
  }
  let_callbacks_finish();
  require(all_complete, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

void api::clSetEventCallback(cl_event handle, cl_int status,
                             void(CL_CALLBACK* callback)(cl_event, cl_int, void*), void* user_data) {
  const auto event = Event::find(handle);
  require(callback != nullptr && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE);
  event->command->when(status, [=](cl_int reached) { callback(event->handle(), reached, user_data); });
}

void api::clGetEventInfo(cl_event handle, cl_event_info name, std::size_t room, void* value,
                         std::size_t* size) {
  const auto event = Event::find(handle);
  const Answer answer{room, value, size};
  switch (name) {
      // clang-format off
    case CL_EVENT_COMMAND_QUEUE:            return answer.as<cl_command_queue>(event->queue ? event->queue->handle() : nullptr);
    case CL_EVENT_CONTEXT:                  return answer.as<cl_context>(event->context->handle());
    case CL_EVENT_COMMAND_TYPE:             return answer.as<cl_command_type>(event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return answer.as<cl_int>(event->command->status());
    case CL_EVENT_REFERENCE_COUNT:          return answer.as<cl_uint>(event->reference_count());
    default:                                throw Failure{CL_INVALID_VALUE};
      // clang-format on
  }
}

void api::clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, std::size_t room, void* value,
                                  std::size_t* size) {
  const auto event = Event::find(handle);
  require(event->queue && (event->queue->properties & CL_QUEUE_PROFILING_ENABLE) != 0 &&
              event->command->status() == CL_COMPLETE,
          CL_PROFILING_INFO_NOT_AVAILABLE);
  const Command::Times times = event->command->times();
  const Answer answer{room, value, size};
  switch (name) {
      // clang-format off
    case CL_PROFILING_COMMAND_QUEUED:   return answer.as<cl_ulong>(times.queued);
    case CL_PROFILING_COMMAND_SUBMIT:   return answer.as<cl_ulong>(times.submitted);
    case CL_PROFILING_COMMAND_START:    return answer.as<cl_ulong>(times.started);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return answer.as<cl_ulong>(times.ended);
    default:                            throw Failure{CL_INVALID_VALUE};
      // clang-format on
  }
}

}  // namespace polykern::icd
