#include "tests/bindings/opencl/rig.hpp"

namespace polykern::test {
namespace {

constexpr cl_image_format kOneInt{CL_R, CL_SIGNED_INT32};

struct Shape {
  cl_mem_object_type type;
  const char* name;
  const char* position;  // of the work-item's texel
  Sizes extents;
};
constexpr Shape kShapes[] = {{CL_MEM_OBJECT_IMAGE1D, "image1d_t", "p.x", {7, 1, 1}},
                             {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", "p.xy", {7, 5, 1}},
                             {CL_MEM_OBJECT_IMAGE2D, "image2d_t", "p.xy", {7, 5, 1}},
                             {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", "p", {7, 5, 3}},
                             {CL_MEM_OBJECT_IMAGE3D, "image3d_t", "p", {7, 5, 3}}};

// CLHPP has a class for each type, and its Image2D holds any.
cl::Image2D image_of(const Rig& rig, const cl_image_format& format, const cl_image_desc& description,
                     cl_mem_flags flags = 0, void* host = nullptr) {
  cl_int code = CL_SUCCESS;
  const cl::Image2D image(clCreateImage(rig.context(), flags, &format, &description, host, &code));
  REQUIRE(code == CL_SUCCESS);
  return image;
}

cl_image_desc description_of(const Shape& shape) {
  const auto [width, height, depth] = shape.extents;
  return {shape.type, width, height, depth, shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? height : depth};
}

Ints texels_of(const Rig& rig, const cl::Image& image, const Sizes& extents) {
  Ints texels(extents[0] * extents[1] * extents[2]);
  rig.queue.enqueueReadImage(image, CL_TRUE, {0, 0, 0}, extents, 0, 0, texels.data());
  return texels;
}

}  // namespace

TEST_CASE("each type of image goes from padded rows through a kernel, a fill, copies and a map") {
  on_every_rig([](const Rig& rig) {
    for (const Shape& shape : kShapes) {
      CAPTURE(shape.name);
      const Sizes& extents = shape.extents;
      const auto [width, height, depth] = extents;
      constexpr std::size_t kRow = 9;
      const std::size_t slice = kRow * (height + 1);
      Ints padded = counting_from(0, slice * depth);
      cl_image_desc description = description_of(shape);
      const cl::Image2D target = image_of(rig, kOneInt, description);
      description.image_row_pitch = 4 * kRow;
      description.image_slice_pitch = depth > 1 ? 4 * slice : 0;
      const cl::Image2D source = image_of(rig, kOneInt, description, CL_MEM_USE_HOST_PTR, padded.data());
      const cl::Program program =
          rig.built(R"(
          kernel void negate(read_only IMAGE from, write_only IMAGE to) {
            const int4 p = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
            write_imagei(to, POSITION, -read_imagei(from, POSITION));
          })",
                    (std::string("-DIMAGE=") + shape.name + " -DPOSITION=" + shape.position).c_str());
      rig.queue.enqueueNDRangeKernel(with_arguments({program, "negate"}, source, target), {},
                                     {width, height, depth});

      const Sizes corner{4, height - 1, depth - 1};
      rig.queue.enqueueFillImage(target, cl_int4{{77}}, {1, 0, 0}, {2, height, depth});
      rig.queue.enqueueCopyImage(target, source, {0, 0, 0}, corner, {3, 1, 1});
      Ints expected;
      for (std::size_t index = 0; index < width * height * depth; ++index) {
        const std::size_t x = index % width;
        expected.push_back(x == 1 || x == 2 ? 77
                                            : -static_cast<int>(x + index / width % height * kRow +
                                                                index / width / height * slice));
      }
      CHECK(texels_of(rig, target, extents) == expected);

      const cl::Buffer flat = rig.buffer_of(Ints(1 + expected.size()));
      rig.queue.enqueueCopyImageToBuffer(target, flat, {0, 0, 0}, extents, 4);
      expected.insert(expected.begin(), 0);
      CHECK(rig.contents(flat) == expected);
      rig.queue.enqueueCopyBufferToImage(flat, target, 0, {0, 0, 0}, extents);
      expected.pop_back();
      CHECK(texels_of(rig, target, extents) == expected);

      std::size_t row_pitch = 0;
      std::size_t slice_pitch = 0;
      auto* const mapped = static_cast<int*>(rig.queue.enqueueMapImage(
          source, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, corner, {3, 1, 1}, &row_pitch, &slice_pitch));
      CHECK(mapped == &padded[4 + (height - 1) * kRow + (depth - 1) * slice]);
      CHECK(row_pitch == 4 * kRow);
      CHECK(Ints(mapped, mapped + 3) == Ints{0, 77, 77});
      mapped[2] = 5;
      rig.queue.enqueueUnmapMemObject(source, mapped);
      CHECK(texels_of(rig, source, extents).back() == 5);
    }
  });
}

TEST_CASE("a fill gives what write_image does, in each format") {
  const cl::Device device = device_called("(openmp)");
  const Rig rig(device, {device});
  // A program with a variable is built once for all formats.
  const cl::Program program = rig.built(R"(
      global int unused;
      kernel void paint(write_only image2d_t to, int4 bits, int kind) {
        if (kind == 0) write_imagef(to, (int2)0, as_float4(bits));
        if (kind == 1) write_imagei(to, (int2)0, bits);
        if (kind == 2) write_imageui(to, (int2)0, as_uint4(bits));
        ++unused;
      })",
                                        "-cl-std=CL3.0");
  std::vector<cl::ImageFormat> formats;
  rig.context.getSupportedImageFormats(CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE3D, &formats);
  CHECK(formats.size() == 86);
  for (const cl::ImageFormat& format : formats) {
    CAPTURE(format.image_channel_order);
    CAPTURE(format.image_channel_data_type);
    const cl_channel_type type = format.image_channel_data_type;
    const int kind = type < CL_SIGNED_INT8 || type > CL_UNSIGNED_INT32 ? 0 : type < CL_UNSIGNED_INT8 ? 1 : 2;
    const cl_int4 bits = kind == 0 ? std::bit_cast<cl_int4>(cl_float4{{0.3F, -0.7F, 1.5F, 0.9F}})
                                   : cl_int4{{5, -300, 70'000, 200}};
    const cl::Image2D filled(rig.context, 0, format, 1, 1);
    const cl::Image2D painted(rig.context, 0, format, 1, 1);
    rig.queue.enqueueFillImage(filled, bits, {0, 0, 0}, {1, 1, 1});
    rig.queue.enqueueNDRangeKernel(with_arguments({program, "paint"}, painted, bits, kind), {}, 1);
    std::array<Ints, 2> texels{Ints(4), Ints(4)};
    rig.queue.enqueueReadImage(filled, CL_TRUE, {0, 0, 0}, {1, 1, 1}, 0, 0, texels[0].data());
    rig.queue.enqueueReadImage(painted, CL_TRUE, {0, 0, 0}, {1, 1, 1}, 0, 0, texels[1].data());
    CHECK(texels[0] == texels[1]);
  }
}

TEST_CASE("an image over a buffer sees the buffer's writes, and a sampler's modes apply") {
  on_every_rig([](const Rig& rig) {
    const cl::Program program = rig.built(R"(
        kernel void look(read_only image1d_buffer_t row, read_only image2d_t picture, sampler_t sampler, global int* to) {
          to[0] = read_imagei(row, 2).x;
          to[1] = round(255 * read_imagef(picture, sampler, (float2)(1.5f, 0.5f)).x);
        })");
    const cl::Buffer buffer = rig.buffer_of({1, 2, 3});
    const cl::Image1DBuffer row(rig.context, 0, {CL_R, CL_SIGNED_INT32}, 3, buffer);
    std::array<cl_uchar, 8> blue_first{0, 0, 100, 0, 0, 0, 200, 0};
    const cl::Image2D picture(rig.context, CL_MEM_COPY_HOST_PTR, {CL_BGRA, CL_UNORM_INT8}, 2, 1, 0,
                              blue_first.data());
    const cl::Sampler sampler(rig.context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR);
    const cl::Buffer seen = rig.buffer_of({0, 0});
    rig.add(buffer, 10);
    rig.queue.enqueueNDRangeKernel(with_arguments({program, "look"}, row, picture, sampler, seen), {}, 1);
    CHECK(rig.contents(seen) == Ints{13, 150});
    CHECK(sampler.getInfo<CL_SAMPLER_ADDRESSING_MODE>() == CL_ADDRESS_REPEAT);
    CHECK(row.getImageInfo<CL_IMAGE_HEIGHT>() == 0);
  });
}

}  // namespace polykern::test
