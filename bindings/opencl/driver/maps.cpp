// A map points into a memory object's mirror on the host, and copies only if its bytes are elsewhere.
#include "movers.hpp"
#include "transfers.hpp"

namespace polykern::icd {
namespace {

void* enqueue_map(Queue& queue, cl_command_type type, const Events& events, cl_bool is_blocking,
                  cl_map_flags flags, const Region& region, const Box& origin) {
  const bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
  require(discards || (flags & ~(CL_MAP_READ | CL_MAP_WRITE)) == 0, CL_INVALID_VALUE);
  Memory& memory = *region.memory;
  memory.require_host_access((flags & CL_MAP_READ) != 0, discards || (flags & CL_MAP_WRITE) != 0);
  std::byte* const mirror = memory.mirror();
  const Layout on_host = memory.mirror_layout.moved_by(origin);
  const Memory::Mapping mapping{mirror + on_host.offset, region.layout, on_host, region.box,
                                flags != CL_MAP_READ};
  require(!mapping.writes || !memory.is_mapped_for_writing(region.layout, region.box), CL_INVALID_OPERATION);
  const auto read = [=, &device = queue.device] {
    if (!discards && mirror != region.memory->in_place)
      read_box(device, mirror, on_host, *region.memory, region.layout, region.box);
    return pk::Event();
  };
  queue.enqueue(type, events, {Work::Kind::read, read}, is_blocking != CL_FALSE);
  memory.add_mapping(mapping);
  return mapping.pointer;
}

}  // namespace

void* api::clEnqueueMapBuffer(cl_command_queue handle, cl_mem buffer, cl_bool is_blocking, cl_map_flags flags,
                              std::size_t offset, std::size_t size, cl_uint count, const cl_event* awaited,
                              cl_event* event) {
  const auto queue = Queue::find(handle);
  const Region region = Region::of_buffer(*queue, buffer, offset, size);
  require(size != 0, CL_INVALID_VALUE);
  return enqueue_map(*queue, CL_COMMAND_MAP_BUFFER, {count, awaited, event}, is_blocking, flags, region,
                     {offset, 0, 0});
}

void* api::clEnqueueMapImage(cl_command_queue handle, cl_mem memory, cl_bool is_blocking, cl_map_flags flags,
                             const std::size_t* origin, const std::size_t* size, std::size_t* row_pitch,
                             std::size_t* slice_pitch, cl_uint count, const cl_event* awaited,
                             cl_event* event) {
  const auto queue = Queue::find(handle);
  const Region region = Region::of_image(*queue, memory, origin, size);
  const Image& image = *region.memory->image;
  const Layout& layout = region.memory->mirror_layout;
  require(row_pitch != nullptr && (slice_pitch != nullptr || image.slice_pitch_of(layout) == 0),
          CL_INVALID_VALUE);
  *row_pitch = layout.row_pitch;
  if (slice_pitch != nullptr) *slice_pitch = image.slice_pitch_of(layout);
  return enqueue_map(*queue, CL_COMMAND_MAP_IMAGE, {count, awaited, event}, is_blocking, flags, region,
                     image.in_bytes(three_sizes(origin)));
}

void api::clEnqueueUnmapMemObject(cl_command_queue handle, cl_mem object, void* pointer, cl_uint count,
                                  const cl_event* awaited, cl_event* event) {
  const auto queue = Queue::find(handle);
  const auto memory = Memory::find_in(*queue, object);
  const Memory::Mapping mapping = memory->take_mapping(pointer);
  const auto write = [=, &device = queue->device] {
    write_box(device, *memory, mapping.layout, memory->mirror(), mapping.on_host, mapping.box);
    return pk::Event();
  };
  const bool copies = mapping.writes && memory->mirror() != memory->in_place;
  try {
    queue->enqueue(CL_COMMAND_UNMAP_MEM_OBJECT, {count, awaited, event},
                   copies ? Work{Work::Kind::write, write} : Work{});
  } catch (...) {
    memory->add_mapping(mapping);
    throw;
  }
}

}  // namespace polykern::icd
