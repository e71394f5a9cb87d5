#include "host/workloads/drawing/on_host.hpp"
#include "host/workloads/flame/stages.hpp"

namespace polykern::workloads::flame {
namespace {

constexpr std::size_t kFlock = Kernels::kFlock;

void launch_flocks(Call& call, const Plan& plan, std::size_t first, std::size_t count,
                   const Histogram& histogram, std::atomic<std::size_t>& played) {
  const bool is_game = plan.system == System::chaos_game;
  const bool on_vectors = call.variant() == "cpu";
  const std::size_t loops_per_step =
      plan.system == System::buddhabrot ? 2 * plan.orbits.iterations : 3 + plan.terms.size();
  require_short_loops(call, plan.game.steps * loops_per_step);
  if (call.variant() == "gpu") call.require_group(kFlock);
  const Kernel kernel =
      is_game ? call.kernel(call.variant() == "plain" ? "alone" : call.variant(), "play",
                            {{"USED_VARIATIONS", fmt::format("{:#x}UL", plan.used_variations)},
                             {"VECTOR_BYTES", std::to_string(cpu_vector_bytes(call.info()))}})
              : call.kernel("attractor", "play", {{"SYSTEM", std::to_string(static_cast<int>(plan.system))}});
  if (call.variant() == "gpu") call.require_group(kernel, kFlock);
  const std::size_t items_per_flock = on_vectors ? 1 : kFlock;
  const std::size_t group = call.group_size(kernel, items_per_flock);

  constexpr std::size_t kFlocksPerUnit = 8;
  constexpr std::size_t kMostFlocks = std::size_t{1} << 20;
  call.in_steps(count, kFlocksPerUnit * call.info().compute_units, [&](std::size_t begin, std::size_t end) {
    for (; begin < end; begin += kMostFlocks) {
      std::vector<Argument> arguments{static_cast<std::uint32_t>(first + begin), inout(histogram.bins),
                                      inout(histogram.carries), in(plan.shades)};
      if (is_game) {
        arguments.insert(arguments.end(), {plan.game, in(plan.choices), in(plan.transforms), in(plan.terms)});
      } else {
        arguments.insert(arguments.end(), {plan.orbits, in(plan.knots)});
      }
      call.launch_list(kernel,
                       {.global = std::min(end - begin, kMostFlocks) * items_per_flock, .local = group},
                       arguments);
      played += std::min(end - begin, kMostFlocks);
    }
  });
}

}  // namespace

void play_on_host(const Plan& plan, std::size_t first, std::size_t count, const Histogram& histogram) {
  const auto bins = histogram.bins.write();
  const auto carries = histogram.carries.write();
  const auto shades = plan.shades.read();
  const auto choices = plan.choices.read();
  const auto transforms = plan.transforms.read();
  const auto knots = plan.knots.read();
  const auto terms = plan.terms.read();
  drawing::in_parallel(first * kFlock, (first + count) * kFlock, [&](std::size_t walker) {
    const auto flock = static_cast<std::uint32_t>(walker / kFlock);
    const auto seat = static_cast<std::uint32_t>(walker % kFlock);
    if (plan.system == System::chaos_game) {
      Kernels::walk_alone(flock, seat, bins.data(), carries.data(), shades.data(), plan.game, choices.data(),
                          transforms.data(), terms.data());
    } else {
      Kernels::draw_orbit(static_cast<int>(plan.system), flock, seat, knots.data(), bins.data(),
                          carries.data(), shades.data(), plan.orbits);
    }
  });
}

void play(Call& call, const Plan& plan, std::size_t first, std::size_t count, const Histogram& histogram,
          std::atomic<std::size_t>& played) {
  if (!call.info().capabilities().runs_host_code || call.variant() != "plain")
    return launch_flocks(call, plan, first, count, histogram, played);
  call.in_steps(count, 1, [&](std::size_t begin, std::size_t end) {
    call.on_host([&] { play_on_host(plan, first + begin, end - begin, histogram); });
    played += end - begin;
  });
}

}  // namespace polykern::workloads::flame
