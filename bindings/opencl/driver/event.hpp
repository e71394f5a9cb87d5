#pragma once

#include "queue.hpp"

namespace polykern::icd {

/// The program's view of a command.
class Event : public Object<Event, cl_event, CL_INVALID_EVENT> {
 public:
  Event(std::shared_ptr<Context> owner, std::shared_ptr<Queue> its_queue, cl_command_type its_type,
        std::shared_ptr<Command> its_command)
      : context(std::move(owner)),
        queue(std::move(its_queue)),
        type(its_type),
        command(std::move(its_command)) {}

  /// There must be some, all of one context.
  static std::vector<std::shared_ptr<Event>> find_all(cl_uint count, const cl_event* handles);

  const std::shared_ptr<Context> context;
  const std::shared_ptr<Queue> queue;  ///< Null for a user event.
  const cl_command_type type;
  const std::shared_ptr<Command> command;
};

}  // namespace polykern::icd
