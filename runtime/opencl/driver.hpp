#pragma once

#include <atomic>

#include "runtime/core/driver.hpp"
#include "runtime/core/idle_launch.hpp"
#include "runtime/core/ptxas_report.hpp"
#include "runtime/core/text.hpp"
#include "runtime/opencl/api.hpp"

// After api.hpp, so that it calls the forwarders. With one fixed version it never asks a driver for its own.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

namespace polykern::opencl {

/// `getInfo` for a key that CLHPP has no type for. Zero or empty if the query fails, and strings are trimmed.
template <class Value>
Value query(const auto& object, cl_uint key) {
  Value value{};
  if (object.getInfo(key, &value) != CL_SUCCESS) return {};
  if constexpr (std::is_same_v<Value, std::string>) value = core::driver_text(value);
  return value;
}

/// Likewise for `getInfo<Key>()`, which by itself returns an uninitialised value on failure.
template <cl_uint Key>
auto query(const auto& object) {
  return query<decltype(object.template getInfo<Key>())>(object, Key);
}

inline cl::Platform platform_of(const cl::Device& device) {
  return cl::Platform(query<CL_DEVICE_PLATFORM>(device));
}

struct Buffer final : core::Memory {
  explicit Buffer(cl::Buffer made) : buffer(std::move(made)) {}
  void* native() const override { return buffer(); }
  cl::Buffer buffer;
  /// Unlike its cl_mem, no later buffer has it.
  const std::uint64_t serial_number = ++last_serial_number;
  static inline std::atomic<std::uint64_t> last_serial_number;
};

inline cl::Buffer& buffer_of(core::Memory& memory) { return static_cast<Buffer&>(memory).buffer; }

struct Entry final : core::Entry {
  /// What an argument is set to: a buffer or the bytes of a value. Neither, if it must be set again.
  struct Setting {
    std::uint64_t buffer = 0;
    std::string value{};
  };

  cl::Kernel kernel;
  cl::Kernel idle;  ///< The program's kIdleKernel, if it has one.
  std::vector<Setting> settings;
  std::mutex mutex;  ///< Held from clSetKernelArg to the enqueue, since arguments are kernel state.
};

/// Serializes enqueues and waits on a device that is not thread-safe. On any other it does nothing.
class DeviceMutex {
 public:
  DeviceMutex(cl_device_id device, const DeviceInfo& info);
  std::unique_lock<std::recursive_mutex> hold() const {
    return mutex_ == nullptr ? std::unique_lock<std::recursive_mutex>() : std::unique_lock(*mutex_);
  }

 private:
  std::recursive_mutex* mutex_ = nullptr;
};

/// One OpenCL device. Defined in memory.cpp, compiler.cpp and queue.cpp.
class Driver final : public core::Driver {
 public:
  /// Given a caller's `queue`, it works in that queue and its context.
  Driver(cl::Device device, DeviceInfo info, cl_command_queue queue = nullptr);

  /// A caller's buffer of at least that size, retained.
  std::unique_ptr<core::Memory> share(cl_mem buffer, std::size_t bytes) const;

  std::unique_ptr<core::Memory> allocate(std::size_t bytes) override;
  std::unique_ptr<core::Memory> adopt(std::byte* host, std::size_t bytes, bool writable) override;
  std::unique_ptr<core::Memory> slice(core::Memory& whole, std::size_t offset, std::size_t bytes) override;
  std::unique_ptr<core::PinnedMemory> allocate_pinned(std::size_t bytes) override;
  std::unique_ptr<core::Memory> allocate_on_host(std::size_t bytes) override;

  std::string compiler_identity() override;
  std::unique_ptr<core::Module> compile(const core::BuildRequest& request) override;
  std::unique_ptr<core::Module> load(const core::BuildRequest& request, std::string_view binary) override;

  std::shared_ptr<core::Signal> upload(core::Memory& to, std::size_t offset, const std::byte* from,
                                       std::size_t bytes) override;
  std::shared_ptr<core::Signal> download(std::byte* to, core::Memory& from, std::size_t offset,
                                         std::size_t bytes) override;
  void fill(core::Memory& memory, std::size_t offset, std::size_t bytes, std::byte value) override;
  void copy(core::Memory& to, std::size_t to_offset, core::Memory& from, std::size_t from_offset,
            std::size_t bytes) override;
  std::shared_ptr<core::Signal> launch(core::Entry& entry, const Range& range,
                                       std::span<const core::BoundArgument> arguments,
                                       core::Timing timing) override;
  std::shared_ptr<core::Signal> mark() override;
  void finish() override;
  void with_native_queue(const std::function<void(void*)>& use) override;
  void launch_bare(core::Entry& entry, core::Memory& argument, std::size_t count) override;

 private:
  void check(cl_int code, std::string_view call) const { opencl::check(code, call, label_); }
  /// For a call that allocates device memory, perhaps lazily.
  void check_allocating(cl_int code, std::string_view call) const;
  cl::CommandQueue make_queue(cl_command_queue_properties properties) const;
  std::unique_ptr<core::PinnedMemory> map(cl::Buffer buffer, std::size_t bytes);
  cl::Buffer make_buffer(cl_mem_flags flags, std::size_t bytes, void* host) const;
  /// Returns the log, in which only NVIDIA's compiler has figures.
  core::PtxasReport build(cl::Program& program, const core::BuildRequest& request) const;
  template <class Enqueue>
  std::shared_ptr<core::Signal> with_signal(const cl::CommandQueue& queue, std::string_view call,
                                            Enqueue enqueue);

  cl::Device device_;
  DeviceInfo info_;
  std::string label_;
  DeviceMutex mutex_;
  cl::Context context_;
  cl::CommandQueue compute_;
  cl::CommandQueue uploads_;
  cl::CommandQueue downloads_;
  core::IdleLaunchClock idle_launches_;
};

DeviceInfo describe(const cl::Device& device);
/// DeviceInfo::details.
void add_details(const cl::Device& device, DeviceInfo& info);

}  // namespace polykern::opencl
