#include <fmt/core.h>

#include <atomic>
#include <map>

#include "runtime/core/clock.hpp"
#include "runtime/core/emulators.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/opencl/driver.hpp"
#include "runtime/opencl/images.hpp"

namespace polykern::opencl {
namespace {

class Signal final : public core::Signal {
 public:
  Signal(cl::Event event, std::string device, DeviceMutex mutex)
      : event_(std::move(event)), device_(std::move(device)), mutex_(mutex) {}

  void wait() override {
    if (succeeded_) return;
    const auto held = mutex_.hold();
    const cl_int waited = event_.wait();
    // The event's own status says why, and some drivers report a failure nowhere else.
    if (const cl_int code = status(); code < 0) fail(code, "a queued command", device_);
    check(waited, "clWaitForEvents", device_);
    if (epilogue) epilogue->wait();
    succeeded_ = true;
  }

  bool done() override { return status() <= CL_COMPLETE && (!epilogue || epilogue->done()); }

  std::optional<double> seconds_until(const core::Signal& last) const override {
    const cl_ulong start = time_of(CL_PROFILING_COMMAND_START);
    const cl_ulong end = static_cast<const Signal&>(last).time_of(CL_PROFILING_COMMAND_END);
    if (start == 0 || end <= start) return std::nullopt;
    return static_cast<double>(end - start) * 1e-9;
  }

  double started_at() const override {
    const cl_ulong queued = time_of(CL_PROFILING_COMMAND_QUEUED);
    const cl_ulong start = time_of(CL_PROFILING_COMMAND_START);
    return queued_at + (queued != 0 && start > queued ? static_cast<double>(start - queued) * 1e-9 : 0);
  }

  /// Follows the copies out of images, which complete the launch but are not timed with it.
  std::shared_ptr<core::Signal> epilogue;

 private:
  cl_ulong time_of(cl_profiling_info moment) const {
    cl_ulong time = 0;
    event_.getProfilingInfo(moment, &time);
    return time;
  }
  cl_int status() const { return query<CL_EVENT_COMMAND_EXECUTION_STATUS>(event_); }

  cl::Event event_;
  std::string device_;
  DeviceMutex mutex_;
  std::atomic<bool> succeeded_{false};
};

cl_int set_argument(cl::Kernel& kernel, cl_uint index, const core::BoundArgument& bound, Images& images) {
  using core::Internals;
  const Argument& argument = *bound.argument;
  const core::ArgumentKind kind = Internals::kind(argument);
  if (kind == core::ArgumentKind::sampler) return kernel.setArg(index, images.sampler_for(argument));
  if (kind == core::ArgumentKind::value)
    return kernel.setArg(index, Internals::value(argument).size(), Internals::value(argument).data());
  if (kind == core::ArgumentKind::local)
    return kernel.setArg(index, cl::Local(std::max<std::size_t>(Internals::local_bytes(argument), 1)));
  if (Internals::image_format(argument))
    return kernel.setArg(index, images.image_for(argument, bound.memory));
  if (bound.memory == nullptr) return kernel.setArg(index, cl::Buffer());
  return kernel.setArg(index, buffer_of(*bound.memory));
}

// A kernel keeps its arguments from one launch to the next, so only those that differ cost a driver call.
cl_int update_argument(Entry& entry, cl_uint index, const core::BoundArgument& bound, Images& images) {
  using core::Internals;
  const Argument& argument = *bound.argument;
  const bool is_buffer = bound.memory != nullptr && !Internals::image_format(argument);
  const std::uint64_t buffer = is_buffer ? static_cast<Buffer&>(*bound.memory).serial_number : 0;
  std::string_view value;
  if (Internals::kind(argument) == core::ArgumentKind::value)
    value = {reinterpret_cast<const char*>(Internals::value(argument).data()),
             Internals::value(argument).size()};
  Entry::Setting& setting = entry.settings[index];
  if (is_buffer ? setting.buffer == buffer : !value.empty() && setting.value == value) return CL_SUCCESS;
  setting.buffer = 0;
  setting.value.clear();
  const cl_int code = set_argument(entry.kernel, index, bound, images);
  if (code == CL_SUCCESS) {
    setting.buffer = buffer;
    setting.value = value;
  }
  return code;
}

cl::NDRange nd_range(const Extents& extents) {
  const std::size_t* size = extents.data();
  if (extents.rank() == 3) return {size[0], size[1], size[2]};
  if (extents.rank() == 2) return {size[0], size[1]};
  return extents.rank() == 1 ? cl::NDRange(size[0]) : cl::NullRange;
}

}  // namespace

DeviceMutex::DeviceMutex(cl_device_id device, const DeviceInfo& info) {
  if (!core::is_basic_pocl(info)) return;
  // Several runtimes may have opened the one device.
  static std::mutex guard;
  static auto& mutexes = *new std::map<cl_device_id, std::recursive_mutex>;
  const std::scoped_lock lock(guard);
  mutex_ = &mutexes[device];
}

Driver::Driver(cl::Device device, DeviceInfo info, cl_command_queue queue)
    : device_(std::move(device)),
      info_(std::move(info)),
      label_(fmt::format("{} ({})", info_.id, info_.name)),
      mutex_(device_(), info_) {
  if (queue == nullptr) {
    const cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform_of(device_)()), 0};
    cl_int code = CL_SUCCESS;
    context_ = cl::Context(device_, properties, nullptr, nullptr, &code);
    check(code, "clCreateContext");
    compute_ = make_queue(CL_QUEUE_PROFILING_ENABLE);
  } else {
    compute_ = cl::CommandQueue(queue, /*retainObject=*/true);
    check(compute_.getInfo(CL_QUEUE_CONTEXT, &context_), "clGetCommandQueueInfo");
  }
  uploads_ = make_queue(0);
  downloads_ = make_queue(0);
}

cl::CommandQueue Driver::make_queue(cl_command_queue_properties properties) const {
  cl_int code = CL_SUCCESS;
  cl::CommandQueue queue(context_, device_, properties, &code);
  check(code, "clCreateCommandQueue");
  return queue;
}

template <class Enqueue>
std::shared_ptr<core::Signal> Driver::with_signal(const cl::CommandQueue& queue, std::string_view call,
                                                  Enqueue enqueue) {
  const auto held = mutex_.hold();
  const double queued_at = core::now();
  cl::Event event;
  check_allocating(enqueue(&event), call);
  auto signal = std::make_shared<Signal>(std::move(event), label_, mutex_);
  signal->queued_at = queued_at;
  check(queue.flush(), "clFlush");
  return signal;
}

std::shared_ptr<core::Signal> Driver::upload(core::Memory& to, std::size_t offset, const std::byte* from,
                                             std::size_t bytes) {
  idle_launches_.note_transfer();
  return with_signal(uploads_, "clEnqueueWriteBuffer", [&](cl::Event* event) {
    return uploads_.enqueueWriteBuffer(buffer_of(to), CL_FALSE, offset, bytes, from, nullptr, event);
  });
}

std::shared_ptr<core::Signal> Driver::download(std::byte* to, core::Memory& from, std::size_t offset,
                                               std::size_t bytes) {
  idle_launches_.note_transfer();
  return with_signal(downloads_, "clEnqueueReadBuffer", [&](cl::Event* event) {
    return downloads_.enqueueReadBuffer(buffer_of(from), CL_FALSE, offset, bytes, to, nullptr, event);
  });
}

void Driver::fill(core::Memory& memory, std::size_t offset, std::size_t bytes, std::byte value) {
  // Drivers copy the pattern once per repeat, so a long one is much faster. CLHPP takes only fixed lengths.
  std::array<std::byte, 64> pattern{};
  pattern.fill(value);
  std::size_t width = pattern.size();
  while (offset % width != 0 || bytes % width != 0) width /= 2;
  const auto held = mutex_.hold();
  check_allocating(clEnqueueFillBuffer(compute_(), buffer_of(memory)(), pattern.data(), width, offset, bytes,
                                       0, nullptr, nullptr),
                   "clEnqueueFillBuffer");
}

void Driver::copy(core::Memory& to, std::size_t to_offset, core::Memory& from, std::size_t from_offset,
                  std::size_t bytes) {
  const auto held = mutex_.hold();
  check_allocating(compute_.enqueueCopyBuffer(buffer_of(from), buffer_of(to), from_offset, to_offset, bytes),
                   "clEnqueueCopyBuffer");
}

std::shared_ptr<core::Signal> Driver::launch(core::Entry& entry, const Range& range,
                                             std::span<const core::BoundArgument> arguments,
                                             core::Timing timing) {
  auto& own = static_cast<Entry&>(entry);
  const std::scoped_lock lock(own.mutex);
  const auto held = mutex_.hold();
  Images images(context_, compute_, label_);
  own.settings.resize(arguments.size());
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    if (const cl_int code = update_argument(own, index, arguments[index], images); code != CL_SUCCESS)
      check(code, fmt::format("setting argument {} of {}", index + 1, entry.info.name));
  }
  const cl::NDRange offset(core::offset_along(range, 0), core::offset_along(range, 1),
                           core::offset_along(range, 2));
  const auto enqueue = [&](cl::Event* event) {
    return compute_.enqueueNDRangeKernel(own.kernel, offset, nd_range(range.global), nd_range(range.local),
                                         nullptr, event);
  };
  const bool starts_clock = timing == core::Timing::start || timing == core::Timing::whole;
  if (starts_clock && own.idle() != nullptr && idle_launches_.is_due(core::now()))
    check_allocating(compute_.enqueueNDRangeKernel(own.idle, cl::NullRange, 1, 1), "clEnqueueNDRangeKernel");
  std::shared_ptr<core::Signal> signal;
  if (timing == core::Timing::none) {
    check_allocating(enqueue(nullptr), "clEnqueueNDRangeKernel");
  } else {
    signal = with_signal(compute_, "clEnqueueNDRangeKernel", enqueue);
  }
  if (images.copy_back() && signal) static_cast<Signal&>(*signal).epilogue = mark();
  return signal;
}

void Driver::launch_bare(core::Entry& entry, core::Memory& argument, std::size_t count) {
  cl::Kernel& kernel = static_cast<Entry&>(entry).kernel;
  const std::scoped_lock lock(static_cast<Entry&>(entry).mutex);
  const auto held = mutex_.hold();
  static_cast<Entry&>(entry).settings.clear();
  // The upload queue has profiling off, like the queue of a program that times nothing.
  for (std::size_t launched = 0; launched < count; ++launched) {
    check(kernel.setArg(0, buffer_of(argument)), "clSetKernelArg");
    check(uploads_.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1), "clEnqueueNDRangeKernel");
  }
  check(uploads_.finish(), "clFinish");
}

std::shared_ptr<core::Signal> Driver::mark() {
  return with_signal(compute_, "clEnqueueMarkerWithWaitList",
                     [&](cl::Event* event) { return compute_.enqueueMarkerWithWaitList(nullptr, event); });
}

void Driver::finish() {
  const auto held = mutex_.hold();
  check(compute_.finish(), "clFinish");
}

void Driver::with_native_queue(const std::function<void(void*)>& use) {
  const auto held = mutex_.hold();
  use(compute_());
}

}  // namespace polykern::opencl
