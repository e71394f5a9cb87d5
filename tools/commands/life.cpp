#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/io/formats.hpp"
#include "host/io/life_parts.hpp"
#include "host/io/png.hpp"
#include "host/workloads/life/descriptor.hpp"
#include "tools/cluster/workloads.hpp"

namespace polykern::cli {
namespace {

LifePattern pattern_from(const Invocation& invocation) {
  const auto [width, height] = life::size_from(invocation);
  if (!invocation.has("pattern")) return {LifeBoard::random(width, height, life::seed_from(invocation))};
  const bool sized = invocation.has("--size");
  return io::load_life_rows(invocation.text("pattern"), sized ? width : 0, sized ? height : 0, nullptr,
                            {invocation.has("--rule"), invocation.has("--edges")});
}

ExitStatus run_life(Invocation& invocation) {
  const bool saves = invocation.has("--output");
  if (saves) io::check_output_path(invocation.text("--output"), {".rle", ".png", ".npy"});
  const std::uint64_t generations = invocation.count("--generations", 1024, 0, INT64_MAX);
  life::options_from(invocation);  // bad flags and devices are refused before a large board is made
  if (invocation.has("--seed") && invocation.has("pattern"))
    throw InputError("--seed fills the board at random, so it cannot go with a pattern");
  const auto check_picture = [&](std::size_t width, std::size_t height) {
    if (io::extension_of(invocation.text("--output")) == ".png")
      io::check_png_size(invocation.text("--output"), width, height);
  };
  std::apply(check_picture, life::size_from(invocation));
  invocation.team();
  if (invocation.cluster != nullptr) return on_cluster::life(invocation, generations);

  const LifePattern pattern = pattern_from(invocation);
  LifeOptions options = life::options_from(invocation, &pattern);
  const LifeBoard& start = pattern.board;
  check_picture(start.width(), start.height());
  const LifeBoard end = invocation.has("--verify") ? LifeBoard(start.width(), start.height()) : start;
  std::uint64_t population = 0;
  const Report report =
      invocation.compute(saves ? std::vector<AnyArray>{end.words()} : std::vector<AnyArray>(),
                         [&](const Team& team, const CallOptions& call) {
                           options.call = call;
                           population = life_into(team, end, start, generations, options);
                         });
  invocation.verify([&] { return life::verify(end, population, start, generations, options); });
  if (saves) save_life(invocation.text("--output"), {end, options.rule, options.edges});
  invocation.console.add(life::describe(end, population, generations, options));
  invocation.console.print(fmt::format("population {}\n", population));
  invocation.summarize(report);
  return kDone;
}

}  // namespace

Command life_command() {
  std::vector<Option> options = workload_options(
      {{"pattern", "FILE", "RLE, plaintext, Life 1.05 or 1.06, or a .npy board (default: random cells)"},
       {"--size", "WxH", "Cells; one number for a square (default: the file's board, else 1024)"},
       {"--generations", "N", "How many (default 1024)"},
       {"--seed", "N", "Of the random cells (default 1985)"},
       {"--rule", "RULE", "Such as B36/S23 (default: the file's, else B3/S23)"},
       {"--edges", "torus|dead", "What lies beyond the board (default: the file's, else torus)"},
       mpi_option(),
       output_option("The last generation: .rle, .png or .npy", Option::Kind::value)});
  std::erase_if(options,
                [](const Option& option) { return option.name == "--precision"; });  // a cell is a bit
  return {"life", "Run the Game of Life, or any other two-state rule",
          "polykern life --size 1920x1080 --generations 1000 -o end.png", options, run_life};
}

}  // namespace polykern::cli
