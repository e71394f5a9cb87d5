#include "host/workloads/life/descriptor.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/bench/random.hpp"
#include "host/workloads/life/backends.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::life {
namespace {

// Faster than LifeBoard::random, whose generator cannot be shared between threads.
LifeBoard random_board(std::size_t width, std::size_t height) {
  LifeBoard board(width, height);
  const auto words = board.words().write();
  const std::size_t pitch = board.words().shape()[1];
  cpu::parallel_for(words.size(), {}, [&](std::size_t i) {
    const std::size_t padding = i % pitch == pitch - 1 ? pitch * 32 - width : 0;
    words[i] = static_cast<std::uint32_t>(bench::random_bits(1, i)) >> padding;
  });
  return board;
}

class LifeProblem final : public bench::Problem {
 public:
  explicit LifeProblem(const io::Settings& settings)
      : start_(std::apply(random_board, size_from(settings))),
        end_(start_.width(), start_.height()),
        generations_(settings.count("--generations", 1024, 1)),
        options_(options_from(settings)) {
    inputs = {start_.words()};
    outputs = {end_.words()};
    const bool is_square = start_.width() == start_.height();
    parameters = {{"size", is_square ? io::Value(start_.width()) : io::Value(settings.text("--size"))},
                  {"generations", generations_}};
    if (options_.rule != LifeRule()) parameters.push_back({"rule", options_.rule.text()});
    if (options_.edges == LifeEdges::dead) parameters.push_back({"edges", "dead"});
    traits = traits_of(job_for(World(start_, options_), generations_));
    const double cells =
        static_cast<double>(start_.width() * start_.height()) * static_cast<double>(generations_);
    work = {.bytes = 2 * static_cast<double>(start_.words().size_bytes()),
            .operations = cells,
            .arithmetic = DType::opaque,
            .amount = cells,
            .unit = "cells",
            .serial_seconds = cells * 1e-8};
  }

  void run(const Team& team, const CallOptions& call) override {
    population_ = life_into(team, end_, start_, generations_, {options_.rule, options_.edges, call});
  }

  bench::Verdict verify() override { return life::verify(end_, population_, start_, generations_, options_); }

 private:
  LifeBoard start_;
  LifeBoard end_;
  std::uint64_t generations_;
  LifeOptions options_;
  std::uint64_t population_ = 0;
};

}  // namespace

std::pair<std::size_t, std::size_t> size_from(const io::Settings& settings) {
  const std::vector<std::size_t> sides = io::parse_extents(settings.text("--size", "1024"), "--size");
  if (sides.size() > 2 || std::ranges::count(sides, 0) != 0)
    throw InputError(fmt::format("--size must be N or WxH, from 1, not \"{}\"", settings.text("--size")));
  return {sides.front(), sides.back()};
}

LifeOptions options_from(const io::Settings& settings, const LifePattern* pattern) {
  LifeOptions options;
  if (pattern != nullptr)
    options = {pattern->rule.value_or(options.rule), pattern->edges.value_or(options.edges)};
  if (settings.has("--rule")) options.rule = LifeRule::parse(settings.text("--rule"));
  if (settings.has("--edges"))
    options.edges = static_cast<LifeEdges>(settings.choice("--edges", {"torus", "dead"}));
  return options;
}

std::uint32_t seed_from(const io::Settings& settings) {
  return static_cast<std::uint32_t>(settings.count("--seed", 1985, 0, UINT32_MAX));
}

io::Record describe(const LifeBoard& board, std::uint64_t population, std::uint64_t generations,
                    const LifeOptions& options) {
  return {{"population", population},    {"width", board.width()},
          {"height", board.height()},    {"generations", generations},
          {"rule", options.rule.text()}, {"edges", options.edges == LifeEdges::dead ? "dead" : "torus"}};
}

bench::Workload workload() {
  return {.name = "life",
          .routine = "life",
          .flags = {{"--generations", "how many (default 1024)"},
                    {"--rule", "such as B36/S23"},
                    {"--edges", "torus or dead"}},
          .has_precision = false,
          .cpu_size = "4096",
          .gpu_size = "32768",
          .make = [](const io::Settings& settings) { return std::make_unique<LifeProblem>(settings); }};
}

}  // namespace polykern::life
