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
  Signal(EventHandle event, std::string device, Turns turns)
      : event_(std::move(event)), device_(std::move(device)), turns_(turns) {}

  void wait() override {
    if (succeeded_) return;
    const auto turn = turns_.take();
    cl_event event = event_.get();
    const cl_int waited = api().clWaitForEvents(1, &event);
    // The event's own status says why, and some drivers report a failure nowhere else.
    if (const cl_int code = status(); code < 0) fail(code, "a queued command", device_);
    check(waited, "clWaitForEvents", device_);
    if (sequel) sequel->wait();
    succeeded_ = true;
  }

  bool done() override { return status() <= CL_COMPLETE && (!sequel || sequel->done()); }

  std::optional<double> seconds_until(const core::Signal& last) const override {
    const auto start =
        query<cl_ulong>(api().clGetEventProfilingInfo, event_.get(), CL_PROFILING_COMMAND_START);
    const auto end = query<cl_ulong>(api().clGetEventProfilingInfo,
                                     static_cast<const Signal&>(last).event_.get(), CL_PROFILING_COMMAND_END);
    if (start == 0 || end <= start) return std::nullopt;
    return static_cast<double>(end - start) * 1e-9;
  }

  std::shared_ptr<core::Signal>
      sequel;  ///< The end of work that belongs to the command, but not to its time.

 private:
  cl_int status() const {
    return query<cl_int>(api().clGetEventInfo, event_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
  }

  EventHandle event_;
  std::string device_;
  Turns turns_;
  std::atomic<bool> succeeded_{false};
};

cl_int set_argument(cl_kernel kernel, cl_uint index, const core::BoundArgument& bound, Images& images) {
  const Argument& argument = *bound.argument;
  if (core::Internals::kind(argument) == core::ArgumentKind::sampler) {
    cl_sampler sampler = images.sampler_for(argument);
    return api().clSetKernelArg(kernel, index, sizeof(cl_sampler), &sampler);
  }
  if (core::Internals::kind(argument) == core::ArgumentKind::value) {
    return api().clSetKernelArg(kernel, index, core::Internals::value(argument).size(),
                                core::Internals::value(argument).data());
  }
  if (core::Internals::kind(argument) == core::ArgumentKind::local) {
    return api().clSetKernelArg(kernel, index,
                                std::max<std::size_t>(core::Internals::local_bytes(argument), 1), nullptr);
  }
  cl_mem buffer = bound.memory == nullptr ? nullptr : buffer_of(*bound.memory);
  if (core::Internals::image_format(argument)) buffer = images.image_for(argument, buffer);
  return api().clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer);
}

}  // namespace

Turns::Turns(cl_device_id device, const DeviceInfo& info) {
  if (!core::is_basic_pocl(info)) return;
  // Several runtimes may have opened the one device.
  static std::mutex guard;
  static auto& mutexes = *new std::map<cl_device_id, std::recursive_mutex>;
  const std::scoped_lock lock(guard);
  mutex_ = &mutexes[device];
}

Driver::Driver(cl_device_id device, DeviceInfo info, cl_command_queue queue)
    : device_(device),
      info_(std::move(info)),
      label_(fmt::format("{} ({})", info_.id, info_.name)),
      turns_(device, info_) {
  if (queue == nullptr) {
    const auto platform = ask<cl_platform_id>(device_, CL_DEVICE_PLATFORM);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                reinterpret_cast<cl_context_properties>(platform), 0};
    cl_int code = CL_SUCCESS;
    context_.reset(api().clCreateContext(properties, 1, &device_, nullptr, nullptr, &code));
    check(code, "clCreateContext");
    compute_ = make_queue(CL_QUEUE_PROFILING_ENABLE);
  } else {
    const auto context = query<cl_context>(api().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
    check(api().clRetainContext(context), "clRetainContext");
    context_.reset(context);
    check(api().clRetainCommandQueue(queue), "clRetainCommandQueue");
    compute_.reset(queue);
  }
  uploads_ = make_queue(0);
  downloads_ = make_queue(0);
}

QueueHandle Driver::make_queue(cl_command_queue_properties properties) const {
  cl_int code = CL_SUCCESS;
  QueueHandle queue(api().clCreateCommandQueue(context_.get(), device_, properties, &code));
  check(code, "clCreateCommandQueue");
  return queue;
}

template <class Enqueue>
std::shared_ptr<core::Signal> Driver::with_signal(cl_command_queue queue, std::string_view call,
                                                  Enqueue enqueue) {
  const auto turn = turns_.take();
  const double queued_at = core::now();
  cl_event event = nullptr;
  check_allocating(enqueue(queue, &event), call);
  auto signal = std::make_shared<Signal>(EventHandle(event), label_, turns_);
  signal->queued_at = queued_at;
  check(api().clFlush(queue), "clFlush");
  return signal;
}

std::shared_ptr<core::Signal> Driver::upload(core::Memory& to, std::size_t offset, const std::byte* from,
                                             std::size_t bytes) {
  return with_signal(uploads_.get(), "clEnqueueWriteBuffer", [&](cl_command_queue queue, cl_event* event) {
    return api().clEnqueueWriteBuffer(queue, buffer_of(to), CL_FALSE, offset, bytes, from, 0, nullptr, event);
  });
}

std::shared_ptr<core::Signal> Driver::download(std::byte* to, core::Memory& from, std::size_t offset,
                                               std::size_t bytes) {
  return with_signal(downloads_.get(), "clEnqueueReadBuffer", [&](cl_command_queue queue, cl_event* event) {
    return api().clEnqueueReadBuffer(queue, buffer_of(from), CL_FALSE, offset, bytes, to, 0, nullptr, event);
  });
}

void Driver::fill(core::Memory& memory, std::size_t offset, std::size_t bytes, std::byte value) {
  // Drivers copy the pattern once for each repeat, so a long one is much quicker.
  std::array<std::byte, 64> pattern{};
  pattern.fill(value);
  std::size_t width = pattern.size();
  while (offset % width != 0 || bytes % width != 0) width /= 2;
  const auto turn = turns_.take();
  check_allocating(api().clEnqueueFillBuffer(compute_.get(), buffer_of(memory), pattern.data(), width, offset,
                                             bytes, 0, nullptr, nullptr),
                   "clEnqueueFillBuffer");
}

void Driver::copy(core::Memory& to, core::Memory& from, std::size_t bytes) {
  const auto turn = turns_.take();
  check_allocating(api().clEnqueueCopyBuffer(compute_.get(), buffer_of(from), buffer_of(to), 0, 0, bytes, 0,
                                             nullptr, nullptr),
                   "clEnqueueCopyBuffer");
}

std::shared_ptr<core::Signal> Driver::launch(core::Entry& entry, const Range& range,
                                             std::span<const core::BoundArgument> arguments,
                                             core::Timing timing) {
  auto& kernel = static_cast<Entry&>(entry);
  const std::scoped_lock lock(kernel.mutex);
  const auto turn = turns_.take();
  Images images(context_.get(), compute_.get(), label_);
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    if (const cl_int code = set_argument(kernel.handle.get(), index, arguments[index], images);
        code != CL_SUCCESS) {
      check(code, fmt::format("setting argument {} of {}", index + 1, entry.info.name));
    }
  }
  const auto enqueue = [&](cl_command_queue queue, cl_event* event) {
    return api().clEnqueueNDRangeKernel(
        queue, kernel.handle.get(), range.global.rank(), nullptr, range.global.data(),
        range.local.rank() == 0 ? nullptr : range.local.data(), 0, nullptr, event);
  };
  std::shared_ptr<core::Signal> signal;
  if (timing == core::Timing::none) {
    check_allocating(enqueue(compute_.get(), nullptr), "clEnqueueNDRangeKernel");
  } else {
    signal = with_signal(compute_.get(), "clEnqueueNDRangeKernel", enqueue);
  }
  if (images.copy_back() && signal) static_cast<Signal&>(*signal).sequel = mark();
  return signal;
}

void Driver::launch_bare(core::Entry& entry, core::Memory& argument, std::size_t count) {
  auto& kernel = static_cast<Entry&>(entry);
  const std::scoped_lock lock(kernel.mutex);
  const auto turn = turns_.take();
  cl_command_queue queue =
      uploads_.get();  // it has no profiling, as a program that times nothing would have none
  cl_mem buffer = buffer_of(argument);
  const std::size_t one = 1;
  for (std::size_t launched = 0; launched < count; ++launched) {
    check(api().clSetKernelArg(kernel.handle.get(), 0, sizeof(cl_mem), &buffer), "clSetKernelArg");
    check(
        api().clEnqueueNDRangeKernel(queue, kernel.handle.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
  }
  check(api().clFinish(queue), "clFinish");
}

std::shared_ptr<core::Signal> Driver::mark() {
  return with_signal(compute_.get(), "clEnqueueMarkerWithWaitList",
                     [](cl_command_queue queue, cl_event* event) {
                       return api().clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
                     });
}

void Driver::finish() {
  const auto turn = turns_.take();
  check(api().clFinish(compute_.get()), "clFinish");
}

void Driver::with_native_queue(const std::function<void(void*)>& use) {
  const auto turn = turns_.take();
  use(compute_.get());
}

}  // namespace polykern::opencl
