#pragma once

#include <mutex>

#include "runtime/cpu/library.hpp"
#include "runtime/cpu/target/abi.h"
#include "runtime/os/library.hpp"

namespace polykern::cpu {

/// That of OpenCL's widest type.
constexpr std::size_t kAlignment = 128;
/// The name under which a program is loaded.
constexpr const char* kLibraryFile = "kernels.so";

class Entry : public core::Entry {
 public:
  core::Specialization specialization_for(const Range& range,
                                          std::span<const Argument> arguments) const override;

  const KernelLibrary* library = nullptr;
  const KernelLibrary::Function* function = nullptr;
  const os::Library* loaded = nullptr;
  void (*start)() = nullptr;                  ///< See cpu::translated for what it takes.
  void (*run_fibers)(abi::Fiber*) = nullptr;  ///< If the kernel waits.
  Instrumentation instrumentation = Instrumentation::none;
};

/// `openmp` or `serial`. Each command is done when its call returns. Defined in memory.cpp, compiler.cpp and
/// queue.cpp.
class Driver final : public core::Driver {
 public:
  explicit Driver(DeviceInfo info) : info_(std::move(info)) {}

  std::unique_ptr<core::Memory> allocate(std::size_t bytes) override;
  std::unique_ptr<core::Memory> adopt(std::byte* host, std::size_t bytes, bool writable) override;
  std::unique_ptr<core::Memory> slice(core::Memory& whole, std::size_t offset, std::size_t bytes) override;
  std::unique_ptr<core::PinnedMemory> allocate_pinned(std::size_t bytes) override;

  std::string compiler_identity() override;
  bool loads_libraries() const override { return true; }
  std::optional<source::Defines> translation_macros(const BuildOptions& options) const override;
  std::optional<std::string> translation(const core::BuildRequest& request) const override;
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
  void finish() override {}
  void with_native_queue(const std::function<void(void*)>& use) override;
  void launch_bare(core::Entry& entry, core::Memory& argument, std::size_t count) override;

 private:
  DeviceInfo info_;
  Toolchain toolchain_;
  std::mutex launch_mutex_;  // launches from several threads take turns, as in a queue
};

inline std::byte* address_of(const core::Memory& memory) { return static_cast<std::byte*>(memory.native()); }

}  // namespace polykern::cpu
