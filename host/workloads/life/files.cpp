#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "host/io/png.hpp"
#include "host/workloads/life/workload.hpp"

namespace polykern::workloads::life {
namespace {

void run_life(FileJob& job) {
  const bool saves = job.has("output");
  if (saves) check_output(job.text("output"), {".rle", ".png", ".npy"});
  const std::uint64_t generations = job.count("generations", 1024, 0, INT64_MAX);
  options_from(job);  // bad settings and devices are refused before a large board is made
  if (job.has("seed") && job.has("pattern"))
    throw InputError("`seed` fills the board at random, so it cannot go with a pattern");
  const auto check_picture = [&](std::size_t width, std::size_t height) {
    if (io::extension_of(job.text("output")) == ".png") io::check_png_size(job.text("output"), width, height);
  };
  std::apply(check_picture, size_from(job));
  job.team();
  if (job.cluster != nullptr) return run_on_cluster(job, generations);

  const io::LifeStrip all = read_strip(job, nullptr);
  LifeOptions options = options_from(job, &all.whole);
  const LifeBoard& start = all.board;
  check_picture(start.width(), start.height());
  const LifeBoard end = job.has("verify") ? LifeBoard(start.width(), start.height()) : start;
  std::uint64_t population = 0;
  job.compute(saves ? std::vector<AnyArray>{end.words()} : std::vector<AnyArray>(),
              [&](const Team& team, const CallOptions& call) {
                options.call = call;
                population = life_into(team, end, start, generations, options);
              });
  job.verify([&] { return verify(end, population, start, generations, options); });
  if (saves) save_life(job.text("output"), {end, options.rule, options.edges});
  conclude(job, all.whole, population, generations, options);
}

}  // namespace

io::LifeStrip read_strip(const FileJob& job, const io::LifeRowChooser& choose) {
  const auto [width, height] = size_from(job);
  const auto seed = static_cast<std::uint32_t>(job.count("seed", 1985, 0, UINT32_MAX));
  if (!job.has("pattern")) return io::random_life_strip(width, height, seed, choose);
  const bool sized = job.has("size");
  return io::load_life_strip(job.input_path("pattern"), sized ? width : 0, sized ? height : 0, choose,
                             {job.has("rule"), job.has("edges")});
}

void conclude(FileJob& job, const io::LifeOutline& whole, std::uint64_t population, std::uint64_t generations,
              const LifeOptions& options) {
  job.answer(fmt::format("population {}", population));
  job.add({{"population", population},
           {"width", whole.width},
           {"height", whole.height},
           {"generations", generations},
           {"rule", options.rule.text()},
           {"edges", options.edges == LifeEdges::dead ? "dead" : "torus"}});
}

FileOperation on_files() {
  return {
      "Run the Game of Life, or any other two-state rule",
      "--size 1920x1080 --generations 1000 -o end.png",
      {{"pattern", "FILE", "RLE, plaintext, Life 1.05 or 1.06, or a .npy board (default: random cells)",
        Setting::Kind::optional, true},
       {"size", "WxH", "Cells; one number for a square (default: the file's board, else 1024)"},
       {"generations", "N", "How many (default 1024)"},
       {"seed", "N", "Of the random cells (default 1985)"},
       {"rule", "RULE", "Such as B36/S23 (default: the file's, else B3/S23)"},
       choice_setting("edges", edge_names(), "What lies beyond the board (default: the file's, else torus)"),

       output_setting("The last generation: .rle, .png or .npy", Setting::Kind::optional)},
      true,
      FileJob::runner(run_life)};
}

}  // namespace polykern::workloads::life
