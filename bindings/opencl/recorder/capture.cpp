// The hooks of `capture` for launches: which to take, and how, without changing what the program does.
#include <pthread.h>

#include <algorithm>
#include <cstdlib>

#include "bindings/opencl/recorder/files.hpp"
#include "bindings/opencl/recorder/layers.hpp"
#include "bindings/opencl/recorder/snapshot.hpp"

namespace polykern::recording {
namespace {

using Axes = std::span<const std::size_t>;

void save_deferred() {
  std::vector<std::shared_ptr<Snapshot>> waiting;
  {
    const std::scoped_lock lock(capturer->mutex);
    waiting.swap(capturer->deferred);
  }
  for (std::shared_ptr<Snapshot>& snapshot : waiting) {
    if (snapshot->has_ended()) {
      snapshot->save();
    } else {
      const std::scoped_lock lock(capturer->mutex);
      capturer->deferred.push_back(std::move(snapshot));
    }
  }
}

void defer(std::shared_ptr<Snapshot> snapshot) {
  // Registered after the driver's own exit handlers, so it runs before them.
  [[maybe_unused]] static const int registered = std::atexit(save_deferred);
  const std::scoped_lock lock(capturer->mutex);
  capturer->deferred.push_back(std::move(snapshot));
}

Capturer::Identity identity_of(cl_kernel kernel) {
  std::unique_lock lock(capturer->mutex);
  Capturer::Identity identity = capturer->kernels[kernel].identity;
  lock.unlock();
  if (identity.program != nullptr) return identity;
  const auto get = capturer->layer.next(kernel).clGetKernelInfo;
  identity = {query_text(get, kernel, CL_KERNEL_FUNCTION_NAME),
              known_program(query<cl_program>(get, kernel, CL_KERNEL_PROGRAM))};
  lock.lock();
  return capturer->kernels[kernel].identity = identity;
}

// One for each parameter, whether or not it has been set.
std::vector<SeenArgument> arguments_of(cl_kernel kernel) {
  std::unique_lock lock(capturer->mutex);
  std::vector<SeenArgument> arguments = capturer->kernels[kernel].arguments;
  lock.unlock();
  arguments.resize(query<cl_uint>(capturer->layer.next(kernel).clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  return arguments;
}

std::uint64_t count_launch(const Capturer::Identity& kernel, int change) {
  const std::scoped_lock lock(capturer->mutex);
  return capturer->launches[{kernel.name, kernel.program->hash}] += change;
}

// Null unless the launch is wanted, and no other process has taken it.
std::shared_ptr<Snapshot> claim(cl_command_queue queue, cl_kernel handle, const Capturer::Identity& kernel,
                                std::uint64_t number, Axes offset, Axes global, Axes local) {
  const Request& request = capturer->request;
  if (number == 1)
    write_whole(capturer->folder / kLaunchedFolder / std::to_string(hash_of(kernel.name)), kernel.name);
  if (!request.kernels.empty() && std::ranges::count(request.kernels, kernel.name) == 0) return nullptr;
  if (std::ranges::count(request.launches, number) == 0) return nullptr;
  const std::filesystem::path folder =
      capturer->folder / kLaunchesFolder /
      (std::to_string(hash_of(kernel.name, kernel.program->hash)) + '-' + std::to_string(number));
  if (std::error_code error; !std::filesystem::create_directory(folder, error)) return nullptr;

  const cl_icd_dispatch& driver = capturer->layer.next(queue);
  const auto device = query<cl_device_id>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  const auto platform = query<cl_platform_id>(driver.clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  SeenLaunch launch{.kernel = kernel.name,
                    .number = number,
                    .time = now(),
                    .device = trimmed(query_text(driver.clGetDeviceInfo, device, CL_DEVICE_NAME)),
                    .platform = trimmed(query_text(driver.clGetPlatformInfo, platform, CL_PLATFORM_NAME)),
                    .version = query_text(driver.clGetDeviceInfo, device, CL_DEVICE_VERSION),
                    .extensions = query_text(driver.clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS),
                    .global = {global.begin(), global.end()},
                    .local = {local.begin(), local.end()},
                    .offset = {offset.begin(), offset.end()},
                    .program = kernel.program->seen,
                    .arguments = arguments_of(handle)};
  for (const auto& feature :
       query_list<cl_name_version>(driver.clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_FEATURES))
    launch.extensions.append(" ").append(feature.name);
  return std::make_shared<Snapshot>(queue, std::move(launch), folder);
}

// Whether waiting for a command now cannot hold up what it waits for. Other queues are flushed to that end.
bool can_wait_for(Events wait_list) {
  if (has_open_user_events()) return false;
  for (const cl_event event : wait_list) {
    const cl_icd_dispatch& driver = capturer->layer.next(event);
    if (const auto queue = query<cl_command_queue>(driver.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE))
      driver.clFlush(queue);
  }
  return true;
}

// `enqueue` takes a wait list and a place for the event.
template <class Enqueue>
cl_int launch_between_reads(const std::shared_ptr<Snapshot>& snapshot, Events wait_list, cl_event* wanted,
                            Enqueue enqueue) {
  const bool waits = can_wait_for(wait_list);
  snapshot->read(Moment::before, wait_list);
  if (waits) snapshot->save();  // in case the kernel ends the process
  cl_event launched = nullptr;
  const cl_int code =
      enqueue(waits || snapshot->last() == nullptr ? wait_list : Events(&snapshot->last(), 1), &launched);
  if (code == CL_SUCCESS) {
    const cl_icd_dispatch& driver = capturer->layer.next(launched);
    driver.clRetainEvent(launched);
    snapshot->extend(launched);
    snapshot->read(Moment::after, {});
    // If the reads are left to run, whatever waits for the kernel must wait for them too.
    if (wanted != nullptr && waits) driver.clRetainEvent(*wanted = launched);
    if (wanted != nullptr && !waits) *wanted = stand_in_for(launched, snapshot->last());
    driver.clReleaseEvent(launched);
  }
  waits ? snapshot->save() : defer(snapshot);
  return code;
}

template <class Enqueue>
cl_int consider_launch(cl_command_queue queue, cl_kernel handle, Axes offset, Axes global, Axes local,
                       Events wait_list, cl_event* event, Enqueue enqueue) {
  save_deferred();
  const Capturer::Identity kernel = identity_of(handle);
  const std::shared_ptr<Snapshot> snapshot =
      claim(queue, handle, kernel, count_launch(kernel, 1), offset, global, local);
  const cl_int code = snapshot && snapshot->begin()
                          ? launch_between_reads(snapshot, wait_list, event, enqueue)
                          : enqueue(wait_list, event);
  if (code == CL_SUCCESS) return code;
  count_launch(kernel, -1);
  if (snapshot) snapshot->discard();
  return code;
}

// What fails these is left to the driver to refuse.
bool is_sound(cl_kernel kernel, cl_uint waits, const cl_event* wait_list) {
  return kernel != nullptr && (waits == 0) == (wait_list == nullptr) &&
         std::count(wait_list, wait_list + waits, nullptr) == 0;
}

cl_int capture_range(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const std::size_t* offset,
                     const std::size_t* global, const std::size_t* local, cl_uint waits,
                     const cl_event* wait_list, cl_event* event) {
  const auto forward = capturer->layer.next(queue).clEnqueueNDRangeKernel;
  if (!is_sound(kernel, waits, wait_list) || axes < 1 || axes > 3 || global == nullptr ||
      std::count(global, global + axes, 0) != 0)
    return forward(queue, kernel, axes, offset, global, local, waits, wait_list, event);
  const auto given = [&](const std::size_t* sizes) { return Axes(sizes, sizes == nullptr ? 0 : axes); };
  return consider_launch(queue, kernel, given(offset), given(global), given(local), {wait_list, waits}, event,
                         [&](Events after, cl_event* made) {
                           return forward(queue, kernel, axes, offset, global, local, after.size(),
                                          after.data(), made);
                         });
}

cl_int capture_task(cl_command_queue queue, cl_kernel kernel, cl_uint waits, const cl_event* wait_list,
                    cl_event* event) {
  constexpr std::size_t kOne[]{1};
  const auto forward = capturer->layer.next(queue).clEnqueueTask;
  if (!is_sound(kernel, waits, wait_list)) return forward(queue, kernel, waits, wait_list, event);
  return consider_launch(
      queue, kernel, {}, kOne, kOne, {wait_list, waits}, event,
      [&](Events after, cl_event* made) { return forward(queue, kernel, after.size(), after.data(), made); });
}

cl_int finish_and_save(cl_command_queue queue) {
  const cl_int code = capturer->layer.next(queue).clFinish(queue);
  save_deferred();
  return code;
}

cl_int wait_and_save(cl_uint count, const cl_event* events) {
  const cl_int code = capturer->layer.next(events[0]).clWaitForEvents(count, events);
  save_deferred();
  return code;
}

// A forked child must not touch the driver's events, so its parent's snapshots are set aside for good.
void unlock_in_child() {
  static auto* const inherited = new std::vector<std::shared_ptr<Snapshot>>;
  std::ranges::move(std::exchange(capturer->deferred, {}), std::back_inserter(*inherited));
  capturer->mutex.unlock();
}

}  // namespace

void start_capture(const std::vector<cl_platform_id>& platforms, const char* folder) {
  const std::optional<std::string> request = read_whole(std::filesystem::path(folder) / kRequestFile);
  if (!request) return;  // this process has outlived the capture
  capturer = new Capturer{.folder = folder, .request = core::Json::from_cbor(*request).get<Request>()};
  pthread_atfork([] { capturer->mutex.lock(); }, [] { capturer->mutex.unlock(); }, unlock_in_child);
  cl_icd_dispatch hooks{};
  hooks.clEnqueueNDRangeKernel = capture_range;
  hooks.clEnqueueTask = capture_task;
  hooks.clFinish = finish_and_save;
  hooks.clWaitForEvents = wait_and_save;
  add_object_hooks(hooks);
  add_program_hooks(hooks);
  add_event_hooks(hooks);
  for (const cl_platform_id platform : platforms) capturer->layer.install(platform, hooks);
}

}  // namespace polykern::recording
