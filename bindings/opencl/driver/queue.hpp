#pragma once

#include "command.hpp"
#include "context.hpp"

namespace polykern::icd {

/// The last three arguments of every clEnqueue function.
struct Events {
  cl_uint count;
  const cl_event* awaited;
  cl_event* result;
};

class Queue : public Object<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
 public:
  Queue(std::shared_ptr<Context> owner, cl_device_id member, cl_command_queue_properties bits,
        std::vector<cl_queue_properties> list = {});

  /// If `is_blocking`, it returns when the command is complete, and throws if it or an earlier one failed.
  void enqueue(cl_command_type type, const Events& events, Work work, bool is_blocking = false);
  void finish();
  /// Whether anyone can ask for this command's times.
  bool is_timed(const Events& events) const {
    return events.result != nullptr && (properties & CL_QUEUE_PROFILING_ENABLE) != 0;
  }
  /// A command failed. The next blocking call says so, since there may be no event to.
  void note_failure(const Failure& failure);

  const std::shared_ptr<Context> context;
  Device& device;
  const cl_command_queue_properties properties;
  const std::vector<cl_queue_properties> property_list;

 private:
  void place(const std::shared_ptr<Command>& command, cl_command_type type,
             std::vector<Command::Dependency>& dependencies);
  void throw_noted_failure();

  std::mutex mutex_;
  std::shared_ptr<Command> barrier_;                 // what the next command follows; in order, the last one
  std::vector<std::shared_ptr<Command>> unordered_;  // those since, if it is out of order
  std::atomic<cl_int> noted_failure_{CL_SUCCESS};
};

}  // namespace polykern::icd
