#include "answer.hpp"
#include "memory.hpp"

namespace polykern::icd {
namespace {

std::optional<ImageFormat> format_of_type(cl_mem_object_type type) {
  using Kind = ImageFormat::Kind;
  switch (type) {
      // clang-format off
    case CL_MEM_OBJECT_IMAGE1D:        return {{.axes = 1}};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:  return {{.axes = 1, .kind = Kind::array}};
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: return {{.axes = 1, .kind = Kind::buffer}};
    case CL_MEM_OBJECT_IMAGE2D:        return {{.axes = 2}};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:  return {{.axes = 2, .kind = Kind::array}};
    case CL_MEM_OBJECT_IMAGE3D:        return {{.axes = 3}};
    default:                           return std::nullopt;
      // clang-format on
  }
}

Image describe_image(const Texel& texel, const cl_image_desc& description, const Context& context) {
  const std::optional<ImageFormat> format = format_of_type(description.image_type);
  require(format && description.num_mip_levels == 0 && description.num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR);
  Image image{texel, *format, {1, 1, 1}};
  image.format.normalized = texel.normalized;
  image.format.order = static_cast<ImageFormat::Order>(texel.format.image_channel_order);
  image.format.packing = texel.packing;
  require(image.format.order != ImageFormat::Order::depth || format->axes == 2,
          CL_IMAGE_FORMAT_NOT_SUPPORTED);

  const Box sides{description.image_width, description.image_height, description.image_depth};
  const std::size_t longest_side = format->kind == ImageFormat::Kind::buffer ? kLongestImageBuffer
                                   : format->axes == 3                       ? kLongestVolumeSide
                                                                             : kLongestImageSide;
  for (unsigned axis = 0; axis < image.rank(); ++axis) {
    const bool is_layers = axis == format->axes;
    image.extents[axis] = is_layers ? description.image_array_size : sides[axis];
    require(
        image.extents[axis] != 0 && image.extents[axis] <= (is_layers ? kLongestVolumeSide : longest_side),
        CL_INVALID_IMAGE_SIZE);
  }
  // Kernels count texels in 32 bits.
  require(bytes_in(image.extents) <= UINT32_MAX &&
              bytes_in(image.in_bytes(image.extents)) <= context.largest_buffer(),
          CL_INVALID_IMAGE_SIZE);
  return image;
}

std::shared_ptr<Memory> memory_of_image(const std::shared_ptr<Context>& context, cl_mem_flags flags,
                                        const Image& image, const cl_image_desc& description, void* host) {
  const Box box = image.in_bytes(image.extents);
  if (image.format.kind == ImageFormat::Kind::buffer) {
    const auto buffer = Memory::find(description.buffer, CL_INVALID_IMAGE_DESCRIPTOR);
    require(!buffer->image && buffer->context == context && box[0] <= buffer->size(),
            CL_INVALID_IMAGE_DESCRIPTOR);
    auto memory = std::make_shared<Memory>(buffer, flags, 0, box[0]);
    require(host == nullptr, CL_INVALID_HOST_PTR);
    return memory;
  }
  require(description.buffer == nullptr,
          image.rank() == 2 ? CL_INVALID_OPERATION : CL_INVALID_IMAGE_DESCRIPTOR);
  const std::size_t row_pitch = description.image_row_pitch;
  const std::size_t slice_pitch = image.rank() == 3 || image.is_array() ? description.image_slice_pitch : 0;
  require(host != nullptr || (row_pitch == 0 && slice_pitch == 0), CL_INVALID_IMAGE_DESCRIPTOR);
  const Layout on_host = image.layout_on_host(box, row_pitch, slice_pitch, CL_INVALID_IMAGE_DESCRIPTOR);
  require(row_pitch % image.texel.bytes() == 0 && slice_pitch % std::max(row_pitch, box[0]) == 0,
          CL_INVALID_IMAGE_DESCRIPTOR);
  return std::make_shared<Memory>(context, flags, box, host, on_host);
}

// OpenCL 1.1 has one error for whatever is wrong with the sizes.
cl_mem create_legacy_image(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                           const cl_image_desc& description, void* host) try {
  return api::clCreateImage(context, flags, format, &description, host);
} catch (Failure& failure) {
  if (failure.code == CL_INVALID_IMAGE_DESCRIPTOR) failure.code = CL_INVALID_IMAGE_SIZE;
  throw;
}

}  // namespace

// The layers of a 1-D array are rows here, and slices in the API.
Layout Image::layout_on_host(const Box& box, std::size_t row_pitch, std::size_t slice_pitch,
                             cl_int invalid) const {
  Layout layout{.row_pitch = row_pitch != 0 ? row_pitch : box[0]};
  require(layout.row_pitch >= box[0] && layout.row_pitch <= SIZE_MAX / box[1], invalid);
  if (is_array() && format.axes == 1 && slice_pitch != 0) {
    require(slice_pitch >= layout.row_pitch, invalid);
    layout.row_pitch = slice_pitch;
  }
  layout.slice_pitch = rank() == 3 && slice_pitch != 0 ? slice_pitch : layout.row_pitch * box[1];
  require(layout.slice_pitch >= layout.row_pitch * box[1], invalid);
  return layout;
}

std::size_t Image::slice_pitch_of(const Layout& layout) const {
  return rank() == 3 ? layout.slice_pitch : is_array() ? layout.row_pitch : 0;
}

cl_mem api::clCreateImageWithProperties(cl_context handle, const cl_mem_properties* list, cl_mem_flags flags,
                                        const cl_image_format* format, const cl_image_desc* description,
                                        void* host) {
  const auto context = Context::find(handle);
  const Properties<cl_mem_properties> properties(list, {}, CL_INVALID_PROPERTY);
  check_memory_flags(flags);
  const Texel texel(format);
  require(description != nullptr, CL_INVALID_IMAGE_DESCRIPTOR);
  const Image image = describe_image(texel, *description, *context);
  const std::shared_ptr<Memory> memory = memory_of_image(context, flags, image, *description, host);
  memory->type = description->image_type;
  memory->image = image;
  memory->property_list = properties.words();
  return memory->publish();
}

cl_mem api::clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                          const cl_image_desc* description, void* host) {
  return api::clCreateImageWithProperties(context, nullptr, flags, format, description, host);
}

cl_mem api::clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                            std::size_t width, std::size_t height, std::size_t row_pitch, void* host) {
  return create_legacy_image(context, flags, format, {CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, row_pitch},
                             host);
}

cl_mem api::clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                            std::size_t width, std::size_t height, std::size_t depth, std::size_t row_pitch,
                            std::size_t slice_pitch, void* host) {
  return create_legacy_image(context, flags, format,
                             {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 1, row_pitch, slice_pitch}, host);
}

void api::clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                     cl_uint room, cl_image_format* formats, cl_uint* count) {
  Context::find(context);
  check_memory_flags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
  const std::optional<ImageFormat> shape = format_of_type(type);
  require(shape.has_value(), CL_INVALID_VALUE);
  std::vector<cl_image_format> all = Texel::supported_formats();
  if (shape->axes != 2)
    std::erase_if(all, [](const cl_image_format& format) { return format.image_channel_order == CL_DEPTH; });
  give_list(all, room, formats, count);
}

void api::clGetImageInfo(cl_mem handle, cl_image_info name, std::size_t room, void* value,
                         std::size_t* size) {
  const auto memory = Memory::find(handle);
  require(memory->image.has_value(), CL_INVALID_MEM_OBJECT);
  const Image& image = *memory->image;
  const unsigned axes = image.format.axes;
  const Answer answer{room, value, size};
  switch (name) {
      // clang-format off
    case CL_IMAGE_FORMAT:         return answer.as<cl_image_format>(image.texel.format);
    case CL_IMAGE_ELEMENT_SIZE:   return answer.as<std::size_t>(image.texel.bytes());
    case CL_IMAGE_ROW_PITCH:      return answer.as<std::size_t>(memory->mirror_layout.row_pitch);
    case CL_IMAGE_SLICE_PITCH:    return answer.as<std::size_t>(image.slice_pitch_of(memory->mirror_layout));
    case CL_IMAGE_WIDTH:          return answer.as<std::size_t>(image.extents[0]);
    case CL_IMAGE_HEIGHT:         return answer.as<std::size_t>(axes > 1 ? image.extents[1] : 0);
    case CL_IMAGE_DEPTH:          return answer.as<std::size_t>(axes > 2 ? image.extents[2] : 0);
    case CL_IMAGE_ARRAY_SIZE:     return answer.as<std::size_t>(image.is_array() ? image.extents.at(axes) : 0);
    case CL_IMAGE_BUFFER:         return answer.as<cl_mem>(memory->parent ? memory->parent->handle() : nullptr);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:    return answer.as<cl_uint>(0);
    default:                      throw Failure{CL_INVALID_VALUE};
      // clang-format on
  }
}

}  // namespace polykern::icd
