// Images of every kind, order and format, against the specification's formulas.
#include <fmt/core.h>

#include <polykern/error.hpp>

#include "runtime/core/image_layout.hpp"
#include "runtime/source/signature.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/skips.hpp"
#include "tests/support/texels.hpp"

namespace polykern::test {
namespace {

using Order = ImageFormat::Order;
using Packing = ImageFormat::Packing;
using Addressing = Sampler::Addressing;

// AT picks the lanes that are the image's coordinates. A depth is one float, which LANES picks for writing.
constexpr const char* kImageKernels = R"(
#define ID get_global_id(0)
kernel void fetch(read_only IMAGE from, global const int4* at, global TEXEL* y) { y[ID] = (TEXEL)(READ(from, at[ID].AT)); }
kernel void store(write_only IMAGE to, global const int4* at, global const TEXEL* x) { WRITE(to, at[ID].AT, x[ID].LANES); }
#ifdef SAMPLES
kernel void sample(read_only IMAGE from, sampler_t how, global const float4* at, global TEXEL* y) {
  y[ID] = (TEXEL)(READ(from, how, at[ID].AT));
}
constant sampler_t kBorder = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
kernel void bordered(read_only IMAGE from, global const int4* at, global TEXEL* y) {
  y[ID] = (TEXEL)(READ(from, kBorder, at[ID].AT));
}
#endif
)";

// Apart, since a driver that cannot link one kernel may fail the whole program.
constexpr const char* kImageQueries = R"(
kernel void query(read_only IMAGE from, global int* y) {
  y[0] = get_image_channel_order(from), y[1] = get_image_channel_data_type(from), y[2] = get_image_width(from);
#if AXES > 1
  y[3] = get_image_height(from), y[5] = get_image_dim(from).x, y[6] = get_image_dim(from).y;
#endif
#if AXES > 2
  y[4] = get_image_depth(from), y[7] = get_image_dim(from).z;
#endif
#ifdef LAYERS
  y[2 + AXES] = get_image_array_size(from);
#endif
})";

constexpr std::array kImageTypes{"image1d_t",       "image1d_buffer_t",     "image1d_array_t",
                                 "image2d_t",       "image2d_array_t",      "image3d_t",
                                 "image2d_depth_t", "image2d_array_depth_t"};

bool is_opencl(const Device& device) { return device.info().backend == Backend::opencl; }

// Where PoCL is known to depart from the specification, it is not asked.
bool spares_pocl(const Device& device, bool is_affected, const std::string& fault) {
  if (!is_affected || device.info().platform != "Portable Computing Language") return false;
  skip("PoCL departs from the specification: " + fault);
  return true;
}

// One image on one device, with the kernels for its type.
class ImageCheck {
 public:
  ImageCheck(const Device& device, const std::string& type_name, DType type, ImageFormat format)
      : device_(device), texels_(type, format, extents_for(format)) {
    const bool is_float = format.normalized || format.packing != Packing::none || !core::is_integer(type);
    lane_ = is_float ? DType::f32 : Texels::lowest(type) < 0 ? DType::i32 : DType::u32;
    const std::string suffix = is_float ? "f" : lane_ == DType::i32 ? "i" : "ui";
    options_.defines = {{"IMAGE", type_name},
                        {"TEXEL", is_float              ? "float4"
                                  : lane_ == DType::i32 ? "int4"
                                                        : "uint4"},
                        {"READ", "read_image" + suffix},
                        {"WRITE", "write_image" + suffix},
                        {"AT", std::array{"x", "xy", "xyzw"}.at(texels_.rank() - 1)},
                        {"LANES", format.order == Order::depth ? "x" : "xyzw"},
                        {"AXES", std::to_string(format.axes)}};
    if (format.kind != ImageFormat::Kind::buffer) options_.defines.emplace_back("SAMPLES", "1");
    if (format.kind == ImageFormat::Kind::array) options_.defines.emplace_back("LAYERS", "1");
    if (format.axes == 3) extension_ = "cl_khr_3d_image_writes";
    if (format.order == Order::depth) extension_ = "cl_khr_depth_images";
  }

  // Runs the checks, unless an OpenCL driver lacks what the specification lets it lack.
  void unless_lacking(const std::function<void()>& checks) const {
    const DeviceInfo& info = device_.info();
    const bool lacks_extension = !extension_.empty() && std::ranges::count(info.extensions, extension_) == 0;
    if (is_opencl(device_) && (!info.images || lacks_extension))
      return skip("an OpenCL driver lacks some images");
    const bool has_lone_halves = texels_.array.dtype() == DType::f16 && texels_.channels().size() == 1;
    if (spares_pocl(device_, has_lone_halves, "one channel of f16 is garbage")) return;
    try {
      checks();
    } catch (const UnsupportedError&) {
      const bool is_required = texels_.format.order == Order::rgba &&
                               !(texels_.format.normalized && Texels::lowest(texels_.array.dtype()) < 0);
      if (!is_opencl(device_) || is_required) throw;
      skip("an OpenCL driver lacks some images");
    }
  }

  void fetches() const { check_read("fetch", texels_.places()); }

  void fetches_border() const {
    std::vector<Texels::Place> places{{1, 0, 0}};
    for (unsigned axis = 0; axis < texels_.format.axes; ++axis) {
      for (const int outside : {-7, -1, texels_.extents[axis]}) places.emplace_back()[axis] = outside;
    }
    check_read("bordered", places);
  }

  void samples(const Sampler& sampler) const {
    const bool has_layers = texels_.format.kind == ImageFormat::Kind::array;
    if (spares_pocl(device_, has_layers && sampler.normalized_coordinates, "it normalizes the layer")) return;
    constexpr std::size_t kCount = 96;
    const Array<float> coordinates({kCount, 4});
    std::vector<Colour> expected;
    for (std::size_t item = 0; item < kCount; ++item) {
      const std::array<float, 4> point = point_for(sampler, item);
      std::ranges::copy(point, &coordinates.write()[4 * item]);
      expected.push_back(texels_.sampled(sampler, point));
    }
    const AnyArray found(lane_, {kCount, 4});
    kernel("sample").launch({.global = kCount}, input(), sampler, in(coordinates), out(found));
    // The specification leaves a filter's precision open, and texture units weigh with 8 bits.
    check_colours(found, expected, !sampler.linear ? 1e-6 : is_opencl(device_) ? 0.05 : 1e-4);
  }

  void stores() const {
    const std::vector<Texels::Place> places = texels_.places();
    const Array<double> given({places.size(), 4});
    std::uint64_t index = 0;
    for (double& value : given.write()) {
      const double fraction = random_real(3, index++, -1.25, 1.25);  // some must saturate
      value = lane_ == DType::f32 ? static_cast<float>(fraction)
                                  : std::clamp(std::rint(fraction * Texels::highest(texels_.array.dtype())),
                                               Texels::lowest(lane_), Texels::highest(lane_));
    }
    Texels written = texels_;
    written.array = texels_.array.clone();
    kernel("store").launch({.global = places.size()}, image(out(written.array), written.format),
                           in(as_int4(places)), in(given.converted(lane_)));
    const DType type = written.array.dtype();
    const std::vector<int> channels = written.channels();
    std::size_t wrong = 0;
    for (std::size_t texel = 0; texel < places.size(); ++texel) {
      for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        double expected = given.read()[4 * texel + channels[channel]];
        double tolerance = type == DType::f16 ? 1e-3 : 0;
        if (core::is_integer(type) && lane_ == DType::f32) {
          expected = std::clamp(expected, Texels::lowest(type) < 0 ? -1.0 : 0.0, 1.0);
          tolerance = 0.6 / written.white(channel);
        } else if (core::is_integer(type)) {
          expected = std::clamp(expected, Texels::lowest(type), Texels::highest(type));
        }
        wrong += std::abs(written.at(places[texel])[channels[channel]] - expected) <= tolerance ? 0 : 1;
      }
    }
    CHECK_MESSAGE(wrong == 0, "written");
  }

  void answers_queries(int channel_type) const {
    const auto [width, height, depth] = texels_.extents;
    const ImageFormat& format = texels_.format;
    if (spares_pocl(device_, format.kind == ImageFormat::Kind::buffer,
                    "an image buffer's format does not link"))
      return;
    const bool has_dim = format.axes > 1;
    const Array<int> found({8});
    kernel("query").launch({.global = 1}, input(), inout(found));
    const HostView<const int> answers = found.read();
    CHECK(std::vector(answers.begin(), answers.end()) ==
          std::vector{static_cast<int>(format.order), channel_type, width, texels_.rank() > 1 ? height : 0,
                      texels_.rank() > 2 ? depth : 0, has_dim ? width : 0, has_dim ? height : 0,
                      format.axes > 2 ? depth : 0});
  }

 private:
  static Texels::Place extents_for(const ImageFormat& format) {
    const unsigned rank = format.axes + (format.kind == ImageFormat::Kind::array ? 1 : 0);
    return {5, rank > 1 ? 3 : 1, rank > 2 ? 4 : 1};
  }

  static Array<int> as_int4(const std::vector<Texels::Place>& places) {
    Array<int> array({places.size(), 4});
    for (std::size_t index = 0; index < places.size(); ++index)
      std::ranges::copy(places[index], &array.write()[4 * index]);
    return array;
  }

  // Odd eighths of a texel, which no rounding carries into the next, from two images before it to two after.
  std::array<float, 4> point_for(const Sampler& sampler, std::size_t item) const {
    std::array<float, 4> point{};
    for (unsigned axis = 0; axis < texels_.rank(); ++axis) {
      const int size = texels_.extents[axis];
      const bool is_layer = axis == texels_.format.axes;
      const double texel = sampler.addressing == Addressing::none ? random_real(axis, item, 0.5, size - 0.5)
                           : item % 2 == 0                        ? random_real(axis, item, -1, size + 1)
                                           : random_real(axis, item, -2 * size, 3 * size);
      const double u = std::floor(4 * texel) / 4 + 0.125;
      point[axis] = static_cast<float>(sampler.normalized_coordinates && !is_layer ? u / size : u);
    }
    return point;
  }

  Kernel kernel(std::string_view name) const {
    const std::string pragma =
        extension_.empty() ? "" : "#pragma OPENCL EXTENSION " + extension_ + " : enable";
    return device_.build(pragma + (name == "query" ? kImageQueries : kImageKernels), options_).kernel(name);
  }

  Argument input() const { return image(in(texels_.array), texels_.format); }

  void check_read(std::string_view name, const std::vector<Texels::Place>& places) const {
    INFO(std::string(name));
    std::vector<Colour> expected;
    for (const Texels::Place& place : places) expected.push_back(texels_.at(place));
    const AnyArray found(lane_, {places.size(), 4});
    kernel(name).launch({.global = places.size()}, input(), in(as_int4(places)), out(found));
    check_colours(found, expected, 1e-6);
  }

  void check_colours(const AnyArray& found, std::vector<Colour> expected, double tolerance) const {
    const HostView<const double> lanes = found.converted(DType::f64).as<double>().read();
    if (spares_pocl(device_, texels_.format.order == Order::r, "the order r may have an alpha of 0")) {
      for (std::size_t item = 0; item < expected.size(); ++item) expected[item][3] = lanes[4 * item + 3];
    }
    std::size_t index = 0;
    while (index < lanes.size() && std::abs(lanes[index] - expected[index / 4][index % 4]) <= tolerance)
      ++index;
    CHECK_MESSAGE(index == lanes.size(), "lane ", index % 4, " is ",
                  (index < lanes.size() ? lanes[index] : 0), ", not ",
                  (index < lanes.size() ? expected[index / 4][index % 4] : 0));
  }

  Device device_;
  Texels texels_;
  DType lane_;
  BuildOptions options_;
  std::string extension_;
};

void on_every_image_type(const std::function<void(const ImageCheck&, const ImageFormat&)>& body) {
  for (const Device& device : program_devices()) {
    for (const std::string name : kImageTypes) {
      INFO(device.info().id, ": ", name);
      ImageFormat format = source::image_format_of(name).value();
      if (format.order == Order::by_shape) format.order = Order::rgba;
      const ImageCheck check(device, name, DType::f32, format);
      check.unless_lacking([&] { body(check, format); });
    }
  }
}

TEST_CASE("every type of image is read, written and asked for its size") {
  on_every_image_type([](const ImageCheck& check, const ImageFormat& format) {
    check.fetches();
    check.stores();
    check.answers_queries(0x10DE);
    if (format.kind != ImageFormat::Kind::buffer) check.fetches_border();
  });
}

TEST_CASE("every type of image is sampled in every mode") {
  on_every_image_type([](const ImageCheck& check, const ImageFormat& format) {
    if (format.kind == ImageFormat::Kind::buffer) return;
    for (const Addressing addressing : {Addressing::none, Addressing::clamp_to_edge, Addressing::clamp,
                                        Addressing::repeat, Addressing::mirrored_repeat}) {
      for (const int flags : {0, 1, 2, 3}) {
        const Sampler sampler{addressing, flags % 2 == 1, flags >= 2};
        if (addressing >= Addressing::repeat && !sampler.normalized_coordinates) continue;
        INFO("addressing ", static_cast<int>(addressing), ", linear ", sampler.linear, ", normalized ",
             sampler.normalized_coordinates);
        check.samples(sampler);
      }
    }
  });
}

struct ChannelFormat {
  int value;  // of CL_SNORM_INT8 and the rest
  DType type;
  bool normalized = false;
  Packing packing = Packing::none;
};

// Table 5.6.
bool can_combine(Order order, const ChannelFormat& format) {
  if ((order == Order::rgb || order == Order::rgbx) != (format.packing != Packing::none)) return false;
  if (order == Order::intensity || order == Order::luminance)
    return format.normalized || !core::is_integer(format.type);
  return (order != Order::bgra && order != Order::argb) || size_of(format.type) == 1;
}

TEST_CASE("translated, every byte is read as its quotient by 255, and written back as itself") {
  for (const Device& device : program_devices()) {
    if (is_opencl(device)) continue;  // a driver may be an ULP away
    Array<std::uint8_t> bytes({64, 4});
    for (int value = 0; std::uint8_t& byte : bytes.write()) byte = static_cast<std::uint8_t>(value++);
    const Array<std::uint8_t> again({64, 4});
    const Array<float> fractions({256});
    const ImageFormat line{.axes = 1, .normalized = true};
    device
        .build(R"(kernel void k(image1d_t from, write_only image1d_t to, global float4* seen) {
      const int x = get_global_id(0);
      seen[x] = read_imagef(from, x);
      write_imageh(to, x, read_imageh(from, x)); })")
        .kernel("k")
        .launch({.global = 64}, image(in(bytes), line), image(out(again), line), out(fractions));
    for (int value = 0; value < 256; ++value) {
      CHECK(fractions.read()[value] == static_cast<float>(value) / 255);
      CHECK(again.read()[value] == value);
    }
  }
}

TEST_CASE("every channel order and format converts as the specification says") {
  using enum DType;
  const std::vector<ChannelFormat> formats{{0x10D0, i8, true},
                                           {0x10D1, i16, true},
                                           {0x10D2, u8, true},
                                           {0x10D3, u16, true},
                                           {0x10D4, u16, true, Packing::rgb565},
                                           {0x10D5, u16, true, Packing::rgb555},
                                           {0x10D6, u32, true, Packing::rgb101010},
                                           {0x10D7, i8},
                                           {0x10D8, i16},
                                           {0x10D9, i32},
                                           {0x10DA, u8},
                                           {0x10DB, u16},
                                           {0x10DC, u32},
                                           {0x10DD, f16},
                                           {0x10DE, f32}};
  for (const Device& device : program_devices()) {
    for (auto value = static_cast<int>(Order::r); value <= static_cast<int>(Order::rgbx); ++value) {
      const auto order = static_cast<Order>(value);
      for (const ChannelFormat& format : formats) {
        if (!can_combine(order, format)) continue;
        INFO(fmt::format("{}: {} of {:#x}", device.info().id, core::order_name(order), format.value));
        const ImageCheck check(device, "image2d_t", format.type,
                               {.normalized = format.normalized, .order = order, .packing = format.packing});
        check.unless_lacking([&] {
          check.fetches();
          check.fetches_border();
          check.stores();
          check.answers_queries(format.value);
          check.samples({Addressing::repeat, format.normalized || !core::is_integer(format.type), true});
        });
      }
    }
  }
}

TEST_CASE("an array that cannot be the image is refused") {
  const auto layout = [](DType type, const Shape& shape, ImageFormat format) {
    return [=] { core::image_layout(image(in(AnyArray(type, shape)), format)); };
  };
  check_refuses<InputError>(layout(DType::u8, {2, 2, 3}, {}), {"1, 2 or 4 channels", "(2, 2, 3)"});
  check_refuses<InputError>(layout(DType::u8, {2, 2, 2}, {.order = Order::bgra}), {"4 channels for bgra"});
  check_refuses<InputError>(layout(DType::u8, {2, 2}, {.packing = Packing::rgb565}), {"u16, not u8"});
  check_refuses<InputError>(layout(DType::f64, {2, 2}, {}), {"not f64"});
  check_refuses<InputError>(layout(DType::f32, {4}, {.axes = 1, .kind = ImageFormat::Kind::array}),
                            {"(layers, width)"});
}

}  // namespace
}  // namespace polykern::test
