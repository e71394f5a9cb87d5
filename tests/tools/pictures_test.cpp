// PNGs and images as the arguments of `run` and `compare`.
#include <fmt/core.h>

#include "host/io/png_reader.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/png.hpp"
#include "tests/tools/desk.hpp"

namespace polykern::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

// With photo.png, of two red-to-blue pixels, and grey.png.
struct Studio : Desk {
  Studio() {
    PngFile{2, 8, PNG_COLOR_TYPE_RGB, {{255, 51, 0, 10, 20, 30}}}.save(folder / "photo.png");
    PngFile{2, 8, PNG_COLOR_TYPE_GRAY, {{0, 51}, {102, 153}, {204, 255}, {1, 2}}}.save(folder / "grey.png");
  }
  Bytes picture(const std::string& name = "y.png") const {
    const HostView<const std::uint8_t> samples = io::decode_png(folder / name).as<std::uint8_t>().read();
    return {samples.begin(), samples.end()};
  }
};

std::vector<std::string> image_devices() {
  std::vector<std::string> flags;
  for (const Device& device : program_devices()) {
    if (device.info().images) flags.push_back(" -d " + device.info().id);
  }
  REQUIRE(!flags.empty());
  return flags;
}

TEST_CASE("a PNG fills a buffer with the channels and the type that it needs") {
  const Studio studio;
  studio.folder.write(
      "invert.cl", "kernel void k(global T* x) { x[get_global_id(0)] = (T)(WHITE) - x[get_global_id(0)]; }");
  const auto invert = [&](const std::string& type, const std::string& rest) {
    return studio(
        fmt::format("run invert.cl -D T={} -D WHITE={} {}", type, type.starts_with("float") ? 1 : 255, rest));
  };
  for (const char* type : {"uchar4", "float4", "int4"}) {
    check_fails(invert(type, "--global 2 --arg inout:photo.png:y.png"), 0, {});
    CHECK(studio.picture() == Bytes{0, 204, 255, 0, 245, 235, 225, 0});
  }
  check_fails(invert("uchar", "--global 6 --arg inout:photo.png:y.png"), 0, {"3 channels", "1x2x3"});
  CHECK(studio.picture() == Bytes{0, 204, 255, 245, 235, 225});
  check_fails(invert("uchar", "--global 6 --arg inout:y.png:z.npy --expect x=photo.png"), 0, {});
  check_fails(invert("uchar", "--global 1 --arg inout:photo.png:u8:1x2x4:y.png"), 0, {});
  CHECK(studio.picture() == Bytes{0, 51, 0, 255, 10, 20, 30, 255});
  check_fails(invert("uint", "--global 2 --arg inout:photo.png:u8:y.npy"), 0, {});
  CHECK(studio.saved<std::uint32_t>().at(1) == 255 - 0xff1e140aU);
  check_fails(invert("int", "--global 1 --arg out:y.png:u8:1x2x4"), 0, {});
  CHECK(studio.picture() == Bytes{255, 0, 0, 0, 0, 0, 0, 0});
  check_fails(invert("int", "--global 1 --arg out:y.png:u8:1x2x3"), 2, {"4 channels"});
  check_fails(invert("float", "--global 1 --arg inout:grey.png:y.npy"), 0, {});
  CHECK(load(studio.folder / "y.npy").shape() == Shape{4, 2});
  CHECK(studio.saved<float>().at(1) == 0.2F);
  check_fails(invert("float", "--global 4 --arg inout:x.txt:2x2:y.png"), 0, {"3 values", "clamped"});

  check_fails(invert("uchar", "--global 1 --arg inout:grey.png:2x4:y.png"), 2, {"4x2", "(2, 4)"});
  check_fails(invert("uchar", "--global 1 --arg inout:photo.png:1x2:y.png"), 2, {"in colour"});
  check_fails(invert("uchar", "--global 1 --arg out:y.png:u8:8"), 2, {"y.png", "HEIGHTxWIDTH"});
  check_fails(invert("uchar", "--global 1 --arg in:photo.jpg"), 2, {".jpg", ".png"});
}

TEST_CASE("a kernel that copies a buffer gives back the picture, or is told what is in doubt") {
  const Studio studio;
  studio.folder.write(
      "copy.cl",
      "kernel void k(global const T* x, global T* y) { y[get_global_id(0)] = x[get_global_id(0)]; }");
  const auto copy = [&](const std::string& flags) {
    std::filesystem::remove(studio.folder / "y.png");
    return studio("run copy.cl " + flags + " --arg out:y.png:u8:1x2x4");
  };
  for (const char* flags :
       {"-D T=float4 --global 2 --arg in:photo.png", "-D T=float --global 8 --arg in:photo.png:u8:1x2x4",
        "-D T=uint --global 2 --arg in:photo.png:u8"}) {
    check_fails(copy(flags), 0, {});
    CHECK(studio.picture() == Bytes{255, 51, 0, 255, 10, 20, 30, 255});
  }
  check_fails(copy("-D T=uint --global 2 --arg in:photo.png"), 2,
              {"photo.png:u8 for a pixel", "photo.png:u32 for one channel"});
  check_fails(copy("-D T=uint --global 2 --arg in:photo.png:u32"), 0, {});
  CHECK(studio.picture() == Bytes{255, 0, 0, 0, 51, 0, 0, 0});
  check_fails(studio("run copy.cl -D T=float --global 1 --arg in:x.txt --arg out:y.npy:u8:4"), 2,
              {"f32, not u8"});
}

TEST_CASE("a PNG is an image of fractions for read_imagef, and of integers for read_imageui") {
  const Studio studio;
  studio.folder.write("both.cl", R"(
    float4 pixel(read_only image2d_t picture, int2 at) { return read_imagef(picture, at); }
    kernel void k(read_only image2d_t a, read_only image2d_t b, write_only image2d_t to, global float4* y) {
      const int2 at = (int2)(get_global_id(0), 0);
      y[at.x] = pixel(a, at);
      y[2 + at.x] = convert_float4(read_imageui(b, at));
      write_imagef(to, at, (float4)(1.0f - pixel(a, at).xyz, 0.2f));
    })");
  for (const std::string& on : image_devices()) {
    for (const std::string format : {"", " --image a=bgra --image to=bgra"}) {
      check_fails(
          studio("run both.cl --global 2 --arg in:photo.png --arg in:grey.png --arg out:y.png:u8:1x2x4 "
                 "--arg out:y.npy:f32:4x4" +
                 format + on),
          0, {});
      CHECK(studio.picture() == Bytes{0, 204, 255, 51, 245, 235, 225, 51});
      const std::vector<float> seen = studio.saved<float>();
      CHECK(seen.at(0) == 1);
      CHECK(seen.at(1) == doctest::Approx(0.2));
      CHECK(seen.at(3) == 1);
      CHECK(std::vector(seen.begin() + 12, seen.end()) == std::vector<float>{51, 51, 51, 255});
    }
  }
  const std::string rest =
      " --global 2 --arg in:photo.png --arg in:grey.png --arg out:y.png:u8:1x2x4 --arg out:y.npy:f32:4x4";
  check_fails(studio("run both.cl --image a=grb" + rest), 2, {"--image", "grb", "bgra"});
  check_fails(studio("run both.cl --image y=r" + rest), 2, {"--image names y"});
  check_fails(studio("run both.cl --image a=rgb565" + rest), 2, {"photo.png", "packed"});
}

TEST_CASE("every type of image comes from the command line") {
  const Studio studio;
  studio.folder.write("copy.cl", R"(
    #pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
    kernel void k(read_only IMAGE from, write_only IMAGE to) {
      const int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
      write_imagef(to, at.AT, read_imagef(from, at.AT));
    })");
  const std::vector<std::array<const char*, 5>> types{{"image1d_t", "x", "8", "", "8x4"},
                                                      {"image1d_buffer_t", "x", "8", "", "8x4"},
                                                      {"image1d_array_t", "xy", "2,4", "", "4x2x4"},
                                                      {"image2d_array_t", "xyzw", "2,4,1", "", "1x4x2x4"},
                                                      {"image3d_t", "xyzw", "2,2,2", ":2x2x2x4", "2x2x2x4"}};
  Bytes expected;
  for (const std::uint8_t grey : studio.picture("grey.png"))
    expected.insert(expected.end(), {grey, grey, grey, 255});
  for (const std::string& on : image_devices()) {
    for (const auto& [type, lanes, range, from, to] : types) {
      INFO(std::string(type), on);
      std::filesystem::remove(studio.folder / "y.png");
      check_fails(
          studio(fmt::format(
              "run copy.cl -D IMAGE={} -D AT={} --global {} --arg in:grey.png{} --arg out:y.png:u8:{}{}",
              type, lanes, range, from, to, on)),
          0, {});
      CHECK(studio.picture() == expected);
    }
  }
  check_fails(
      studio(
          "run copy.cl -D IMAGE=image2d_t -D AT=xy --global 1 --arg random:u8:2x2x3 --arg out:y.png:u8:2x2"),
      2, {"argument 1", "1, 2 or 4 channels"});
}

TEST_CASE("an image of fractions may be one step off, unless --atol says otherwise") {
  const Studio studio;
  studio.folder.write("lift.cl", R"(kernel void k(image2d_t x, write_only image2d_t y, int by) {
    const int2 at = (int2)(get_global_id(0), 0);
    write_imagef(y, at, read_imagef(x, at) + by / 255.0f); })");
  for (const std::string& device : image_devices()) {
    const std::string line =
        "run lift.cl --global 2 --arg in:photo.png --arg out:y.png:u8:1x2x4 --expect y=photo.png" + device;
    check_fails(studio(line + " --arg 1"), 0, {});
    check_fails(studio(line + " --arg 1 --atol 0"), 1, {"5 of 8 elements"});
    check_fails(studio(line + " --arg 2"), 1, {"5 of 8 elements"});
    check_fails(studio(line + " --arg 2 --atol 2"), 0, {});
  }
}

TEST_CASE("--diff-image shows where a picture differs") {
  const Studio studio;
  studio.folder.write("spot.cl", "kernel void k(global uchar* x, int by) { x[5] -= by; }");
  for (const std::string command : {"compare --seconds 0.001", "run"}) {
    std::filesystem::remove(studio.folder / "d.png");
    const std::string line =
        command +
        " spot.cl --global 1 --arg inout:grey.png:y.png --expect x=grey.png --diff-image d.png --arg ";
    check_fails(studio(line + "0"), 0, {"d.png was not written", "no output differs"});
    CHECK(!std::filesystem::exists(studio.folder / "d.png"));
    CHECK(!core::contains(studio(line + "0 --json").output, "\"diff_image\""));
    CHECK(studio(line + "1 --json").json()["diff_image"].text() == "d.png");
    check_fails(studio(line + "1"), 1, {"d.png", "1 of 8 pixels"});
    const Picture picture = read_png(studio.folder / "d.png");
    CHECK(picture.width == 2);
    REQUIRE(picture.height == 4);
    for (std::size_t pixel = 0; pixel < 8; ++pixel)
      CHECK((picture.rgb[3 * pixel] != picture.rgb[3 * pixel + 1]) == (pixel == 5));
  }
  check_fails(studio("run" + kScale + "--arg 2 --expect y=x.txt --diff-image e.png"), 1,
              {"e.png was not written", "(4,)"});
  check_fails(studio("run" + kScale + "--arg 2 --diff-image e.jpg"), 2, {".png"});
}

TEST_CASE("--diff-image replaces no file that the job uses") {
  const Studio studio;
  const std::string source =
      "kernel void k(global const uchar* a, global uchar* x, global uchar* y) { x[5] -= 1; }";
  studio.folder.write("spot.cl", source);
  std::filesystem::copy_file(studio.folder / "grey.png", studio.folder / "right.png");
  make_link(studio.folder / "spot.cl", studio.folder / "link.png");
  for (const std::string command : {"compare", "run"}) {
    const std::string line = command +
                             " spot.cl --global 1 --arg in:photo.png:u8:1x2x3 --arg inout:grey.png:x.png "
                             "--arg out:y.png:u8:4x2 --expect x=right.png --diff-image ";
    check_fails(studio(line + "photo.png"), 2, {"--diff-image would replace photo.png", "an input"});
    check_fails(studio(line + "./grey.png"), 2, {"grey.png", "an input"});
    check_fails(studio(line + "right.png"), 2, {"right.png", "a reference"});
    check_fails(studio(line + "link.png"), 2, {"spot.cl", "a source file"});
    check_fails(studio(line + "x.png"), 2, {"x.png", "an output"});
    check_fails(studio(line + "./y.png"), 2, {"y.png", "an output"});
  }
  CHECK(studio.picture("right.png") == Bytes{0, 51, 102, 153, 204, 255, 1, 2});
  CHECK(contents_of(studio.folder / "spot.cl") == source);
  CHECK(!std::filesystem::exists(studio.folder / "y.png"));
}

}  // namespace
}  // namespace polykern::test
