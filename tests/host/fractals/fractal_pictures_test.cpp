#include <cmath>
#include <polykern/polykern.hpp>

#include "host/io/png_reader.hpp"
#include "host/workloads/drawing/palette.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/fractals.hpp"

namespace polykern::test {
namespace {

using workloads::drawing::Colour;

template <class T>
std::vector<T> drawn(std::string_view settings, bool is_picture = sizeof(T) <= 2) {
  const Array<T> array = (is_picture ? fractal_picture : fractal_counts)(guarded_runtime().device("openmp"),
                                                                         settings_from(settings), {})
                             .template as<T>();
  const auto values = array.read();
  return {values.begin(), values.end()};
}

TEST_CASE("a continuous count is the textbook's, and has no jumps") {
  for (const double x : {0.3, 0.5, 1.0, 3.0}) {
    std::complex<double> z;
    int steps = 0;
    for (; std::abs(z) < 1e40; ++steps) z = z * z + x;
    // A 2x2 image has its centre at pixel (1, 1).
    CHECK(std::fabs(drawn<float>(fmt::format("size=2 center={} smooth=yes", x))[3] -
                    (steps + 1 - std::log2(std::log2(std::abs(z))))) < 1e-3);
  }
  CHECK(drawn<float>("size=2 center=-1 iterations=77 smooth=yes")[3] == 77);

  for (const char* line :
       {"center=0.8 span=1", "formula=z^3+c center=0.9 span=0.9",
        "formula=exp(z)*c bailout=50 center=1.5 span=2",
        "formula=z*cos(z)*c julia=yes c=3 center=2,1 span=1.2", "name=julia center=2,0.5 span=2"}) {
    CAPTURE(line);
    const std::vector<float> smooth = drawn<float>(fmt::format("size=2000x1 smooth=yes {}", line));
    const std::vector<std::uint32_t> whole = drawn<std::uint32_t>(fmt::format("size=2000x1 {}", line));
    float largest_jump = 0;
    for (std::size_t at = 1; at < smooth.size(); ++at)
      largest_jump = std::max(largest_jump, std::fabs(smooth[at] - smooth[at - 1]));
    CHECK(largest_jump < 0.1);
    CHECK(std::ranges::min(whole) < std::ranges::max(whole));
  }
}

TEST_CASE("samples are averaged in linear light, about the pixel's own point") {
  // The pixel's left samples are inside the set, which is black, and its right ones escape.
  const std::vector<std::uint8_t> both =
      drawn<std::uint8_t>("size=2 center=0.45 span=1.2 samples=2 palette=#ffffff iterations=2000");
  CHECK(both[9] == 188);  // half of white's light, and not half of its level
}

TEST_CASE("a picture of whole counts has the palette's own colours, however large the counts") {
  const std::string view =
      "size=300x2 center=0.250000002,0 span=0.0000000039 iterations=400000 precision=f64";
  const std::vector<std::uint32_t> counts = drawn<std::uint32_t>(view);
  REQUIRE(std::ranges::max(counts) > 200000);
  for (const std::string& name : workloads::drawing::palette_names()) {
    const workloads::drawing::Palette palette(name, 400000);
    std::vector<std::uint8_t> expected;
    for (const std::uint32_t count : counts)
      std::ranges::copy(palette.colour(count), std::back_inserter(expected));
    CHECK(drawn<std::uint8_t>(view + " palette=" + name) == expected);
  }
}

TEST_CASE("distance shading shows a filament that no sample lands in") {
  // The needle of the set runs between the two middle rows.
  const std::string view = "size=1x64 center=-1.9,0.00005 span=0.0001 palette=#ffffff ";
  CHECK(std::ranges::min(drawn<std::uint8_t>(view + "smooth=yes")) == 255);
  const std::vector<std::uint8_t> shaded = drawn<std::uint8_t>(view + "distance=yes");
  CHECK(shaded[3 * 32] < 225);
  CHECK(shaded[0] > 245);
}

TEST_CASE("a 16-bit PNG holds the picture, in finer steps") {
  const TemporaryFolder folder;
  const Device device = guarded_runtime().device("openmp");
  const Settings settings = settings_from("size=61x40 smooth=yes bits=16");
  draw_fractal(device, folder / "a.png", settings);
  CHECK(same_bytes(io::decode_png(folder / "a.png"), fractal_picture(device, settings)));
  const std::vector<std::uint16_t> fine = drawn<std::uint16_t>("size=61x40 smooth=yes bits=16");
  CHECK(std::ranges::equal(fine, drawn<std::uint8_t>("size=61x40 smooth=yes"),
                           [](int a, int b) { return std::abs(a - 257 * b) <= 129; }));
  CHECK(std::ranges::any_of(fine, [](int level) { return level % 257 != 0; }));
}

TEST_CASE("palette files are read as people save them") {
  const TemporaryFolder folder;
  const std::pair<const char*, const char*> files[] = {
      {"a.map", "  0  51 255  the sky\r\n255 102   0  2 oranges\r\n"},
      {"a.gpl",
       "\xef\xbb\xbfGIMP Palette\nName: Two\nColumns: 2\n#\n#a remark\n0 51 255\t1\n255 102 0\tUntitled\n"},
      {"a.hex", "0033FF\nff6600"},
      {"a.txt", "; mine\n#0033ff sky\n\n# and then\n#ff6600\n"},
      {"b.txt", "#0033ff, #ff6600\n"},
      {"a.csv", "red;green;blue\r0;51;255\r255;102;0\r"},
      {"b.csv", "0,0.2,1\n1,0.4,0\n"}};
  for (const auto& [name, text] : files) {
    CAPTURE(name);
    CHECK(workloads::drawing::read_palette(folder.write(name, text)) ==
          std::vector<Colour>{{0, 51, 255}, {255, 102, 0}});
  }
  for (const char* line : {"1 2", "1 2 256", "1 2 3 4", "#12345", "blue", "0,5 0,2 0,1"})
    check_refuses<InputError>(
        [&] { workloads::drawing::read_palette(folder.write("bad.txt", fmt::format("0 0 0\n{}\n", line))); },
        {"bad.txt:2", line});
  check_refuses<InputError>([&] { workloads::drawing::read_palette(folder.write("empty.map", "")); },
                            {"no colours", ".gpl"});
  for (const char* text : {"#ff00g0\n#00ff00\n", "O 0 0\n1 1 1\n", "about 0,5,9\n1,1,1\n", "B,G,R\n1,2,3\n"})
    check_refuses<InputError>([&] { workloads::drawing::read_palette(folder.write("first.txt", text)); },
                              {"first.txt:1"});
  check_refuses<InputError>(
      [&] { workloads::drawing::read_palette(folder.write("big.map", std::string(5 << 20, '1'))); },
      {"longer than"});
}

TEST_CASE("settings that make no picture are refused") {
  const std::string_view cases[][2] = {
      {"samples=0", "samples"}, {"samples=17", "16"},
      {"bits=12", "8, 16"},     {"smooth=maybe", "smooth"},
      {"colour=red", "colour"}, {"palette=#12", "#001040"},
      {"offset=-1", "offset"},  {"size=2^24x1 samples=2", "samples each way"}};
  for (const auto& [settings, cause] : cases)
    check_refuses<InputError>([&, text = settings] { drawn<std::uint8_t>(text); }, {cause});
}

}  // namespace
}  // namespace polykern::test
