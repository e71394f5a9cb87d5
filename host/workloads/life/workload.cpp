#include "host/workloads/life/workload.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/workloads/life/backends.hpp"
#include "host/workloads/random.hpp"
#include "runtime/cpu/parallel.hpp"

namespace polykern::workloads::life {
namespace {

// Faster than LifeBoard::random, whose generator cannot be shared between threads.
LifeBoard random_board(std::size_t width, std::size_t height) {
  LifeBoard board(width, height);
  const auto words = board.words().write();
  const std::size_t pitch = board.words().shape()[1];
  cpu::parallel_for(words.size(), {}, [&](std::size_t i) {
    const std::size_t padding = i % pitch == pitch - 1 ? pitch * 32 - width : 0;
    words[i] = static_cast<std::uint32_t>(random_bits(1, i)) >> padding;
  });
  return board;
}

Case make_case(const Settings& settings) {
  const LifeBoard start = std::apply(random_board, size_from(settings));
  const LifeBoard end(start.width(), start.height());
  const std::uint64_t generations = settings.count("generations", 1024, 1);
  const LifeOptions options = options_from(settings);
  Case one;
  one.inputs = {start.words()};
  one.outputs = {end.words()};
  const bool is_square = start.width() == start.height();
  one.parameters = {is_square ? Field("size", start.width()) : Field("size", settings.text("size")),
                    {"generations", generations}};
  if (options.rule != LifeRule()) one.parameters.push_back({"rule", options.rule.text()});
  if (options.edges == LifeEdges::dead) one.parameters.push_back({"edges", "dead"});
  one.traits = traits_of(job_for(World(start, options), generations));
  const double cells = static_cast<double>(start.width() * start.height()) * static_cast<double>(generations);
  one.work = {.bytes = 2 * static_cast<double>(start.words().size_bytes()),
              .operations = cells,
              .arithmetic = DType::opaque,
              .amount = cells,
              .unit = "cells",
              .serial_seconds = cells * 1e-8};
  const auto number = [](std::uint64_t value) { return static_cast<std::int64_t>(value); };
  one.peer_task = {"life",
                   DType::u32,
                   {{"width", number(start.width())},
                    {"height", number(start.height())},
                    {"generations", number(generations)},
                    {"conway", options.rule == LifeRule()},
                    {"dead_edges", options.edges == LifeEdges::dead}},
                   {in(start.words()), out(end.words()), out(scratch(DType::u32, end.words().shape()))}};
  const auto population = std::make_shared<std::optional<std::uint64_t>>();  // a peer gives none
  one.run = [=](const Team& team, const CallOptions& call) {
    *population = life_into(team, end, start, generations, {options.rule, options.edges, call});
  };
  one.verify = [=] {
    const std::optional<std::uint64_t> claimed = std::exchange(*population, std::nullopt);
    return verify(end, claimed ? *claimed : count_on_host(end.words().read()), start, generations, options);
  };
  return one;
}

}  // namespace

std::pair<std::size_t, std::size_t> size_from(const Settings& settings) {
  const std::vector<std::size_t> sides = settings.extents("size", "1024");
  if (sides.size() > 2 || std::ranges::count(sides, 0) != 0)
    throw InputError(fmt::format("`size` must be N or WxH, from 1, not \"{}\"", settings.text("size")));
  return {sides.front(), sides.back()};
}

LifeOptions options_from(const Settings& settings, const io::LifeOutline* pattern) {
  LifeOptions options;
  if (pattern != nullptr)
    options = {pattern->rule.value_or(options.rule), pattern->edges.value_or(options.edges)};
  if (settings.has("rule")) options.rule = LifeRule::parse(settings.text("rule"));
  if (settings.has("edges")) options.edges = static_cast<LifeEdges>(settings.choice("edges", edge_names()));
  return options;
}

void add_to(std::vector<Workload>& all) {
  const std::vector<Setting> settings{{"generations", "", "how many (default 1024)"},
                                      {"rule", "", "such as B36/S23"},
                                      case_choice("edges", edge_names())};
  all.push_back({"life", routine(), settings, "4096", "32768", make_case, on_files(), draw_case});
}

}  // namespace polykern::workloads::life
