#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory_resource>
#include <polykern/error.hpp>

#include "runtime/core/clock.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/target/translation.hpp"
#include "runtime/translate/formats.hpp"

namespace polykern::cuda {
namespace {

constexpr std::size_t kLocalAlignment = 128;

class Signal final : public core::Signal {
 public:
  explicit Signal(std::shared_ptr<Events> events) : events_(std::move(events)) {
    queued_at = core::now();
    marks_end = false;
  }

  void record_start(CUstream stream) { start_ = events_->record(stream, true); }
  void record_end(CUstream stream, bool is_timed = true) {
    end_ = events_->record(stream, is_timed);
    marks_end = true;
  }

  void wait() override {
    if (!has_succeeded_) events_->context().call("a queued command", &Api::cuEventSynchronize, latest());
    has_succeeded_ = true;
  }
  bool done() override {
    // Asking for a time takes 0.1 us and no lock, and a query 1.4 us.
    if (!has_succeeded_ && latest_is_timed() && events_->seconds_between(latest(), latest()))
      has_succeeded_ = true;
    const CUresult code =
        has_succeeded_ ? CUDA_SUCCESS : events_->context().attempt(&Api::cuEventQuery, latest());
    if (code == CUDA_SUCCESS) has_succeeded_ = true;
    return code != CUDA_ERROR_NOT_READY;
  }

  std::optional<double> seconds_until(const core::Signal& last) const override {
    const std::optional<double> seconds =
        events_->seconds_between(earliest(), static_cast<const Signal&>(last).latest());
    return seconds > 0 ? seconds : std::nullopt;
  }
  double started_at() const override { return events_->host_time_of(earliest()); }

 private:
  bool latest_is_timed() const { return !end_ || end_.get_deleter().is_timed; }
  CUevent earliest() const { return start_ ? start_.get() : end_.get(); }
  CUevent latest() const { return end_ ? end_.get() : start_.get(); }

  std::shared_ptr<Events> events_;
  Events::Recorded start_;
  Events::Recorded end_;
  std::atomic<bool> has_succeeded_{false};
};

std::shared_ptr<core::Signal> end_of(CUstream stream, const std::shared_ptr<Events>& events, bool is_timed) {
  auto signal = std::make_shared<Signal>(events);
  signal->record_end(stream, is_timed);
  return signal;
}

/// A launch's arguments, as cuLaunchKernel takes them. A CUDA kernel reads none past its own.
class Parameters {
 public:
  Parameters(std::span<const core::BoundArgument> arguments, Launch& launch, std::size_t shared_bytes)
      : shared_bytes_(shared_bytes) {
    addresses_.reserve(arguments.size() + 1);
    for (const core::BoundArgument& bound : arguments)
      addresses_.push_back(address_for(*bound.argument, bound.memory));
    addresses_.push_back(&launch);
  }

  void** addresses() { return addresses_.data(); }
  std::size_t shared_bytes() const { return shared_bytes_; }

 private:
  template <class T>
  void* kept(const T& value) {
    return std::pmr::polymorphic_allocator<>(&arena_).template new_object<T>(value);
  }

  void* address_for(const Argument& argument, const core::Memory* memory) {
    const core::ArgumentKind kind = core::Internals::kind(argument);
    if (kind == core::ArgumentKind::value)
      return const_cast<std::byte*>(core::Internals::value(argument).data());
    if (kind == core::ArgumentKind::sampler) return kept(translate::sampler_bits(argument));
    if (kind == core::ArgumentKind::local) {
      const std::uint64_t offset = round_up(shared_bytes_, kLocalAlignment);
      shared_bytes_ = offset + core::Internals::local_bytes(argument);
      return kept(offset);
    }
    const CUdeviceptr address = memory != nullptr ? address_of(*memory) : 0;
    return core::Internals::image_format(argument) ? kept(translate::image_argument(argument, address))
                                                   : kept(address);
  }

  std::array<std::byte, 1024> room_;  // avoids a heap allocation per launch
  std::pmr::monotonic_buffer_resource arena_{room_.data(), room_.size()};
  std::pmr::vector<void*> addresses_ = std::pmr::vector<void*>(&arena_);
  std::size_t shared_bytes_;
};

}  // namespace

Driver::Driver(CUdevice device, DeviceInfo info)
    : info_(std::move(info)),
      context_(std::make_shared<Context>(device, fmt::format("{} ({})", info_.id, info_.name))),
      compute_(make_stream()),
      uploads_(make_stream()),
      downloads_(make_stream()),
      events_(std::make_shared<Events>(context_, make_stream())) {}

StreamHandle Driver::make_stream() const {
  CUstream stream = nullptr;
  context_->call("cuStreamCreate", &Api::cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return {stream, {context_}};
}

std::shared_ptr<core::Signal> Driver::upload(core::Memory& to, std::size_t offset, const std::byte* from,
                                             std::size_t bytes) {
  context_->call("cuMemcpyHtoDAsync", &Api::cuMemcpyHtoDAsync, address_of(to) + offset, from, bytes,
                 uploads_.get());
  return end_of(uploads_.get(), events_, /*is_timed=*/false);
}

std::shared_ptr<core::Signal> Driver::download(std::byte* to, core::Memory& from, std::size_t offset,
                                               std::size_t bytes) {
  context_->call("cuMemcpyDtoHAsync", &Api::cuMemcpyDtoHAsync, to, address_of(from) + offset, bytes,
                 downloads_.get());
  return end_of(downloads_.get(), events_, /*is_timed=*/false);
}

void Driver::fill(core::Memory& memory, std::size_t offset, std::size_t bytes, std::byte value) {
  context_->call("cuMemsetD8Async", &Api::cuMemsetD8Async, address_of(memory) + offset,
                 static_cast<unsigned char>(value), bytes, compute_.get());
}

void Driver::copy(core::Memory& to, std::size_t to_offset, core::Memory& from, std::size_t from_offset,
                  std::size_t bytes) {
  context_->call("cuMemcpyDtoDAsync", &Api::cuMemcpyDtoDAsync, address_of(to) + to_offset,
                 address_of(from) + from_offset, bytes, compute_.get());
}

std::shared_ptr<core::Signal> Driver::launch(core::Entry& entry, const Range& range,
                                             std::span<const core::BoundArgument> arguments,
                                             core::Timing timing) {
  const auto& kernel = static_cast<const Entry&>(entry);
  const Extents group = kernel.group_for(range);
  std::array<std::size_t, 3> groups{};
  Launch launch{.work_dim = range.global.rank()};
  for (unsigned axis = 0; axis < 3; ++axis) {
    groups[axis] = range.global[axis] / group[axis];
    launch.offsets[axis] = core::offset_along(range, axis);
    // A translated kernel can be told where its grid starts, so a tall range takes several.
    const std::size_t limit = info_.max_groups[kernel.translated ? 0 : axis];
    if (groups[axis] <= limit) continue;
    throw UnsupportedError(
        fmt::format("{} needs {} work-groups along axis {}, and the grid limit on {} is {}", entry.info.name,
                    groups[axis], axis, context_->label(), limit));
  }
  launch.group_counts = {static_cast<std::uint32_t>(groups[1]), static_cast<std::uint32_t>(groups[2])};
  Parameters parameters(arguments, launch, kernel.moved_shared_bytes + range.shared_bytes);

  std::shared_ptr<Signal> signal;
  if (timing == core::Timing::start || timing == core::Timing::whole) {
    signal = std::make_shared<Signal>(events_);
    if (idle_launches_.is_due(signal->queued_at) && kernel.idle != nullptr)
      enqueue(kernel.idle, {1, 1, 1}, 1, 0, nullptr);
    signal->record_start(compute_.get());
  }
  const auto [most_x, most_y, most_z] = info_.max_groups;
  for (std::size_t z = 0; z < groups[2]; z += most_z) {
    for (std::size_t y = 0; y < groups[1]; y += most_y) {
      launch.first_groups = {static_cast<std::uint32_t>(y), static_cast<std::uint32_t>(z)};
      enqueue(kernel.function, {groups[0], std::min(groups[1] - y, most_y), std::min(groups[2] - z, most_z)},
              group, parameters.shared_bytes(), parameters.addresses());
    }
  }
  if (timing == core::Timing::whole) signal->record_end(compute_.get());
  return signal;
}

void Driver::enqueue(CUfunction function, const std::array<std::size_t, 3>& grid, const Extents& group,
                     std::size_t shared_bytes, void** parameters) {
  const auto attempt = [&] {
    return api().cuLaunchKernel(function, grid[0], grid[1], grid[2], group[0], group[1], group[2],
                                shared_bytes, compute_.get(), parameters, nullptr);
  };
  // A driver that takes the context from the stream saves us a push and a pop. Any other queues nothing.
  CUresult code = launches_need_context_ ? CUDA_ERROR_INVALID_CONTEXT : attempt();
  if (code != CUDA_SUCCESS) {
    const Context::Current current(*context_);
    code = attempt();
    if (code == CUDA_SUCCESS) launches_need_context_.store(true, std::memory_order_relaxed);
  }
  context_->check(code, "cuLaunchKernel");
}

std::shared_ptr<core::Signal> Driver::mark() { return end_of(compute_.get(), events_, /*is_timed=*/true); }

void Driver::with_native_queue(const std::function<void(void*)>& use) {
  const Context::Current current(*context_);
  use(compute_.get());
}

void Driver::join(void* stream) {
  const auto order = [&](CUstream first, CUstream then) {
    context_->call("cuStreamWaitEvent", &Api::cuStreamWaitEvent, then,
                   events_->record(first, /*is_timed=*/false).get(), 0U);
  };
  order(static_cast<CUstream>(stream), compute_.get());
  order(compute_.get(), static_cast<CUstream>(stream));
}

void Driver::finish_all() { context_->call("a queued command", &Api::cuCtxSynchronize); }

void Driver::launch_bare(core::Entry& entry, core::Memory& argument, std::size_t count) {
  const Context::Current current(*context_);
  CUdeviceptr address = address_of(argument);
  Launch launch{.group_counts = {1, 1}};
  std::array<void*, 2> parameters{&address, &launch};
  for (std::size_t launched = 0; launched < count; ++launched) {
    context_->check(api().cuLaunchKernel(static_cast<Entry&>(entry).function, 1, 1, 1, 1, 1, 1, 0,
                                         compute_.get(), parameters.data(), nullptr),
                    "cuLaunchKernel");
  }
  context_->check(api().cuStreamSynchronize(compute_.get()), "cuStreamSynchronize");
}

void Driver::finish() { context_->call("a queued command", &Api::cuStreamSynchronize, compute_.get()); }

}  // namespace polykern::cuda
