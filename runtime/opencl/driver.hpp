#pragma once

#include <mutex>

#include "runtime/core/driver.hpp"
#include "runtime/opencl/api.hpp"

namespace polykern::opencl {

class Entry : public core::Entry {
 public:
  KernelHandle handle;
  std::mutex mutex;  ///< Arguments are state of the kernel object, so setting and queueing go together.
};

/// Lets one thread at a time queue or await commands, on a device that needs it. Otherwise it does nothing.
class Turns {
 public:
  Turns(cl_device_id device, const DeviceInfo& info);
  std::unique_lock<std::recursive_mutex> take() const {
    return mutex_ == nullptr ? std::unique_lock<std::recursive_mutex>() : std::unique_lock(*mutex_);
  }

 private:
  std::recursive_mutex* mutex_ = nullptr;
};

/// One OpenCL device. Defined in memory.cpp, compiler.cpp and queue.cpp.
class Driver final : public core::Driver {
 public:
  /// Given a caller's `queue`, it works in that queue and its context.
  Driver(cl_device_id device, DeviceInfo info, cl_command_queue queue = nullptr);

  /// A caller's buffer of at least that size, retained.
  std::unique_ptr<core::Memory> share(cl_mem buffer, std::size_t bytes) const;

  std::unique_ptr<core::Memory> allocate(std::size_t bytes) override;
  std::unique_ptr<core::Memory> adopt(std::byte* host, std::size_t bytes, bool writable) override;
  std::unique_ptr<core::Memory> slice(core::Memory& whole, std::size_t offset, std::size_t bytes) override;
  std::unique_ptr<core::PinnedMemory> allocate_pinned(std::size_t bytes) override;

  std::string compiler_identity() override;
  std::unique_ptr<core::Module> compile(const core::BuildRequest& request) override;
  std::unique_ptr<core::Module> load(const core::BuildRequest& request, std::string_view binary) override;

  std::shared_ptr<core::Signal> upload(core::Memory& to, std::size_t offset, const std::byte* from,
                                       std::size_t bytes) override;
  std::shared_ptr<core::Signal> download(std::byte* to, core::Memory& from, std::size_t offset,
                                         std::size_t bytes) override;
  void fill(core::Memory& memory, std::size_t offset, std::size_t bytes, std::byte value) override;
  void copy(core::Memory& to, core::Memory& from, std::size_t bytes) override;
  std::shared_ptr<core::Signal> launch(core::Entry& entry, const Range& range,
                                       std::span<const core::BoundArgument> arguments,
                                       core::Timing timing) override;
  std::shared_ptr<core::Signal> mark() override;
  void finish() override;
  void with_native_queue(const std::function<void(void*)>& use) override;
  void launch_bare(core::Entry& entry, core::Memory& argument, std::size_t count) override;

 private:
  void check(cl_int code, std::string_view call) const { opencl::check(code, call, label_); }
  /// For a call that takes memory on the device, or makes the driver take it.
  void check_allocating(cl_int code, std::string_view call) const;
  QueueHandle make_queue(cl_command_queue_properties properties) const;
  MemoryHandle make_buffer(cl_mem_flags flags, std::size_t bytes, void* host) const;
  ProgramHandle build(ProgramHandle program, const core::BuildRequest& request) const;
  template <class Enqueue>
  std::shared_ptr<core::Signal> with_signal(cl_command_queue queue, std::string_view call, Enqueue enqueue);

  cl_device_id device_;
  DeviceInfo info_;
  std::string label_;
  Turns turns_;
  ContextHandle context_;
  QueueHandle compute_;
  QueueHandle uploads_;
  QueueHandle downloads_;
};

DeviceInfo describe(cl_device_id device);
/// DeviceInfo::details.
void add_details(cl_device_id device, DeviceInfo& info);

inline cl_mem buffer_of(const core::Memory& memory) { return static_cast<cl_mem>(memory.native()); }

}  // namespace polykern::opencl
