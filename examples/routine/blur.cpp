// A box blur with two variants: verified, shared by a team, streamed, benchmarked and tuned.
#include <iostream>
#include <polykern/polykern.hpp>

namespace pk = polykern;
using Image = pk::Array<float>;
constexpr int kRadius = 3;
constexpr std::string_view kUsage =
    "usage: blur [--device auto] [--size 2048] [--memory-limit 8M] [--seconds 5]";

const pk::Routine kBlur(
    {.name = "blur",
     .files = pk::folder(KERNELS),
     .variants = {{"plain"}, {"tiled", {{"TILE_X", 16, {16, 32, 64}}, {"TILE_Y", 16, {4, 8, 16}}}}}});

// The reference, with the same arguments as the kernels.
void blur_on_host(float* result, const float* image, int width, int height, int above, int rows) {
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      float sum = 0;
      for (int row = above + y - kRadius; row <= above + y + kRadius; ++row) {
        const float* line = image + std::ptrdiff_t{width} * std::clamp(row, 0, rows - 1);
        for (int column = x - kRadius; column <= x + kRadius; ++column)
          sum += line[std::clamp(column, 0, width - 1)];
      }
      *result++ = sum / ((2 * kRadius + 1) * (2 * kRadius + 1));
    }
  }
}

void blur(const pk::Team& team, const Image& result, const Image& image, const pk::CallOptions& options) {
  const int width = static_cast<int>(image.shape()[1]);
  const pk::Job job{.units = image.shape()[0],
                    .operands = {pk::out(result, width), pk::in(image, width, kRadius)}};
  kBlur.run(team, job, options, [&](pk::Call& call, const pk::Piece& piece) {
    const int height = static_cast<int>(piece.size()), above = static_cast<int>(piece.halo(1).before);
    const int rows = height + static_cast<int>(piece.halo(1).size());
    if (call.info().capabilities().runs_host_code && call.variant() == "plain") {  // needs no compiler
      return call.on_host([&] {
        blur_on_host(pk::overwrite<float>(piece[0]).data(), piece[1].as<float>().read().data(), width, height,
                     above, rows);
      });
    }
    pk::Range range{pk::Extents(width, height)};
    if (call.variant() == "tiled") {
      const std::size_t x = call.parameter("TILE_X"), y = call.parameter("TILE_Y");
      range = {{pk::round_up(width, x), pk::round_up(height, y)}, {x, y}};
      call.require_group(range.local);
    }
    const pk::Kernel kernel = call.kernel("blur", call.variant(), {{"RADIUS", std::to_string(kRadius)}});
    call.launch(kernel, range, pk::out(piece[0]), pk::in(piece[1]), width, height, above, rows);
  });
}

// What `verify`, `bench` and `tune` run.
pk::Case make_case(const pk::Settings& settings) {
  const std::size_t side = settings.count("size", 2048, 1, 32768);
  const Image image = pk::random_array<float>({side, side}, 1), result(image.shape()),
              expected(image.shape());
  blur_on_host(expected.write().data(), image.read().data(), side, side, 0, side);
  return {.parameters = {{"size", side}},
          .inputs = {image},
          .outputs = {result},
          .work = {.bytes = 8.0 * side * side, .amount = 8.0 * side * side, .unit = "B"},
          .run = [=](const pk::Team& team,
                     const pk::CallOptions& options) { blur(team, result, image, options); },
          .verify = [=] { return pk::verdict_on(result, expected); }};
}

int main(int argc, char** argv) try {
  pk::Settings flags;
  for (int word = 1; word < argc; word += 2) {
    if (word + 1 == argc || kUsage.find('[' + std::string(argv[word]) + ' ') == kUsage.npos)
      throw pk::InputError(std::string(kUsage));
    flags.set(argv[word], {argv[word + 1]});
  }
  const pk::Settings size{{"size", flags.text("--size", "2048")}};
  const pk::Workload workload{.name = "blur", .routine = kBlur, .make = make_case};
  const pk::Runtime runtime;
  const pk::Device device = runtime.device(flags.text("--device", "auto"));

  const auto show = [one = make_case(size)](const char* title, const pk::Team& team) {
    pk::Report report;
    std::ranges::fill(pk::overwrite<float>(one.outputs[0]), 0);
    one.run(team, {.report = &report});
    if (const pk::Verdict verdict = one.verify(); !verdict.right) throw pk::CheckError(verdict.detail);
    std::cout << title << ": " << pk::to_text({report.variant, report.parameters}) << ", " << report.pieces
              << " piece(s), " << pk::describe_shares(report.shares) << '\n';
  };
  for (const std::string& variant : pk::verify(device, workload, size)) std::cout << variant << " is right\n";
  show("alone", device);
  show("on a team", pk::Team({device, runtime.device(device.info().id == "openmp" ? "serial" : "openmp")}));
  show("streamed",
       pk::Runtime({.memory_limit = flags.bytes("--memory-limit", 8 << 20)}).device(device.info().id));

  std::cout << pk::to_text(pk::bench({device}, {workload}, {.settings = size}).results);
  const pk::Tuning tuning =
      pk::tune({device}, {workload}, {.seconds = flags.real("--seconds", 5), .settings = size})[0];
  std::cout << tuning.attempts.size() << " tried; "
            << (tuning.winner ? "the winner is in " + tuning.tuning_file.string() : "none was faster")
            << '\n';
  show("after tuning", device);
} catch (const pk::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
