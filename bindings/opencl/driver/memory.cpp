#include "memory.hpp"

#include "answer.hpp"
#include "movers.hpp"

namespace polykern::icd {
namespace {

HostView<std::byte> allocate_on_host(std::size_t size) {
  return AnyArray(DType::opaque, {size}).write_bytes();
}

// A part may narrow what its whole allows, and inherits what it does not say.
cl_mem_flags flags_of_part(cl_mem_flags whole, cl_mem_flags given) {
  check_memory_flags(given);
  const cl_mem_flags by_kernels = given & kKernelAccessFlags;
  const cl_mem_flags by_host = given & kHostAccessFlags;
  const bool whole_is_limited = (whole & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) != 0;
  require((given & kHostPointerFlags) == 0, CL_INVALID_VALUE);
  require(by_kernels == 0 || !whole_is_limited || (whole & by_kernels) != 0, CL_INVALID_VALUE);
  require(by_host == 0 || by_host == CL_MEM_HOST_NO_ACCESS || (whole & kHostAccessFlags & ~by_host) == 0,
          CL_INVALID_VALUE);
  return given | (whole & (kHostPointerFlags | (by_kernels == 0 ? kKernelAccessFlags : 0) |
                           (by_host == 0 ? kHostAccessFlags : 0)));
}

}  // namespace

void check_memory_flags(cl_mem_flags flags) {
  const bool is_valid =
      (flags & ~(kKernelAccessFlags | kHostAccessFlags | kHostPointerFlags)) == 0 &&
      std::popcount(flags & kKernelAccessFlags) <= 1 && std::popcount(flags & kHostAccessFlags) <= 1 &&
      ((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & kHostPointerFlags) == CL_MEM_USE_HOST_PTR);
  require(is_valid, CL_INVALID_VALUE);
}

Memory::Memory(std::shared_ptr<Context> owner, cl_mem_flags given, const Box& box, void* host,
               const Layout& on_host)
    : context(std::move(owner)),
      flags(given == 0 ? CL_MEM_READ_WRITE : given),
      mirror_layout(Layout::packed(box)) {
  require((host != nullptr) == ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0),
          CL_INVALID_HOST_PTR);
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    host_pointer = static_cast<std::byte*>(host);
    mirror_layout = on_host;
  }
  Device& first = *context->devices.front();
  const std::size_t size = bytes_in(box);
  if (context->is_on_host()) {
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(host_pointer) % first.info.alignment_bytes == 0;
    if (host_pointer == nullptr || !is_aligned || !on_host.is_contiguous(box))
      own_host_memory_ = allocate_on_host(size);
    in_place = own_host_memory_.empty() ? host_pointer : own_host_memory_.data();
    bytes = AnyArray::borrow(DType::opaque, {size}, {in_place, size});
  } else {
    bytes = AnyArray::uninitialized(DType::opaque, {size});
  }
  if (host != nullptr && host != in_place)
    write_box(first, *this, Layout::packed(box), static_cast<const std::byte*>(host), on_host, box);
}

Memory::Memory(std::shared_ptr<Memory> whole, cl_mem_flags given, std::size_t offset, std::size_t size)
    : context(whole->context),
      parent(std::move(whole)),
      flags(flags_of_part(parent->flags, given)),
      offset_in_parent(offset),
      host_pointer(parent->host_pointer != nullptr ? parent->host_pointer + offset : nullptr),
      mirror_layout(Layout::packed({size, 1, 1})),
      bytes(parent->bytes.slice(offset, DType::opaque, {size})),
      in_place(parent->in_place != nullptr ? parent->in_place + offset : nullptr) {}

std::shared_ptr<Memory> Memory::find_in(const Queue& queue, cl_mem handle) {
  auto memory = find(handle);
  require(memory->context == queue.context, CL_INVALID_CONTEXT);
  require(memory->suits_alignment_of(queue.device), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  return memory;
}

std::shared_ptr<Memory> Memory::find_buffer(const Queue& queue, cl_mem handle) {
  auto memory = find_in(queue, handle);
  require(!memory->image, CL_INVALID_MEM_OBJECT);
  return memory;
}

std::shared_ptr<Memory> Memory::find_image(const Queue& queue, cl_mem handle) {
  auto memory = find_in(queue, handle);
  require(memory->image.has_value(), CL_INVALID_MEM_OBJECT);
  return memory;
}

void Memory::require_host_access(bool reads, bool writes) const {
  require(!reads || (flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION);
  require(!writes || (flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION);
}

std::byte* Memory::mirror() {
  if (parent) return parent->mirror() + offset_in_parent;
  if (host_pointer != nullptr) return host_pointer;
  const std::scoped_lock lock(mutex_);
  if (own_host_memory_.empty()) own_host_memory_ = allocate_on_host(size());
  return own_host_memory_.data();
}

void Memory::add_mapping(const Mapping& mapping) {
  const std::scoped_lock lock(mutex_);
  mappings_.push_back(mapping);
}

Memory::Mapping Memory::take_mapping(void* pointer) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(mappings_, pointer, &Mapping::pointer);
  require(found != mappings_.end(), CL_INVALID_VALUE);
  const Mapping mapping = *found;
  mappings_.erase(found);
  return mapping;
}

bool Memory::is_mapped_for_writing(const Layout& layout, const Box& box) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(mappings_, [&](const Mapping& mapping) {
    return mapping.writes && overlap(mapping.layout, mapping.box, layout, box);
  });
}

cl_uint Memory::map_count() {
  const std::scoped_lock lock(mutex_);
  return static_cast<cl_uint>(mappings_.size());
}

cl_mem api::clCreateBufferWithProperties(cl_context handle, const cl_mem_properties* list, cl_mem_flags flags,
                                         std::size_t size, void* host) {
  const auto context = Context::find(handle);
  const Properties<cl_mem_properties> properties(list, {}, CL_INVALID_PROPERTY);
  check_memory_flags(flags);
  require(size != 0 && size <= context->largest_buffer(), CL_INVALID_BUFFER_SIZE);
  const Box box{size, 1, 1};
  const auto buffer = std::make_shared<Memory>(context, flags, box, host, Layout::packed(box));
  buffer->property_list = properties.words();
  return buffer->publish();
}

cl_mem api::clCreateBuffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host) {
  return api::clCreateBufferWithProperties(context, nullptr, flags, size, host);
}

cl_mem api::clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                              const void* info) {
  const auto whole = Memory::find(handle);
  require(!whole->parent && !whole->image, CL_INVALID_MEM_OBJECT);
  require(type == CL_BUFFER_CREATE_TYPE_REGION && info != nullptr, CL_INVALID_VALUE);
  const auto [origin, size] = *static_cast<const cl_buffer_region*>(info);
  require(size != 0, CL_INVALID_BUFFER_SIZE);
  require(origin <= whole->size() && size <= whole->size() - origin, CL_INVALID_VALUE);
  const auto part = std::make_shared<Memory>(whole, flags, origin, size);
  const auto suits = [&](const Device* device) { return part->suits_alignment_of(*device); };
  require(std::ranges::any_of(whole->context->devices, suits), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  return part->publish();
}

// No memory object is a pipe.
void api::clGetPipeInfo(cl_mem, cl_pipe_info, std::size_t, void*, std::size_t*) {
  throw Failure{CL_INVALID_MEM_OBJECT};
}

void api::clRetainMemObject(cl_mem memory) { Memory::retain(memory); }
void api::clReleaseMemObject(cl_mem memory) { Memory::release(memory); }

void api::clSetMemObjectDestructorCallback(cl_mem handle, void(CL_CALLBACK* callback)(cl_mem, void*),
                                           void* user_data) {
  const auto memory = Memory::find(handle);
  require(callback != nullptr, CL_INVALID_VALUE);
  memory->on_destruction.add([=] { callback(handle, user_data); });
}

void api::clGetMemObjectInfo(cl_mem handle, cl_mem_info name, std::size_t room, void* value,
                             std::size_t* size) {
  const auto memory = Memory::find(handle);
  const Answer answer{room, value, size};
  switch (name) {
      // clang-format off
    case CL_MEM_TYPE:                 return answer.as<cl_mem_object_type>(memory->type);
    case CL_MEM_FLAGS:                return answer.as<cl_mem_flags>(memory->flags);
    case CL_MEM_SIZE:                 return answer.as<std::size_t>(memory->size());
    case CL_MEM_HOST_PTR:             return answer.as<void*>(memory->host_pointer);
    case CL_MEM_MAP_COUNT:            return answer.as<cl_uint>(memory->map_count());
    case CL_MEM_REFERENCE_COUNT:      return answer.as<cl_uint>(memory->reference_count());
    case CL_MEM_CONTEXT:              return answer.as<cl_context>(memory->context->handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT: return answer.as<cl_mem>(memory->parent ? memory->parent->handle() : nullptr);
    case CL_MEM_OFFSET:               return answer.as<std::size_t>(memory->offset_in_parent);
    case CL_MEM_USES_SVM_POINTER:     return answer.flag(false);
    case CL_MEM_PROPERTIES:           return answer.list(memory->property_list);
    default:                          throw Failure{CL_INVALID_VALUE};
      // clang-format on
  }
}

}  // namespace polykern::icd
