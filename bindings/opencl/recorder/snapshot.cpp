#include "bindings/opencl/recorder/snapshot.hpp"

#include <algorithm>

#include "bindings/opencl/recorder/files.hpp"

namespace polykern::recording {

Snapshot::Snapshot(cl_command_queue queue, SeenLaunch launch, std::filesystem::path folder)
    : driver_(capturer->layer.next(queue)),
      queue_(queue),
      launch_(std::move(launch)),
      folder_(std::move(folder)),
      memory_(launch_.arguments.size()) {
  for (std::size_t index = 0; index < memory_.size(); ++index) {
    SeenArgument& argument = launch_.arguments[index];
    void* handle = nullptr;
    if (argument.value.size() != sizeof handle) continue;
    std::memcpy(&handle, argument.value.data(), sizeof handle);
    {
      const std::scoped_lock lock(capturer->mutex);
      const auto sampler = capturer->samplers.find(static_cast<cl_sampler>(handle));
      if (sampler != capturer->samplers.end()) argument.sampler = sampler->second;
      if (!capturer->memory.contains(static_cast<cl_mem>(handle))) continue;
    }
    describe(index, static_cast<cl_mem>(handle));
  }
}

Snapshot::~Snapshot() { extend(nullptr); }

void Snapshot::describe(std::size_t index, cl_mem memory) {
  const auto get = driver_.clGetMemObjectInfo;
  SeenArgument& argument = launch_.arguments[index];
  memory_[index] = memory;
  argument.stored_as = std::ranges::find(memory_, memory) - memory_.begin();
  argument.is_writable = (query<cl_mem_flags>(get, memory, CL_MEM_FLAGS) & CL_MEM_READ_ONLY) == 0;
  cl_mem whole = memory;
  for (; const cl_mem parent = query<cl_mem>(get, whole, CL_MEM_ASSOCIATED_MEMOBJECT); whole = parent)
    argument.offset += query<std::size_t>(get, whole, CL_MEM_OFFSET);
  argument.allocation = reinterpret_cast<std::uintptr_t>(whole);

  const auto type = query<cl_mem_object_type>(get, memory, CL_MEM_TYPE);
  if (type == CL_MEM_OBJECT_BUFFER) {
    argument.kind = SeenArgument::Kind::buffer;
    argument.size = query<std::size_t>(get, memory, CL_MEM_SIZE);
  } else {
    const auto extent = [&](cl_image_info name) {
      return std::max<std::size_t>(query<std::size_t>(driver_.clGetImageInfo, memory, name), 1);
    };
    const auto format = query<cl_image_format>(driver_.clGetImageInfo, memory, CL_IMAGE_FORMAT);
    argument.kind = SeenArgument::Kind::image;
    argument.channel_order = format.image_channel_order;
    argument.channel_type = format.image_channel_data_type;
    argument.region = {extent(CL_IMAGE_WIDTH)};
    if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D)
      argument.region.push_back(extent(CL_IMAGE_HEIGHT));
    if (type == CL_MEM_OBJECT_IMAGE3D) argument.region.push_back(extent(CL_IMAGE_DEPTH));
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
      argument.region.push_back(extent(CL_IMAGE_ARRAY_SIZE));
    argument.size = extent(CL_IMAGE_ELEMENT_SIZE);
    for (const std::size_t pixels : argument.region) argument.size *= pixels;
  }
  if (argument.stored_as == index) launch_.bytes += argument.size * (argument.is_writable ? 2 : 1);
}

bool Snapshot::begin() {
  const bool has_source = launch_.program.origin == SeenProgram::Origin::source;
  launch_.is_over_limit =
      has_source && !add_within(capturer->folder / kBudgetFile, static_cast<std::int64_t>(launch_.bytes),
                                capturer->request.size_limit);
  return !write_whole(folder_ / kLaunchFile, to_cbor(launch_)) && has_source && !launch_.is_over_limit;
}

void Snapshot::discard() {
  is_discarded_ = true;
  if (launch_.program.origin == SeenProgram::Origin::source && !launch_.is_over_limit)
    add_within(capturer->folder / kBudgetFile, -static_cast<std::int64_t>(launch_.bytes), UINT64_MAX);
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void Snapshot::fail(const std::string& reason) {
  if (!launch_.failure.empty() || is_discarded_) return;
  launch_.failure = reason;
  // On a full disk, these make room for the reason.
  std::error_code ignored;
  for (std::size_t index = 0; index < memory_.size(); ++index) {
    for (const Moment moment : {Moment::before, Moment::after})
      std::filesystem::remove(folder_ / argument_file(moment, index), ignored);
  }
  write_whole(folder_ / kLaunchFile, to_cbor(launch_));
}

void Snapshot::extend(cl_event event) {
  if (last_ != nullptr) driver_.clReleaseEvent(last_);
  last_ = event;
}

cl_int Snapshot::enqueue_read(std::size_t index, void* into, Events wait_list) {
  const auto chain = [&](auto function, auto... arguments) {
    const Events waits = last_ != nullptr ? Events(&last_, 1) : wait_list;
    cl_event event = nullptr;
    const cl_int code = function(queue_, arguments..., waits.size(), waits.data(), &event);
    if (code == CL_SUCCESS) extend(event);
    return code;
  };
  const SeenArgument& argument = launch_.arguments[index];
  const cl_mem memory = memory_[index];
  const bool is_image = argument.kind == SeenArgument::Kind::image;
  const std::size_t origin[3]{};
  std::size_t region[3]{1, 1, 1};
  std::ranges::copy(argument.region, region);
  cl_int code = is_image ? chain(driver_.clEnqueueReadImage, memory, CL_FALSE, origin, region, 0, 0, into)
                         : chain(driver_.clEnqueueReadBuffer, memory, CL_FALSE, 0, argument.size, into);
  if (code != CL_INVALID_OPERATION) return code;

  // The host has no access to it, but may read a copy.
  const auto context = query<cl_context>(driver_.clGetMemObjectInfo, memory, CL_MEM_CONTEXT);
  const cl_mem copy = driver_.clCreateBuffer(context, CL_MEM_READ_WRITE, argument.size, nullptr, &code);
  if (copy == nullptr) return code;
  code = is_image ? chain(driver_.clEnqueueCopyImageToBuffer, memory, copy, origin, region, 0)
                  : chain(driver_.clEnqueueCopyBuffer, reinterpret_cast<cl_mem>(argument.allocation), copy,
                          argument.offset, 0, argument.size);
  if (code == CL_SUCCESS) code = chain(driver_.clEnqueueReadBuffer, copy, CL_FALSE, 0, argument.size, into);
  driver_.clReleaseMemObject(copy);
  return code;
}

void Snapshot::read(Moment moment, Events wait_list) {
  unmarked_.push_back(moment);
  for (std::size_t index = 0; index < memory_.size() && launch_.failure.empty(); ++index) {
    const SeenArgument& argument = launch_.arguments[index];
    if (memory_[index] == nullptr || argument.stored_as != index) continue;
    unsaved_.push_back({moment, index, std::unique_ptr<char[]>(new (std::nothrow) char[argument.size])});
    char* const into = unsaved_.back().bytes.get();
    const cl_int code = into == nullptr ? CL_OUT_OF_HOST_MEMORY : enqueue_read(index, into, wait_list);
    if (code != CL_SUCCESS)
      fail("reading argument " + std::to_string(index + 1) + " gave OpenCL error " + std::to_string(code));
  }
}

bool Snapshot::has_ended() const {
  return last_ == nullptr ||
         query<cl_int>(driver_.clGetEventInfo, last_, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
}

// Writing to a CL_MEM_READ_ONLY buffer is undefined, but works on most drivers, so programs do it.
bool Snapshot::needs_saving(const Contents& contents) {
  const SeenArgument& argument = launch_.arguments[contents.argument];
  if (argument.is_writable) return true;
  const std::uint64_t hash = hash_of_bytes(contents.bytes.get(), argument.size);
  const bool is_unchanged = std::exchange(read_only_hashes_[contents.argument], hash) == hash;
  if (contents.moment == Moment::before) return true;
  if (is_unchanged) return false;
  if (!add_within(capturer->folder / kBudgetFile, static_cast<std::int64_t>(argument.size),
                  capturer->request.size_limit))
    fail("it writes to a read-only buffer, whose result would pass --size-limit");
  return true;
}

void Snapshot::save() {
  // A kernel that fails is worth keeping, with what it was given.
  const bool has_failed = last_ != nullptr && driver_.clWaitForEvents(1, &last_) != CL_SUCCESS;
  if (has_failed && std::ranges::count(unmarked_, Moment::before) != 0)
    fail("it failed, or a command that it waited for did");
  const auto is_sound = [&] { return !has_failed && !is_discarded_ && launch_.failure.empty(); };
  const auto write = [&](const std::filesystem::path& file, std::string_view bytes) {
    if (!is_sound()) return;
    if (const std::error_code error = write_whole(folder_ / file, bytes))
      fail("its arguments cannot be written to " + capturer->folder.string() + ": " + error.message());
  };
  for (const Contents& contents : unsaved_) {
    if (is_sound() && needs_saving(contents))
      write(argument_file(contents.moment, contents.argument),
            {contents.bytes.get(), launch_.arguments[contents.argument].size});
  }
  for (const Moment moment : unmarked_) write(marker_file(moment), "");
  unsaved_.clear();
  unmarked_.clear();
}

}  // namespace polykern::recording
