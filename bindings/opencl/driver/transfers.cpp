#include "transfers.hpp"

#include "movers.hpp"

namespace polykern::icd {
namespace {

// A command with no bytes still takes its place in the queue. Drivers allow it, and programs count on that.
Work work_on(const Box& box, Work::Kind kind, std::function<pk::Event()> run) {
  return bytes_in(box) == 0 ? Work{} : Work{kind, std::move(run)};
}

void enqueue_read(Queue& queue, cl_command_type type, const Events& events, cl_bool is_blocking,
                  const Region& from, void* to, const Layout& to_layout) {
  require(to != nullptr, CL_INVALID_VALUE);
  from.memory->require_host_access(true, false);
  queue.enqueue(type, events,
                work_on(from.box, Work::Kind::read,
                        [=, &device = queue.device] {
                          read_box(device, static_cast<std::byte*>(to), to_layout, *from.memory, from.layout,
                                   from.box);
                          return pk::Event();
                        }),
                is_blocking != CL_FALSE);
}

void enqueue_write(Queue& queue, cl_command_type type, const Events& events, cl_bool is_blocking,
                   const Region& to, const void* from, const Layout& from_layout) {
  require(from != nullptr, CL_INVALID_VALUE);
  to.memory->require_host_access(false, true);
  queue.enqueue(type, events,
                work_on(to.box, Work::Kind::write,
                        [=, &device = queue.device] {
                          write_box(device, *to.memory, to.layout, static_cast<const std::byte*>(from),
                                    from_layout, to.box);
                          return pk::Event();
                        }),
                is_blocking != CL_FALSE);
}

void enqueue_copy(Queue& queue, cl_command_type type, const Events& events, const Region& from,
                  const Region& to) {
  const auto in_root = [](const Region& region) {
    return region.layout.moved_by({region.memory->offset_in_root(), 0, 0});
  };
  require(
      &from.memory->root() != &to.memory->root() || !overlap(in_root(from), from.box, in_root(to), to.box),
      CL_MEM_COPY_OVERLAP);
  queue.enqueue(type, events, work_on(to.box, Work::Kind::transfer, [=, &device = queue.device] {
                  return copy_box(device, *to.memory, to.layout, *from.memory, from.layout, to.box);
                }));
}

void enqueue_fill(Queue& queue, cl_command_type type, const Events& events, const Region& to,
                  const std::vector<std::byte>& pattern) {
  queue.enqueue(type, events, work_on(to.box, Work::Kind::transfer, [=, &device = queue.device] {
                  return fill_box(device, *to.memory, to.layout, to.box, pattern);
                }));
}

Layout layout_of_rectangle(const std::size_t* origin, const Box& box, std::size_t row_pitch,
                           std::size_t slice_pitch) {
  require(std::ranges::count(box, 0) == 0, CL_INVALID_VALUE);
  Layout layout{.row_pitch = row_pitch != 0 ? row_pitch : box[0]};
  const std::size_t least_slice_pitch = layout.moved_by({0, box[1], 0}).offset;
  layout.slice_pitch = slice_pitch != 0 ? slice_pitch : least_slice_pitch;
  require(layout.row_pitch >= box[0] && layout.slice_pitch >= least_slice_pitch &&
              layout.slice_pitch % layout.row_pitch == 0,
          CL_INVALID_VALUE);
  return layout.moved_by(three_sizes(origin));
}

Region rectangle_of(const Queue& queue, cl_mem buffer, const std::size_t* origin, const std::size_t* size,
                    std::size_t row_pitch, std::size_t slice_pitch) {
  auto memory = Memory::find_buffer(queue, buffer);
  return {std::move(memory), layout_of_rectangle(origin, three_sizes(size), row_pitch, slice_pitch),
          three_sizes(size)};
}

// Where the texels of an image's region lie in a buffer.
Region packed_like(const Queue& queue, cl_mem buffer, std::size_t offset, const Region& texels) {
  auto memory = Memory::find_buffer(queue, buffer);
  require(texels.memory->parent != memory, CL_INVALID_MEM_OBJECT);
  return {std::move(memory), Layout::packed(texels.box).moved_by({offset, 0, 0}), texels.box};
}

Layout layout_on_host(const Region& texels, std::size_t row_pitch, std::size_t slice_pitch) {
  const Image& image = *texels.memory->image;
  require(slice_pitch == 0 || image.rank() == 3 || image.is_array(), CL_INVALID_VALUE);
  return image.layout_on_host(texels.box, row_pitch, slice_pitch, CL_INVALID_VALUE);
}

}  // namespace

Box three_sizes(const std::size_t* sizes) {
  require(sizes != nullptr, CL_INVALID_VALUE);
  return {sizes[0], sizes[1], sizes[2]};
}

Region::Region(std::shared_ptr<Memory> whole, const Layout& place, const Box& size)
    : memory(std::move(whole)), layout(place), box(size) {
  require(layout.end_of(box) <= memory->size(), CL_INVALID_VALUE);
}

Region Region::of_buffer(const Queue& queue, cl_mem buffer, std::size_t offset, std::size_t size) {
  return {Memory::find_buffer(queue, buffer), {offset, size, size}, {size, 1, 1}};
}

Region Region::of_image(const Queue& queue, cl_mem handle, const std::size_t* origin,
                        const std::size_t* texels) {
  const auto memory = Memory::find_image(queue, handle);
  const Image& image = *memory->image;
  const Box first = three_sizes(origin);
  const Box counts = three_sizes(texels);
  for (std::size_t axis = 0; axis < counts.size(); ++axis) {
    const std::size_t extent = image.extents[axis];
    require(counts[axis] != 0 && first[axis] <= extent && counts[axis] <= extent - first[axis],
            CL_INVALID_VALUE);
  }
  return {memory, Layout::packed(image.in_bytes(image.extents)).moved_by(image.in_bytes(first)),
          image.in_bytes(counts)};
}

void api::clEnqueueReadBuffer(cl_command_queue handle, cl_mem buffer, cl_bool is_blocking, std::size_t offset,
                              std::size_t size, void* to, cl_uint count, const cl_event* awaited,
                              cl_event* event) {
  const auto queue = Queue::find(handle);
  enqueue_read(*queue, CL_COMMAND_READ_BUFFER, {count, awaited, event}, is_blocking,
               Region::of_buffer(*queue, buffer, offset, size), to, {});
}

void api::clEnqueueWriteBuffer(cl_command_queue handle, cl_mem buffer, cl_bool is_blocking,
                               std::size_t offset, std::size_t size, const void* from, cl_uint count,
                               const cl_event* awaited, cl_event* event) {
  const auto queue = Queue::find(handle);
  enqueue_write(*queue, CL_COMMAND_WRITE_BUFFER, {count, awaited, event}, is_blocking,
                Region::of_buffer(*queue, buffer, offset, size), from, {});
}

void api::clEnqueueCopyBuffer(cl_command_queue handle, cl_mem from, cl_mem to, std::size_t from_offset,
                              std::size_t to_offset, std::size_t size, cl_uint count, const cl_event* awaited,
                              cl_event* event) {
  const auto queue = Queue::find(handle);
  enqueue_copy(*queue, CL_COMMAND_COPY_BUFFER, {count, awaited, event},
               Region::of_buffer(*queue, from, from_offset, size),
               Region::of_buffer(*queue, to, to_offset, size));
}

void api::clEnqueueFillBuffer(cl_command_queue handle, cl_mem buffer, const void* pattern,
                              std::size_t pattern_size, std::size_t offset, std::size_t size, cl_uint count,
                              const cl_event* awaited, cl_event* event) {
  const auto queue = Queue::find(handle);
  const Region to = Region::of_buffer(*queue, buffer, offset, size);
  require(pattern != nullptr && std::has_single_bit(pattern_size) && pattern_size <= sizeof(cl_long16) &&
              (offset | size) % pattern_size == 0,
          CL_INVALID_VALUE);
  const auto* first = static_cast<const std::byte*>(pattern);
  enqueue_fill(*queue, CL_COMMAND_FILL_BUFFER, {count, awaited, event}, to, {first, first + pattern_size});
}

void api::clEnqueueReadBufferRect(cl_command_queue handle, cl_mem buffer, cl_bool is_blocking,
                                  const std::size_t* origin, const std::size_t* host_origin,
                                  const std::size_t* size, std::size_t row_pitch, std::size_t slice_pitch,
                                  std::size_t host_row_pitch, std::size_t host_slice_pitch, void* to,
                                  cl_uint count, const cl_event* awaited, cl_event* event) {
  const auto queue = Queue::find(handle);
  const Region from = rectangle_of(*queue, buffer, origin, size, row_pitch, slice_pitch);
  enqueue_read(*queue, CL_COMMAND_READ_BUFFER_RECT, {count, awaited, event}, is_blocking, from, to,
               layout_of_rectangle(host_origin, from.box, host_row_pitch, host_slice_pitch));
}

void api::clEnqueueWriteBufferRect(cl_command_queue handle, cl_mem buffer, cl_bool is_blocking,
                                   const std::size_t* origin, const std::size_t* host_origin,
                                   const std::size_t* size, std::size_t row_pitch, std::size_t slice_pitch,
                                   std::size_t host_row_pitch, std::size_t host_slice_pitch, const void* from,
                                   cl_uint count, const cl_event* awaited, cl_event* event) {
  const auto queue = Queue::find(handle);
  const Region to = rectangle_of(*queue, buffer, origin, size, row_pitch, slice_pitch);
  enqueue_write(*queue, CL_COMMAND_WRITE_BUFFER_RECT, {count, awaited, event}, is_blocking, to, from,
                layout_of_rectangle(host_origin, to.box, host_row_pitch, host_slice_pitch));
}

void api::clEnqueueCopyBufferRect(cl_command_queue handle, cl_mem source, cl_mem target,
                                  const std::size_t* from_origin, const std::size_t* to_origin,
                                  const std::size_t* size, std::size_t from_row_pitch,
                                  std::size_t from_slice_pitch, std::size_t to_row_pitch,
                                  std::size_t to_slice_pitch, cl_uint count, const cl_event* awaited,
                                  cl_event* event) {
  const auto queue = Queue::find(handle);
  const Region from = rectangle_of(*queue, source, from_origin, size, from_row_pitch, from_slice_pitch);
  const Region to = rectangle_of(*queue, target, to_origin, size, to_row_pitch, to_slice_pitch);
  require(source != target || from.layout.row_pitch == to.layout.row_pitch ||
              from.layout.slice_pitch == to.layout.slice_pitch,
          CL_INVALID_VALUE);
  enqueue_copy(*queue, CL_COMMAND_COPY_BUFFER_RECT, {count, awaited, event}, from, to);
}

void api::clEnqueueReadImage(cl_command_queue handle, cl_mem image, cl_bool is_blocking,
                             const std::size_t* origin, const std::size_t* size, std::size_t row_pitch,
                             std::size_t slice_pitch, void* to, cl_uint count, const cl_event* awaited,
                             cl_event* event) {
  const auto queue = Queue::find(handle);
  const Region from = Region::of_image(*queue, image, origin, size);
  enqueue_read(*queue, CL_COMMAND_READ_IMAGE, {count, awaited, event}, is_blocking, from, to,
               layout_on_host(from, row_pitch, slice_pitch));
}

void api::clEnqueueWriteImage(cl_command_queue handle, cl_mem image, cl_bool is_blocking,
                              const std::size_t* origin, const std::size_t* size, std::size_t row_pitch,
                              std::size_t slice_pitch, const void* from, cl_uint count,
                              const cl_event* awaited, cl_event* event) {
  const auto queue = Queue::find(handle);
  const Region to = Region::of_image(*queue, image, origin, size);
  enqueue_write(*queue, CL_COMMAND_WRITE_IMAGE, {count, awaited, event}, is_blocking, to, from,
                layout_on_host(to, row_pitch, slice_pitch));
}

void api::clEnqueueCopyImage(cl_command_queue handle, cl_mem source, cl_mem target,
                             const std::size_t* from_origin, const std::size_t* to_origin,
                             const std::size_t* size, cl_uint count, const cl_event* awaited,
                             cl_event* event) {
  const auto queue = Queue::find(handle);
  const Region from = Region::of_image(*queue, source, from_origin, size);
  const Region to = Region::of_image(*queue, target, to_origin, size);
  const cl_image_format& one = from.memory->image->texel.format;
  const cl_image_format& other = to.memory->image->texel.format;
  require(one.image_channel_order == other.image_channel_order &&
              one.image_channel_data_type == other.image_channel_data_type,
          CL_IMAGE_FORMAT_MISMATCH);
  enqueue_copy(*queue, CL_COMMAND_COPY_IMAGE, {count, awaited, event}, from, to);
}

void api::clEnqueueCopyImageToBuffer(cl_command_queue handle, cl_mem image, cl_mem buffer,
                                     const std::size_t* origin, const std::size_t* size, std::size_t offset,
                                     cl_uint count, const cl_event* awaited, cl_event* event) {
  const auto queue = Queue::find(handle);
  const Region from = Region::of_image(*queue, image, origin, size);
  enqueue_copy(*queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, {count, awaited, event}, from,
               packed_like(*queue, buffer, offset, from));
}

void api::clEnqueueCopyBufferToImage(cl_command_queue handle, cl_mem buffer, cl_mem image, std::size_t offset,
                                     const std::size_t* origin, const std::size_t* size, cl_uint count,
                                     const cl_event* awaited, cl_event* event) {
  const auto queue = Queue::find(handle);
  const Region to = Region::of_image(*queue, image, origin, size);
  enqueue_copy(*queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, {count, awaited, event},
               packed_like(*queue, buffer, offset, to), to);
}

void api::clEnqueueFillImage(cl_command_queue handle, cl_mem image, const void* colour,
                             const std::size_t* origin, const std::size_t* size, cl_uint count,
                             const cl_event* awaited, cl_event* event) {
  const auto queue = Queue::find(handle);
  const Region to = Region::of_image(*queue, image, origin, size);
  require(colour != nullptr, CL_INVALID_VALUE);
  enqueue_fill(*queue, CL_COMMAND_FILL_IMAGE, {count, awaited, event}, to,
               to.memory->image->texel.encode(colour));
}

// Bytes reach the host when it asks for them, so only a move to the device has anything to do.
void api::clEnqueueMigrateMemObjects(cl_command_queue handle, cl_uint memory_count, const cl_mem* handles,
                                     cl_mem_migration_flags flags, cl_uint count, const cl_event* awaited,
                                     cl_event* event) {
  const auto queue = Queue::find(handle);
  require(memory_count != 0 &&
              (flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)) == 0,
          CL_INVALID_VALUE);
  std::vector<std::shared_ptr<Memory>> memories;
  for (const cl_mem memory : list_of(memory_count, handles))
    memories.push_back(Memory::find_in(*queue, memory));
  const auto prefetch = [=, &device = queue->device] {
    for (const auto& memory : memories) memory->bytes.prefetch(device.engine);
    return pk::Event();
  };
  const bool moves = flags == 0 && !queue->context->is_on_host();
  queue->enqueue(CL_COMMAND_MIGRATE_MEM_OBJECTS, {count, awaited, event},
                 moves ? Work{Work::Kind::write, prefetch} : Work{});
}

}  // namespace polykern::icd
