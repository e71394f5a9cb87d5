// The hooks of `profile` for queues, kernels and waits.
#include <pthread.h>

#include <algorithm>
#include <cstdlib>

#include "bindings/opencl/recorder/layers.hpp"
#include "bindings/opencl/recorder/profiler.hpp"

namespace polykern::recording {
namespace {

cl_command_queue noted_queue(cl_command_queue queue, std::optional<Profiler::Properties> asked) {
  if (queue == nullptr) return nullptr;
  profiler->add_queue(queue, std::move(asked));
  // Registered after the driver's own exit handlers, so it runs before them.
  [[maybe_unused]] static const int registered = std::atexit([] { profiler->at_exit(); });
  return queue;
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                              cl_int* error) {
  const auto create = profiler->layer.next(context).clCreateCommandQueue;
  if ((flags & CL_QUEUE_PROFILING_ENABLE) == 0) {
    if (const cl_command_queue queue = create(context, device, flags | CL_QUEUE_PROFILING_ENABLE, error))
      return noted_queue(queue, Profiler::Properties());
  }
  return noted_queue(create(context, device, flags, error), std::nullopt);
}

cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                              const cl_queue_properties* properties, cl_int* error) {
  const auto create = profiler->layer.next(context).clCreateCommandQueueWithProperties;
  Profiler::Properties asked, changed{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
  cl_queue_properties flags = 0;
  for (const cl_queue_properties* pair = properties; pair != nullptr && pair[0] != 0; pair += 2) {
    asked.insert(asked.end(), pair, pair + 2);
    if (pair[0] == CL_QUEUE_PROPERTIES) {
      flags = pair[1];
    } else {
      changed.insert(changed.end(), pair, pair + 2);
    }
  }
  if (properties != nullptr) asked.push_back(0);
  changed[1] |= flags;
  changed.push_back(0);
  if ((flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) == 0) {
    if (const cl_command_queue queue = create(context, device, changed.data(), error))
      return noted_queue(queue, asked);
  }
  return noted_queue(create(context, device, properties, error), std::nullopt);
}

cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info name, std::size_t capacity, void* value,
                      std::size_t* size) {
  const auto get = profiler->layer.next(queue).clGetCommandQueueInfo;
  const bool shows_profiling = name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_PROPERTIES_ARRAY;
  const std::optional<Profiler::Properties> asked =
      shows_profiling ? profiler->hidden_profiling(queue) : std::nullopt;
  if (!asked) return get(queue, name, capacity, value, size);
  std::size_t bytes = 0;
  if (const cl_int code = get(queue, name, 0, nullptr, &bytes); code != CL_SUCCESS) return code;
  const Profiler::Properties answer =
      name == CL_QUEUE_PROPERTIES_ARRAY
          ? *asked
          : Profiler::Properties{query<cl_command_queue_properties>(get, queue, name) &
                                 ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE}};
  bytes = answer.size() * sizeof(cl_queue_properties);
  if (value != nullptr && capacity < bytes) return CL_INVALID_VALUE;
  if (value != nullptr && bytes != 0) std::memcpy(value, answer.data(), bytes);
  if (size != nullptr) *size = bytes;
  return CL_SUCCESS;
}

cl_int get_profiling_info(cl_event event, cl_profiling_info name, std::size_t capacity, void* value,
                          std::size_t* size) {
  const cl_icd_dispatch& driver = profiler->layer.next(event);
  if (profiler->hides_any_profiling() && profiler->hidden_profiling(query<cl_command_queue>(
                                             driver.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE)))
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  return driver.clGetEventProfilingInfo(event, name, capacity, value, size);
}

// A kept event would keep its queue and context alive.
cl_int release_queue(cl_command_queue queue) {
  const auto release = profiler->layer.next(queue).clReleaseCommandQueue;
  profiler->collect();
  return release(queue);
}

cl_int release_context(cl_context context) {
  const auto release = profiler->layer.next(context).clReleaseContext;
  profiler->collect();
  return release(context);
}

cl_kernel create_named_kernel(cl_program program, const char* name, cl_int* error) {
  const cl_kernel kernel = profiler->layer.next(program).clCreateKernel(program, name, error);
  profiler->add_kernel(kernel);
  return kernel;
}

cl_int create_named_kernels(cl_program program, cl_uint capacity, cl_kernel* kernels, cl_uint* count) {
  return create_kernels(profiler->layer, program, capacity, kernels, count,
                        [](cl_kernel kernel) { profiler->add_kernel(kernel); });
}

cl_kernel clone_named_kernel(cl_kernel original, cl_int* error) {
  const cl_kernel kernel = profiler->layer.next(original).clCloneKernel(original, error);
  profiler->add_kernel(kernel);
  return kernel;
}

cl_int time_range(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const std::size_t* offset,
                  const std::size_t* global, const std::size_t* local, cl_uint waits,
                  const cl_event* wait_list, cl_event* event) {
  Record record{Activity::kernel};
  return profiler->command(queue, event, record, kernel, [&](const cl_icd_dispatch& driver, cl_event* made) {
    return driver.clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, waits, wait_list, made);
  });
}

cl_int time_task(cl_command_queue queue, cl_kernel kernel, cl_uint waits, const cl_event* wait_list,
                 cl_event* event) {
  Record record{Activity::kernel};
  return profiler->command(queue, event, record, kernel, [&](const cl_icd_dispatch& driver, cl_event* made) {
    return driver.clEnqueueTask(queue, kernel, waits, wait_list, made);
  });
}

template <class Wait>
cl_int timed_wait(std::uint32_t name, Wait wait) {
  Record record{.activity = Activity::wait, .name = name, .called = now()};
  const cl_int code = wait();
  record.returned = now();
  profiler->add_call(record);
  profiler->after_wait(record.returned - record.called);
  return code;
}

cl_int time_finish(cl_command_queue queue) {
  static const std::uint32_t name = profiler->index_of("clFinish");
  return timed_wait(name, [&] { return profiler->layer.next(queue).clFinish(queue); });
}

cl_int time_wait_for_events(cl_uint count, const cl_event* events) {
  static const std::uint32_t name = profiler->index_of("clWaitForEvents");
  // The loader came here through the first event.
  return timed_wait(name, [&] { return profiler->layer.next(events[0]).clWaitForEvents(count, events); });
}

}  // namespace

void start_profile(const std::vector<cl_platform_id>& platforms, const char* folder) {
  const auto is_thread_safe = [](cl_platform_id platform) {
    return query_text(dispatch_of(platform)->clGetPlatformInfo, platform, CL_PLATFORM_NAME) != "Oclgrind";
  };
  profiler = new Profiler(folder, std::ranges::all_of(platforms, is_thread_safe));
  pthread_atfork([] { profiler->before_fork(); }, [] { profiler->after_fork(false); },
                 [] { profiler->after_fork(true); });
  cl_icd_dispatch hooks{};
  hooks.clCreateCommandQueue = create_queue;
  hooks.clCreateCommandQueueWithProperties = create_queue_with_properties;
  hooks.clGetCommandQueueInfo = get_queue_info;
  hooks.clGetEventProfilingInfo = get_profiling_info;
  hooks.clReleaseCommandQueue = release_queue;
  hooks.clReleaseContext = release_context;
  hooks.clCreateKernel = create_named_kernel;
  hooks.clCreateKernelsInProgram = create_named_kernels;
  hooks.clCloneKernel = clone_named_kernel;
  hooks.clEnqueueNDRangeKernel = time_range;
  hooks.clEnqueueTask = time_task;
  hooks.clFinish = time_finish;
  hooks.clWaitForEvents = time_wait_for_events;
  add_transfer_hooks(hooks);
  add_build_hooks(hooks);
  for (const cl_platform_id platform : platforms) profiler->layer.install(platform, hooks);
}

}  // namespace polykern::recording
