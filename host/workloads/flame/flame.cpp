#include "host/workloads/flame/flame.hpp"

#include <algorithm>
#include <mutex>

#include "host/workloads/drawing/bands.hpp"
#include "host/workloads/flame/exposure.hpp"
#include "runtime/core/log.hpp"
#include "runtime/os/threads.hpp"

namespace polykern::workloads::flame {
namespace {

double playing_operations(const Plan& plan, std::size_t flocks) {
  // A point's atomic addition takes as long as several hundred.
  const double each = plan.system == System::buddhabrot ? 500.0 + plan.orbits.iterations : 500;
  return static_cast<double>(flocks) * plan.points_per_flock * each;
}

// In whole numbers, so that how a team divided the work leaves no trace.
void merge_into(const Histogram& sum, const Histogram& part) {
  const auto bins = sum.bins.write();
  const auto carries = sum.carries.write();
  const auto part_bins = part.bins.read();
  for (std::uint32_t bin = 0; bin < bins.size(); ++bin) {
    if (part_bins[bin] != 0) Kernels::add_hit(bins.data(), carries.data(), bin, part_bins[bin]);
  }
  std::ranges::transform(carries, part.carries.read(), carries.begin(), std::plus());
}

void draw(const Plan& plan, std::optional<Exposure>& exposure, const Team& team, const AnyArray& picture,
          const CallOptions& options) {
  constexpr double kPlayingShare = 0.9;
  const std::size_t bytes = plan.bins() * (Histogram::kBytesPerBin + kDevelopingBytesPerBin);
  const auto uses_host_memory = [](const Device& device) { return device.info().unified_memory; };
  if (std::ranges::any_of(team.members(), uses_host_memory))
    core::require_host_memory(bytes, "the histogram");
  exposure.reset();
  Report played;
  exposure.emplace(plan, plan.flocks, team, drawing::part_of(options, 0, kPlayingShare, played));

  const Job job{.type = DType::f32,
                .traits = {plan.trait()},
                .operations = developing_operations(plan),
                .operands = {out(picture)},
                .scratch_bytes = bytes,
                .streams = false};
  Report total;
  routine().run(exposure->devices.front(), job,
                drawing::part_of(options, kPlayingShare, 1 - kPlayingShare, total),
                [&](Call& call, const Piece& piece) { develop(call, plan, exposure->histogram, piece[0]); });
  accumulate(total, played);
  total.pieces = played.pieces;
  total.shares = played.shares;
  if (options.report == nullptr) return core::warn_once(total.notes);
  *options.report = total;
}

}  // namespace

Exposure::Exposure(const Plan& plan, std::size_t flocks, const Team& team, const CallOptions& options)
    : histogram(plan), variant{options.variant, options.parameters} {
  const Job job{.type = DType::f32,
                .traits = {plan.trait()},
                .operations = playing_operations(plan, flocks),
                .units = flocks,
                .scratch_bytes = plan.bins() * (Histogram::kBytesPerBin + kDevelopingBytesPerBin)};
  std::vector<Histogram> histograms;  // one for each of `devices`
  std::atomic<std::size_t> played = 0;
  std::mutex mutex;
  const auto histogram_of = [&](const Device& device) {
    const std::scoped_lock lock(mutex);
    const auto index = static_cast<std::size_t>(std::ranges::find(devices, device) - devices.begin());
    if (index < devices.size()) return histograms[index];
    devices.push_back(device);
    return histograms.emplace_back(index == 0 ? histogram : Histogram(plan));
  };
  routine().run(team, job, options, [&](Call& call, const Piece& piece) {
    play(call, plan, piece.begin, piece.size(), histogram_of(call.device()), played);
  });
  if (played != flocks)
    throw DeviceError("a device failed midway, and the points that it had drawn cannot be taken back");
  for (std::size_t member = 1; member < histograms.size(); ++member)
    merge_into(histogram, histograms[member]);
}

drawing::Drawing drawing_of(const Settings& recipe) {
  const os::DefaultFloatMode mode;
  const DType type = drawing::level_type_from(recipe);
  const auto plan = std::make_shared<const Plan>(genome_of(recipe), type);
  const auto exposure = std::make_shared<std::optional<Exposure>>();
  return {
      .width = plan->tone.width,
      .height = static_cast<std::uint32_t>(plan->height),
      .type = type,
      .divides = false,
      .draw = [=](const Team& team, drawing::Rows, const AnyArray& picture,
                  const CallOptions& options) { draw(*plan, *exposure, team, picture, options); },
      .verify = [=](drawing::Rows, const AnyArray& picture, std::uint32_t,
                    const std::stop_token& stop) { return verify(*plan, exposure->value(), picture, stop); },
      .fields = {{"points", static_cast<std::uint64_t>(plan->points())}, {"precision", name_of(DType::f32)}}};
}

}  // namespace polykern::workloads::flame
