#pragma once

#include <array>
#include <memory_resource>

#include "runtime/core/position.hpp"
#include "runtime/core/program.hpp"

namespace polykern::core {

/// Keeps a command's arrays resident on a device while it is being queued.
class Bindings {
 public:
  /// What a slice is bound to: memory that starts where it does, or that of its whole storage.
  enum class Slices : std::uint8_t { own_memory, whole_memory };

  Bindings(DeviceState& device, std::span<const Argument> arguments, Slices slices = Slices::own_memory);
  Bindings(const Bindings&) = delete;
  Bindings& operator=(const Bindings&) = delete;
  ~Bindings() { release(); }

  std::span<const BoundArgument> arguments() const { return bound_; }
  /// Records that the command is in the queue.
  void queued(const Position& position) { position_ = position; }

 private:
  Memory* memory_of_slice(const AnyArray& slice, Memory& whole);
  void release() noexcept;

  DeviceState& device_;
  std::array<std::byte, 32 * sizeof(BoundArgument)> room_;  // avoids a heap allocation per launch
  std::pmr::monotonic_buffer_resource arena_{room_.data(), room_.size()};
  std::pmr::vector<BoundArgument> bound_{&arena_};
  std::vector<std::unique_ptr<Memory>> slices_;
  std::optional<Position> position_;
};

/// Whether this one of `arguments` is an array that another of them writes.
bool is_also_output(const Argument& argument, std::span<const Argument> arguments);

/// Checks, binds and queues one launch. An empty range queues nothing, and gives ticket 0.
Position launch(const KernelState& kernel, Range range, std::span<const Argument> arguments, Timing timing);

}  // namespace polykern::core
