#pragma once

#include <atomic>

#include "runtime/core/driver.hpp"
#include "runtime/core/idle_launch.hpp"
#include "runtime/cuda/api.hpp"
#include "runtime/cuda/events.hpp"
#include "runtime/cuda/nvrtc.hpp"

namespace polykern::cuda {

class Entry : public core::Entry {
 public:
  core::Specialization specialization_for(const Range& range,
                                          std::span<const Argument> arguments) const override;

  CUfunction function = nullptr;
  CUfunction idle = nullptr;  ///< The module's kIdleKernel, if it has one.
  bool translated = false;
  bool takes_any_format = false;
  std::size_t moved_shared_bytes = 0;  ///< See move_shared_arrays.
};

/// One CUDA device. Defined in memory.cpp, compiler.cpp and queue.cpp.
class Driver final : public core::Driver, public core::AddressSpace {
 public:
  Driver(CUdevice device, DeviceInfo info);

  std::unique_ptr<core::Memory> allocate(std::size_t bytes) override;
  std::unique_ptr<core::Memory> adopt(std::byte*, std::size_t, bool) override { return nullptr; }
  std::unique_ptr<core::Memory> slice(core::Memory& whole, std::size_t offset, std::size_t bytes) override;
  std::unique_ptr<core::PinnedMemory> allocate_pinned(std::size_t bytes) override;
  std::unique_ptr<core::Memory> allocate_on_host(std::size_t bytes) override;

  std::string compiler_identity() override;
  std::optional<source::Defines> translation_macros(const BuildOptions& options) const override;
  std::optional<std::string> check_unit(const core::BuildRequest& request) const override;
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

  core::AddressSpace* address_space() override { return this; }
  std::unique_ptr<core::Memory> memory_at(std::byte* address) override;
  void join(void* stream) override;
  void finish_all() override;

 private:
  StreamHandle make_stream() const;
  void enqueue(CUfunction function, const std::array<std::size_t, 3>& grid, const Extents& group,
               std::size_t shared_bytes, void** parameters);
  Card card() const { return {info_.architecture, driver_version()}; }
  std::unique_ptr<core::Module> load(const core::BuildRequest& request, Image image) const;

  DeviceInfo info_;
  std::shared_ptr<const Context> context_;
  StreamHandle compute_;
  StreamHandle uploads_;
  StreamHandle downloads_;
  std::shared_ptr<Events> events_;
  std::atomic<bool> launches_need_context_{false};
  core::IdleLaunchClock idle_launches_;
};

inline CUdeviceptr address_of(const core::Memory& memory) {
  return reinterpret_cast<CUdeviceptr>(memory.native());
}

}  // namespace polykern::cuda
