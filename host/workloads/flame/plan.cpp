#include "host/workloads/flame/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>
#include <numeric>
#include <polykern/error.hpp>

#include "host/workloads/random.hpp"

namespace polykern::workloads::flame {
namespace {

constexpr double kMostPoints = 1e12;  // a bin's sums have 48 bits
constexpr double kMostBins = 0x1p31;
constexpr double kMostBinsAcross = 0x1p22;
constexpr double kWidestBlur = 128;

template <std::size_t kCount>
void narrow(const std::array<double, kCount>& values, float* to) {
  std::ranges::transform(values, to, [](double value) { return static_cast<float>(value); });
}

// flam3's bell, which is all but 0 from 1.5 on.
double bell(double x) { return std::exp(-2 * x * x); }

void normalise(std::span<float> weights) {
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (float& weight : weights) weight = static_cast<float>(weight / sum);
}

std::vector<float> filter_of(const Genome& genome) {
  // A narrower one has the same taps, and their weights would underflow.
  const double radius = std::max(genome.filter_radius * genome.oversample, 0.2);
  std::size_t taps = static_cast<std::size_t>(3 * radius) + 1;
  taps += (taps + genome.oversample) % 2;  // so that it is centred on a pixel
  std::vector<float> filter;
  for (std::size_t tap = 0; tap < taps; ++tap)
    filter.push_back(static_cast<float>(
        bell((static_cast<double>(2 * tap + 1) - static_cast<double>(taps)) / 2 / radius)));
  normalise(filter);
  return filter;
}

// Density estimation: a bin with n hits is spread over a disc of radius R / n^curve.
void plan_blur(const Genome& genome, Plan& plan) {
  const double widest = genome.estimator_radius * genome.oversample + 1;
  const double narrowest = std::min(genome.estimator_minimum * genome.oversample + 1, widest);
  if (widest > kWidestBlur)
    throw InputError(fmt::format("estimator_radius times the oversampling must be below {}; lower `samples`",
                                 kWidestBlur));
  const int reach = static_cast<int>(std::ceil(widest)) - 1;
  std::vector<std::int32_t> radii;
  std::vector<float> weights;
  for (int level = 0; level < Kernels::kLevels; ++level) {
    constexpr int kExact = Kernels::kExactLevels;
    const double hits = level < kExact ? level + 1 : kExact * std::exp2((level - kExact + 0.5) / 8);
    const double width = std::max(widest / std::pow(hits, genome.estimator_curve), narrowest);
    const int radius = radii.emplace_back(static_cast<int>(std::ceil(width)) - 1);
    const std::size_t first = weights.size();
    for (int y = -reach; y <= reach; ++y) {
      for (int x = -reach; x <= reach; ++x) {
        const double distance = std::sqrt(x * x + y * y) / width;
        weights.push_back(distance <= 1 && std::max(std::abs(x), std::abs(y)) <= radius
                              ? static_cast<float>(bell(1.5 * distance))
                              : 0);
      }
    }
    normalise(std::span(weights).subspan(first));
  }
  plan.tone.reach = static_cast<std::uint32_t>(reach);
  plan.radii = Array<std::int32_t>::copy_of(radii);
  plan.weights = Array<float>::copy_of(weights);
}

// The histogram has a border, from which the blur and the filter reach into the picture.
Kernels::Film plan_film(const Genome& genome, Plan& plan) {
  const int overhang = (static_cast<int>(plan.filter.size()) - static_cast<int>(genome.oversample)) / 2;
  const int border = std::max(overhang, 0) + static_cast<int>(plan.tone.reach);
  const auto bins_for = [&](std::size_t pixels) {
    return static_cast<double>(pixels) * genome.oversample + 2 * border;
  };
  const double columns = bins_for(genome.width);
  const double rows = bins_for(genome.height);
  if (columns * rows > kMostBins || std::max(columns, rows) > kMostBinsAcross) {
    throw InputError(
        fmt::format("a flame or attractor may have up to {} samples, and {} each way, not {}x{}; lower "
                    "`size` or `samples`",
                    kMostBins, kMostBinsAcross, columns, rows));
  }
  plan.tone.margin = static_cast<std::uint32_t>(border - overhang);
  Kernels::Film film{.columns = plan.tone.columns = static_cast<std::uint32_t>(columns),
                     .rows = plan.tone.rows = static_cast<std::uint32_t>(rows)};
  const std::complex<double> turn =
      std::polar(genome.scale * genome.oversample, std::fmod(genome.rotation, 360) * std::numbers::pi / 180);
  const std::complex<double> centre = turn * genome.centre;
  if (!(std::abs(centre) < 1e30)) throw InputError("`center` is too far from the origin for f32");
  const double down = genome.y_is_up ? -1 : 1;
  narrow<3>({turn.real(), -turn.imag(), columns / 2 - centre.real()}, film.to_column);
  narrow<3>({down * turn.imag(), down * turn.real(), rows / 2 - down * centre.imag()}, film.to_row);
  return film;
}

void plan_tone(const Genome& genome, DType level_type, Plan& plan) {
  Kernels::Tone& tone = plan.tone;
  tone.width = static_cast<std::uint32_t>(genome.width);
  tone.oversample = genome.oversample;
  tone.taps = static_cast<std::uint32_t>(plan.filter.size());
  tone.depth = static_cast<std::uint32_t>(8 * size_of(level_type));
  tone.gain = static_cast<float>(genome.contrast * genome.brightness * 268 / 256);
  // Hits become the share of all points in a unit of area.
  tone.exposure = static_cast<float>(
      std::min(std::pow(genome.scale * genome.oversample, 2) / (genome.contrast * plan.points()), 1e20));
  tone.inverse_gamma = static_cast<float>(1 / genome.gamma);
  tone.gamma_threshold = static_cast<float>(genome.gamma_threshold);
  tone.vibrancy = static_cast<float>(genome.vibrancy);
  tone.highlight_power = static_cast<float>(genome.highlight_power);
  narrow(genome.background, tone.background);
}

Array<std::uint64_t> shades_of(const Genome& genome) {
  constexpr std::size_t kPerColour = Kernels::kShades / kPaletteSize;
  std::vector<std::uint64_t> shades;
  for (std::size_t shade = 0; shade < Kernels::kShades; ++shade) {
    const drawing::Colour& from = genome.palette[shade / kPerColour];
    const drawing::Colour& to = genome.palette[std::min(shade / kPerColour + 1, kPaletteSize - 1)];
    const double share =
        genome.blends_palette ? (static_cast<double>(shade % kPerColour) + 0.5) / kPerColour : 0;
    std::uint64_t added = std::uint64_t{1} << 48U;
    for (std::size_t channel = 0; channel < 3; ++channel)
      added |= static_cast<std::uint64_t>(std::lround(std::lerp(from[channel], to[channel], share)))
               << 16 * channel;
    shades.push_back(added);
  }
  return Array<std::uint64_t>::copy_of(shades);
}

// A table in which each transform has entries in proportion to its weight times its factor.
void add_choices(const Genome& genome, const std::vector<double>& factors,
                 std::vector<std::uint8_t>& choices) {
  std::vector<double> ends;
  for (const Transform& transform : genome.transforms)
    ends.push_back(transform.weight * (ends.size() < factors.size() ? factors[ends.size()] : 1));
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  if (ends.back() == 0) throw InputError("a transform's chaos leaves no transform that may follow it");
  for (int entry = 0; entry < Kernels::kChoices; ++entry) {
    const double place = (entry + 0.5) / int{Kernels::kChoices} * ends.back();
    choices.push_back(
        static_cast<std::uint8_t>(std::upper_bound(ends.begin(), ends.end() - 1, place) - ends.begin()));
  }
}

void plan_game(const Genome& genome, Plan& plan) {
  std::vector<Kernels::Transform> transforms;
  std::vector<Kernels::Term> terms;
  const auto add = [&](const Transform& given, double visibility) {
    Kernels::Transform& transform = transforms.emplace_back();
    narrow(given.before, transform.before);
    narrow(given.after, transform.after);
    transform.colour_kept = static_cast<float>(1 - given.colour_speed);
    transform.colour_added = static_cast<float>(std::clamp(given.colour_speed * given.colour, -1e30, 1e30));
    transform.visibility = static_cast<float>(visibility);
    transform.first_term = static_cast<std::uint32_t>(terms.size());
    for (const Variation& variation : given.variations) {
      terms.push_back({static_cast<std::uint32_t>(variation.number), static_cast<float>(variation.weight)});
      narrow(variation.parameters, terms.back().parameters);
      plan.used_variations |= std::uint64_t{1} << variation.number;
    }
    transform.end_term = static_cast<std::uint32_t>(terms.size());
  };
  // In flam3, half the opacity is a tenth of the density.
  for (const Transform& transform : genome.transforms)
    add(transform, std::pow(transform.opacity, std::log2(10)));
  if (genome.final) add(*genome.final, genome.final->opacity);
  plan.transforms = Array<Kernels::Transform>::copy_of(transforms);
  plan.terms = Array<Kernels::Term>::copy_of(terms);

  const auto has_xaos = [](const Transform& transform) {
    return std::ranges::count(transform.xaos, 1) != std::ssize(transform.xaos);
  };
  plan.game.transforms = static_cast<std::uint32_t>(genome.transforms.size());
  plan.game.has_final = genome.final ? 1 : 0;
  plan.game.has_xaos = std::ranges::any_of(genome.transforms, has_xaos) ? 1 : 0;
  std::vector<std::uint8_t> choices;
  add_choices(genome, {}, choices);
  for (const Transform& transform : genome.transforms) {
    if (plan.game.has_xaos != 0)
      add_choices(genome, transform.weight > 0 ? transform.xaos : std::vector<double>(), choices);
  }
  plan.choices = Array<std::uint8_t>::copy_of(choices);
}

// A flow's orbit from a start that the seed picks, once it has settled on the attractor.
Array<Kernels::State> knots_of(const Genome& genome) {
  constexpr int kSettlingSteps = 5000;
  const auto system = static_cast<int>(genome.system);
  const auto step = [system](Kernels::State from) {
    return Kernels::runge_kutta_step(system, from, Kernels::time_step_of(system));
  };
  Kernels::State state{static_cast<float>(random_real(genome.seed, 0, 1, 5)),
                       static_cast<float>(random_real(genome.seed, 1, 1, 5)), 0};
  for (int taken = 0; taken < kSettlingSteps; ++taken) state = step(state);
  const Array<Kernels::State> knots({genome.iterations});
  std::ranges::generate(knots.write(), [&] { return state = step(state); });
  return knots;
}

// Enough flocks to fill a large GPU, but walks that are long beside their settling.
std::uint32_t steps_for(const Genome& genome, double points) {
  constexpr double kFlocksWanted = 4096;
  const double all_steps = std::ceil(points / int{Kernels::kFlock});
  if (genome.system == System::buddhabrot)
    return static_cast<std::uint32_t>(std::min(all_steps, std::clamp(5e5 / genome.iterations, 1.0, 512.0)));
  return static_cast<std::uint32_t>(
      std::min(all_steps, std::clamp(all_steps / kFlocksWanted, 512.0, 4096.0)));
}

}  // namespace

Plan::Plan(const Genome& genome, DType level_type)
    : system(genome.system),
      height(genome.height),
      shades(shades_of(genome)),
      filter(Array<float>::copy_of(filter_of(genome))) {
  plan_blur(genome, *this);
  const Kernels::Film film = plan_film(genome, *this);
  const double wanted =
      genome.quality * static_cast<double>(genome.width) * static_cast<double>(genome.height);
  if (wanted > kMostPoints)
    throw InputError(fmt::format("a picture may have up to {:g} points, not {:.3g}; lower `quality`",
                                 kMostPoints, wanted));
  const std::uint32_t steps = steps_for(genome, wanted);
  points_per_flock = static_cast<double>(steps) * int{Kernels::kFlock};
  flocks = static_cast<std::size_t>(std::ceil(wanted / points_per_flock));
  plan_tone(genome, level_type, *this);

  const auto seed_low = static_cast<std::uint32_t>(genome.seed);
  const auto seed_high = static_cast<std::uint32_t>(genome.seed >> 32U);
  orbits = {film, seed_low, seed_high, steps, genome.iterations};
  game = {film, seed_low, seed_high, steps + Kernels::kSettlingSteps};
  if (system == System::chaos_game) plan_game(genome, *this);
  if (system == System::lorenz || system == System::rossler) knots = knots_of(genome);
}

}  // namespace polykern::workloads::flame
