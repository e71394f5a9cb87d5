// The hooks of `profile` for commands that move memory.
#include <array>

#include "bindings/opencl/recorder/profiler.hpp"

namespace polykern::recording {
namespace {

using Sizes = const std::size_t*;

// Forwards a command whose last parameter is its event. Only if the driver accepts the arguments does
// `describe` read them, to fill in the record.
template <auto kFunction, class Describe, class... Arguments>
cl_int transfer(const char* name, Activity activity, cl_bool blocks, Describe describe, cl_event* event,
                cl_command_queue queue, Arguments... arguments) {
  static const std::uint32_t index = profiler->index_of(name);
  Record record{.activity = activity, .blocks = blocks != CL_FALSE, .name = index};
  return profiler->command(queue, event, record, nullptr, [&](const cl_icd_dispatch& driver, cl_event* made) {
    const cl_int code = (driver.*kFunction)(queue, arguments..., made);
    record.returned = now();
    if (code == CL_SUCCESS) describe(record);
    return code;
  });
}
#define POLYKERN_TRANSFER(function, ...) transfer<&cl_icd_dispatch::function>(#function, __VA_ARGS__)

auto of_size(std::size_t bytes) {
  return [=](Record& record) { record.bytes = bytes; };
}

std::size_t pixel_bytes(cl_mem image) {
  return query<std::size_t>(profiler->layer.next(image).clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
}

// In bytes, or in the pixels of `image`.
auto of_region(Sizes region, cl_mem image = nullptr) {
  return [=](Record& record) {
    record.bytes = region[0] * region[1] * region[2] * (image == nullptr ? 1 : pixel_bytes(image));
  };
}

// `from` is null if the bytes cannot be read now.
void identify_upload(Record& record, const void* from, cl_mem to, std::array<std::size_t, 3> origin) {
  if (from != nullptr) record.contents = hash_of_bytes(from, record.bytes);
  record.destination = hash_of_bytes(origin.data(), sizeof origin, reinterpret_cast<std::uintptr_t>(to));
}

cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, std::size_t offset,
                    std::size_t bytes, const void* from, cl_uint waits, const cl_event* wait_list,
                    cl_event* event) {
  const auto describe = [&](Record& record) {
    record.bytes = bytes;
    // What it waits for may have yet to produce the bytes.
    identify_upload(record, blocks || waits == 0 ? from : nullptr, buffer, {offset});
  };
  return POLYKERN_TRANSFER(clEnqueueWriteBuffer, Activity::upload, blocks, describe, event, queue, buffer,
                           blocks, offset, bytes, from, waits, wait_list);
}

cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool blocks, Sizes origin, Sizes region,
                   std::size_t row_pitch, std::size_t slice_pitch, const void* from, cl_uint waits,
                   const cl_event* wait_list, cl_event* event) {
  const auto describe = [&](Record& record) {
    of_region(region, image)(record);
    const bool is_dense = (row_pitch == 0 || row_pitch == region[0] * pixel_bytes(image)) && slice_pitch == 0;
    identify_upload(record, is_dense && (blocks || waits == 0) ? from : nullptr, image,
                    {origin[0], origin[1], origin[2]});
  };
  return POLYKERN_TRANSFER(clEnqueueWriteImage, Activity::upload, blocks, describe, event, queue, image,
                           blocks, origin, region, row_pitch, slice_pitch, from, waits, wait_list);
}

// Hooks that only pass their parameters on take the types from the table.
void add_read_and_write_hooks(cl_icd_dispatch& hooks) {
  hooks.clEnqueueWriteBuffer = write_buffer;
  hooks.clEnqueueWriteImage = write_image;
  hooks.clEnqueueReadBuffer = [](auto queue, auto buffer, auto blocks, auto offset, auto bytes, auto into,
                                 auto waits, auto list, auto event) {
    return POLYKERN_TRANSFER(clEnqueueReadBuffer, Activity::download, blocks, of_size(bytes), event, queue,
                             buffer, blocks, offset, bytes, into, waits, list);
  };
  hooks.clEnqueueReadImage = [](auto queue, auto image, auto blocks, auto origin, auto region, auto row,
                                auto slice, auto into, auto waits, auto list, auto event) {
    return POLYKERN_TRANSFER(clEnqueueReadImage, Activity::download, blocks, of_region(region, image), event,
                             queue, image, blocks, origin, region, row, slice, into, waits, list);
  };
  hooks.clEnqueueReadBufferRect = [](auto queue, auto buffer, auto blocks, auto origin, auto host_origin,
                                     auto region, auto row, auto slice, auto host_row, auto host_slice,
                                     auto into, auto waits, auto list, auto event) {
    return POLYKERN_TRANSFER(clEnqueueReadBufferRect, Activity::download, blocks, of_region(region), event,
                             queue, buffer, blocks, origin, host_origin, region, row, slice, host_row,
                             host_slice, into, waits, list);
  };
  hooks.clEnqueueWriteBufferRect = [](auto queue, auto buffer, auto blocks, auto origin, auto host_origin,
                                      auto region, auto row, auto slice, auto host_row, auto host_slice,
                                      auto from, auto waits, auto list, auto event) {
    return POLYKERN_TRANSFER(clEnqueueWriteBufferRect, Activity::upload, blocks, of_region(region), event,
                             queue, buffer, blocks, origin, host_origin, region, row, slice, host_row,
                             host_slice, from, waits, list);
  };
}

void add_copy_hooks(cl_icd_dispatch& hooks) {
  hooks.clEnqueueCopyBuffer = [](auto queue, auto from, auto to, auto from_offset, auto to_offset, auto bytes,
                                 auto waits, auto list, auto event) {
    return POLYKERN_TRANSFER(clEnqueueCopyBuffer, Activity::copy, CL_FALSE, of_size(bytes), event, queue,
                             from, to, from_offset, to_offset, bytes, waits, list);
  };
  hooks.clEnqueueCopyBufferRect = [](auto queue, auto from, auto to, auto from_origin, auto to_origin,
                                     auto region, auto from_row, auto from_slice, auto to_row, auto to_slice,
                                     auto waits, auto list, auto event) {
    return POLYKERN_TRANSFER(clEnqueueCopyBufferRect, Activity::copy, CL_FALSE, of_region(region), event,
                             queue, from, to, from_origin, to_origin, region, from_row, from_slice, to_row,
                             to_slice, waits, list);
  };
  hooks.clEnqueueCopyImage = [](auto queue, auto from, auto to, auto from_origin, auto to_origin, auto region,
                                auto waits, auto list, auto event) {
    return POLYKERN_TRANSFER(clEnqueueCopyImage, Activity::copy, CL_FALSE, of_region(region, from), event,
                             queue, from, to, from_origin, to_origin, region, waits, list);
  };
  hooks.clEnqueueCopyImageToBuffer = [](auto queue, auto image, auto buffer, auto origin, auto region,
                                        auto offset, auto waits, auto list, auto event) {
    return POLYKERN_TRANSFER(clEnqueueCopyImageToBuffer, Activity::copy, CL_FALSE, of_region(region, image),
                             event, queue, image, buffer, origin, region, offset, waits, list);
  };
  hooks.clEnqueueCopyBufferToImage = [](auto queue, auto buffer, auto image, auto offset, auto origin,
                                        auto region, auto waits, auto list, auto event) {
    return POLYKERN_TRANSFER(clEnqueueCopyBufferToImage, Activity::copy, CL_FALSE, of_region(region, image),
                             event, queue, buffer, image, offset, origin, region, waits, list);
  };
  hooks.clEnqueueFillBuffer = [](auto queue, auto buffer, auto pattern, auto pattern_bytes, auto offset,
                                 auto bytes, auto waits, auto list, auto event) {
    return POLYKERN_TRANSFER(clEnqueueFillBuffer, Activity::copy, CL_FALSE, of_size(bytes), event, queue,
                             buffer, pattern, pattern_bytes, offset, bytes, waits, list);
  };
  hooks.clEnqueueFillImage = [](auto queue, auto image, auto color, auto origin, auto region, auto waits,
                                auto list, auto event) {
    return POLYKERN_TRANSFER(clEnqueueFillImage, Activity::copy, CL_FALSE, of_region(region, image), event,
                             queue, image, color, origin, region, waits, list);
  };
  hooks.clEnqueueSVMMemcpy = [](auto queue, auto blocks, auto to, auto from, auto bytes, auto waits,
                                auto list, auto event) {
    return POLYKERN_TRANSFER(clEnqueueSVMMemcpy, Activity::copy, blocks, of_size(bytes), event, queue, blocks,
                             to, from, bytes, waits, list);
  };
}

// A map returns its pointer, and its error after its event.
template <auto kFunction, class Describe, class... Arguments>
void* map(const char* name, cl_bool blocks, Describe describe, cl_event* event, cl_int* error,
          cl_command_queue queue, Arguments... arguments) {
  static const std::uint32_t index = profiler->index_of(name);
  Record record{.activity = Activity::download, .blocks = blocks != CL_FALSE, .name = index};
  void* mapped = nullptr;
  const cl_int result =
      profiler->command(queue, event, record, nullptr, [&](const cl_icd_dispatch& driver, cl_event* made) {
        cl_int code = CL_SUCCESS;
        mapped = (driver.*kFunction)(queue, arguments..., made, &code);
        if (code == CL_SUCCESS) describe(record);
        return code;
      });
  if (error != nullptr) *error = result;
  return mapped;
}

void add_map_hooks(cl_icd_dispatch& hooks) {
  hooks.clEnqueueMapBuffer = [](auto queue, auto buffer, auto blocks, auto flags, auto offset, auto bytes,
                                auto waits, auto list, auto event, auto error) {
    return map<&cl_icd_dispatch::clEnqueueMapBuffer>("clEnqueueMapBuffer", blocks, of_size(bytes), event,
                                                     error, queue, buffer, blocks, flags, offset, bytes,
                                                     waits, list);
  };
  hooks.clEnqueueMapImage = [](auto queue, auto image, auto blocks, auto flags, auto origin, auto region,
                               auto row, auto slice, auto waits, auto list, auto event, auto error) {
    return map<&cl_icd_dispatch::clEnqueueMapImage>("clEnqueueMapImage", blocks, of_region(region, image),
                                                    event, error, queue, image, blocks, flags, origin, region,
                                                    row, slice, waits, list);
  };
  hooks.clEnqueueUnmapMemObject = [](auto queue, auto memory, auto mapped, auto waits, auto list,
                                     auto event) {
    return POLYKERN_TRANSFER(clEnqueueUnmapMemObject, Activity::upload, CL_FALSE, of_size(0), event, queue,
                             memory, mapped, waits, list);
  };
}

// With CL_MEM_COPY_HOST_PTR it is an upload, though no queue sees it.
template <class Create>
cl_mem timed_creation(cl_mem_flags flags, std::size_t bytes, const void* from, Create create) {
  if ((flags & CL_MEM_COPY_HOST_PTR) == 0) return create();
  static const std::uint32_t name = profiler->index_of("clCreateBuffer");
  Record record{.activity = Activity::upload, .name = name, .called = now(), .bytes = bytes};
  const cl_mem buffer = create();
  record.returned = now();
  if (buffer == nullptr) return nullptr;
  identify_upload(record, from, buffer, {});
  profiler->add_call(record);
  return buffer;
}

template <auto kFunction, class... Arguments>
cl_mem timed_image_creation(cl_context context, cl_mem_flags flags, Arguments... arguments) {
  static const std::uint32_t name = profiler->index_of("clCreateImage");
  const cl_icd_dispatch& driver = profiler->layer.next(context);
  Record record{.activity = Activity::upload, .name = name, .called = now()};
  const cl_mem image = (driver.*kFunction)(context, flags, arguments...);
  record.returned = now();
  if (image == nullptr || (flags & CL_MEM_COPY_HOST_PTR) == 0) return image;
  record.bytes = query<std::size_t>(driver.clGetMemObjectInfo, image, CL_MEM_SIZE);
  profiler->add_call(record);
  return image;
}

void add_creation_hooks(cl_icd_dispatch& hooks) {
  hooks.clCreateImage = timed_image_creation<&cl_icd_dispatch::clCreateImage>;
  hooks.clCreateImage2D = timed_image_creation<&cl_icd_dispatch::clCreateImage2D>;
  hooks.clCreateImage3D = timed_image_creation<&cl_icd_dispatch::clCreateImage3D>;
  hooks.clCreateBuffer = [](auto context, auto flags, auto bytes, auto from, auto error) {
    return timed_creation(flags, bytes, from, [&] {
      return profiler->layer.next(context).clCreateBuffer(context, flags, bytes, from, error);
    });
  };
  hooks.clCreateBufferWithProperties = [](auto context, auto properties, auto flags, auto bytes, auto from,
                                          auto error) {
    return timed_creation(flags, bytes, from, [&] {
      return profiler->layer.next(context).clCreateBufferWithProperties(context, properties, flags, bytes,
                                                                        from, error);
    });
  };
}

#undef POLYKERN_TRANSFER

}  // namespace

void add_transfer_hooks(cl_icd_dispatch& hooks) {
  add_read_and_write_hooks(hooks);
  add_copy_hooks(hooks);
  add_map_hooks(hooks);
  add_creation_hooks(hooks);
}

}  // namespace polykern::recording
