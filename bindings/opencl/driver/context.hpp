#pragma once

#include "platform.hpp"

namespace polykern::icd {

class Context : public Object<Context, cl_context, CL_INVALID_CONTEXT> {
 public:
  using Listener = void(CL_CALLBACK*)(const char*, const void*, std::size_t, void*);

  Context(const cl_context_properties* list, std::vector<Device*> members, Listener listener,
          void* user_data);

  /// Throws CL_INVALID_DEVICE unless it is one of this context's.
  Device& member(cl_device_id device) const;
  /// Whether every device works in the host's memory, so that a buffer is in one place for good.
  bool is_on_host() const;
  bool has_several_memories() const { return devices.size() > 1 && !is_on_host(); }
  std::size_t largest_buffer() const;
  /// Throws in a child after a fork, where a command would never run.
  void require_not_forked() const;
  /// Tells the program's callback and standard error why a command failed.
  void report(const Failure& failure) const;

  const Properties<cl_context_properties> properties;
  const std::vector<Device*> devices;
  DestructorCallbacks on_destruction;

 private:
  Listener listener_;
  void* user_data_;
};

}  // namespace polykern::icd
