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
  /// The commonest command needs no node in the graph: a launch with no events, in order, when all before it
  /// are issued. False if this is not one.
  bool launch_directly(const Events& events, const pk::Kernel& kernel, const Range& range,
                       std::span<const Argument> arguments);
  void finish();
  bool is_in_order() const { return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }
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
  /// For a caller that holds the mutex.
  const std::shared_ptr<Command>& barrier();
  void throw_noted_failure();

  std::mutex mutex_;
  std::shared_ptr<Command> barrier_;                 // what the next command follows; in order, the last one
  std::vector<std::shared_ptr<Command>> unordered_;  // those since, if it is out of order
  bool has_direct_launches_ = false;                 // since the barrier
  std::atomic<cl_int> noted_failure_{CL_SUCCESS};
};

}  // namespace polykern::icd
