#include <fmt/core.h>

#include <cstring>
#include <memory_resource>
#include <polykern/error.hpp>

#include "runtime/core/clock.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/cpu/driver.hpp"
#include "runtime/cpu/fibers.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/cpu/sanitizers.hpp"
#include "runtime/cpu/threads.hpp"
#include "runtime/os/per_thread.hpp"
#include "runtime/os/threads.hpp"
#include "runtime/translate/formats.hpp"

namespace polykern::cpu {
namespace {

// Enough for threads to even out work-groups of unequal cost.
constexpr std::size_t kChunksPerThread = 32;
// Work-groups with several rows are merged up to this width, which fills vectors and keeps most of their
// tiling.
constexpr std::size_t kWidestMerge = 256;

/// Of a command that ended when this was made.
class Signal final : public core::Signal {
 public:
  explicit Signal(double start = core::now()) { queued_at = start; }

  void wait() override {}
  bool done() override { return true; }
  std::optional<double> seconds_until(const core::Signal& last) const override {
    return static_cast<const Signal&>(last).end_ - queued_at;
  }

 private:
  double end_ = core::now();
};

/// A launch's arguments, as abi::Work has them.
class Parameters {
 public:
  Parameters(std::span<const core::BoundArgument> arguments, WatchedMemory* watch) : watch_(watch) {
    addresses_.reserve(arguments.size());
    buffers_.reserve(arguments.size());
    for (const core::BoundArgument& bound : arguments)
      addresses_.push_back(address_for(*bound.argument, bound.memory));
  }

  const void* const* addresses() const { return addresses_.data(); }
  std::span<const abi::Region> buffers() const { return buffers_; }
  std::size_t local_bytes() const { return local_bytes_; }

 private:
  const void* kept_bytes(std::span<const std::byte> value) {
    const std::size_t alignment = std::min(std::bit_floor(value.size() | 1), kAlignment);
    return std::memcpy(arena_.allocate(value.size(), alignment), value.data(), value.size());
  }
  template <class T>
  const void* kept(const T& value) {
    return kept_bytes(std::as_bytes(std::span(&value, 1)));
  }

  const void* address_for(const Argument& argument, const core::Memory* memory) {
    const core::ArgumentKind kind = core::Internals::kind(argument);
    if (kind == core::ArgumentKind::value) return kept_bytes(core::Internals::value(argument));
    if (kind == core::ArgumentKind::sampler) return kept(translate::sampler_bits(argument));
    if (kind == core::ArgumentKind::local) {
      const std::size_t bytes = core::Internals::local_bytes(argument);
      // With no local memory of the thread's own, an offset is an address.
      if (watch_ != nullptr) return kept(watch_->stand_in(addresses_.size(), nullptr, bytes));
      return kept(std::exchange(local_bytes_, local_bytes_ + round_up(bytes, kAlignment)));
    }
    const std::size_t bytes = memory != nullptr ? argument.array().size_bytes() : 0;
    std::byte* array = memory != nullptr ? address_of(*memory) : nullptr;
    if (watch_ != nullptr && array != nullptr) array = watch_->stand_in(addresses_.size(), array, bytes);
    const auto address = reinterpret_cast<abi::Size>(array);
    buffers_.push_back({address, bytes});
    return core::Internals::image_format(argument) ? kept(translate::image_argument(argument, address))
                                                   : kept(address);
  }

  std::array<std::byte, 1024> room_;  // avoids a heap allocation per launch
  std::pmr::monotonic_buffer_resource arena_{room_.data(), room_.size()};
  std::pmr::vector<const void*> addresses_ = std::pmr::vector<const void*>(&arena_);
  std::pmr::vector<abi::Region> buffers_{&arena_};
  std::size_t local_bytes_ = 0;
  WatchedMemory* watch_;
};

/// What a thread keeps from one launch to the next.
struct Workspace {
  os::FencedPages local_memory;
  FiberGroup fibers;
};

void run_groups(const Entry& entry, abi::Work work, std::size_t local_bytes, WatchedMemory* watch,
                Turns& turns) {
  Workspace& own = os::of_this_thread<Workspace>();
  if (own.local_memory.size() < local_bytes) own.local_memory = os::FencedPages(local_bytes, os::kPageBytes);
  if (local_bytes != 0) work.local_memory = reinterpret_cast<abi::Size>(own.local_memory.data());
  if (entry.library->flushes_denormals) os::flush_subnormals();
  const KernelLibrary::Function& function = *entry.function;
  const abi::Range& range = work.range;
  if (function.waits) {
    own.fibers.start(work, reinterpret_cast<FiberGroup::Function>(entry.start), entry.run_fibers,
                     function.stack_bytes, watch != nullptr);
    if (watch != nullptr) watch->note_stacks(work.stacks);
  } else {
    const std::size_t below = function.stack_bytes + os::kPageBytes;
    work.stacks = {reinterpret_cast<abi::Size>(&work) - below, below};
  }
  const bool is_one_row = range.local_sizes[1] == 1 && range.local_sizes[2] == 1;
  const abi::Size longest_run = function.waits ? 1
                                : is_one_row   ? range.group_counts[0]
                                             : std::max<std::size_t>(kWidestMerge / range.local_sizes[0], 1);
  for (std::size_t begin = 0, end = 0; turns.take(begin, end);) {
    for (; begin < end; begin += work.groups_along_x) {
      const abi::Size row = begin / range.group_counts[0];
      work.group[0] = begin % range.group_counts[0];
      work.group[1] = row % range.group_counts[1];
      work.group[2] = row / range.group_counts[1];
      work.groups_along_x =
          std::min<abi::Size>({end - begin, range.group_counts[0] - work.group[0], longest_run});
      function.waits ? own.fibers.run_group() : reinterpret_cast<void (*)(abi::Work*)>(entry.start)(&work);
    }
  }
}

}  // namespace

std::shared_ptr<core::Signal> Driver::upload(core::Memory& to, std::size_t offset, const std::byte* from,
                                             std::size_t bytes) {
  if (address_of(to) + offset != from) std::memcpy(address_of(to) + offset, from, bytes);
  return mark();
}

std::shared_ptr<core::Signal> Driver::download(std::byte* to, core::Memory& from, std::size_t offset,
                                               std::size_t bytes) {
  if (address_of(from) + offset != to) std::memcpy(to, address_of(from) + offset, bytes);
  return mark();
}

void Driver::fill(core::Memory& memory, std::size_t offset, std::size_t bytes, std::byte value) {
  std::fill_n(address_of(memory) + offset, bytes, value);
}

void Driver::copy(core::Memory& to, std::size_t to_offset, core::Memory& from, std::size_t from_offset,
                  std::size_t bytes) {
  std::memcpy(address_of(to) + to_offset, address_of(from) + from_offset, bytes);
}

std::shared_ptr<core::Signal> Driver::launch(core::Entry& entry, const Range& range,
                                             std::span<const core::BoundArgument> arguments,
                                             core::Timing timing) {
  const auto& kernel = static_cast<const Entry&>(entry);
  const Extents group = kernel.group_for(range);
  abi::Work work{.range = {.work_dim = range.global.rank()}};
  std::size_t groups = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    work.range.offsets[axis] = core::offset_along(range, axis);
    work.range.group_counts[axis] = range.global[axis] / group[axis];
    work.range.local_sizes[axis] = group[axis];
    if (work.range.group_counts[axis] > PTRDIFF_MAX / groups)
      throw UnsupportedError(
          fmt::format("{} is launched with more work-groups than {} can count", entry.info.name, info_.id));
    groups *= work.range.group_counts[axis];
  }

  const std::scoped_lock lock(launch_mutex_);
  const auto watch = kernel.instrumentation == Instrumentation::sanitizers
                         ? std::make_unique<WatchedMemory>(kernel, work.range.work_dim)
                         : nullptr;
  const Parameters parameters(arguments, watch.get());
  work.arguments = parameters.addresses();
  work.buffers = parameters.buffers().data();
  work.buffer_count = parameters.buffers().size();

  // Work-groups start in order, so one may wait for an earlier one's result.
  const Threads threads(info_.compute_units, info_.id);
  const Loop loop{.parallel = kernel.instrumentation == Instrumentation::none,
                  .schedule = Schedule::dynamic,
                  .chunk = groups / (kChunksPerThread * info_.compute_units)};
  const double start = timing == core::Timing::none ? 0 : core::now();
  share_loop(groups, loop,
             [&](Turns& turns) { run_groups(kernel, work, parameters.local_bytes(), watch.get(), turns); });
  return timing == core::Timing::none ? nullptr : std::make_shared<Signal>(start);
}

std::shared_ptr<core::Signal> Driver::mark() { return std::make_shared<Signal>(); }

void Driver::with_native_queue(const std::function<void(void*)>&) {
  throw UnsupportedError(info_.id + " has no native queue: use an array's read() and write()");
}

void Driver::launch_bare(core::Entry&, core::Memory&, std::size_t) {
  throw UnsupportedError(info_.id + " has no vendor's API to launch through");
}

}  // namespace polykern::cpu
