#include <algorithm>
#include <cstring>

#include "host/workloads/drawing/drawing.hpp"
#include "host/workloads/flame/exposure.hpp"

namespace polykern::workloads::flame {
namespace {

constexpr double kMostPointsOnHost = 1e7;
constexpr std::uint32_t kHitsField = 3;

class Totals {
 public:
  explicit Totals(const Histogram& histogram)
      : bins_(histogram.bins.read()), carries_(histogram.carries.read()) {}

  std::uint64_t at(std::size_t bin, std::uint32_t field) const {
    return Kernels::total_of(bins_.data(), carries_.data(), bin, field);
  }

  double hits(const Plan& plan) const {
    std::uint64_t total = 0;
    for (std::size_t bin = 0; bin < plan.bins(); ++bin) total += at(bin, kHitsField);
    return static_cast<double>(total);
  }

 private:
  HostView<const std::uint64_t> bins_;
  HostView<const std::uint32_t> carries_;
};

// Empty if there is none.
std::string first_difference(const Plan& plan, const Totals& got, const Totals& right) {
  constexpr const char* kFields[] = {"red", "green", "blue", "hits"};
  for (std::size_t bin = 0; bin < plan.bins(); ++bin) {
    for (std::uint32_t field = kHitsField + 1; field-- > 0;) {
      if (got.at(bin, field) == right.at(bin, field)) continue;
      return fmt::format("the histogram's {} in row {}, column {} came to {}, not {}", kFields[field],
                         bin / plan.tone.columns, bin % plan.tone.columns, got.at(bin, field),
                         right.at(bin, field));
    }
  }
  return "";
}

}  // namespace

// The host is too slow to draw many points. So for a large picture the devices draw its first points again,
// which must match exactly, and all of it must have landed as many points in view as those did.
Verdict verify(const Plan& plan, const Exposure& exposure, const AnyArray& picture,
               const std::stop_token& stop) {
  const auto check_stop = [&] {
    if (stop.stop_requested()) throw Cancelled("the check was stopped");
  };
  const auto flocks =
      std::min(plan.flocks, static_cast<std::size_t>(std::ceil(kMostPointsOnHost / plan.points_per_flock)));
  const Histogram reference(plan);
  for (std::size_t flock = 0; flock < flocks; ++flock) {
    check_stop();
    play_on_host(plan, flock, 1, reference);
  }
  const Totals right(reference);
  const Totals all(exposure.histogram);
  const bool is_whole = flocks == plan.flocks;
  const std::string method =
      is_whole ? "all points"
               : fmt::format("the first {:.0f} points", static_cast<double>(flocks) * plan.points_per_flock);

  std::string fault = is_whole ? first_difference(plan, all, right) : "";
  for (const Device& device : is_whole ? std::vector<Device>() : exposure.devices) {
    if (fault.empty())
      fault =
          first_difference(plan, Totals(Exposure(plan, flocks, device, exposure.variant).histogram), right);
  }
  if (!fault.empty()) return {false, method, fault};

  const double sampled = right.hits(plan);
  const double expected = sampled * static_cast<double>(plan.flocks) / static_cast<double>(flocks);
  // A row of seats, or an orbit, lands many points together.
  const double clump = plan.system == System::buddhabrot ? plan.orbits.iterations : 256;
  if (std::fabs(all.hits(plan) - expected) > expected * (0.01 + 6 * std::sqrt(clump / sampled)))
    return {false, method,
            fmt::format("{:.0f} points landed in view, not about {:.0f}", all.hits(plan), expected)};

  const AnyArray developed(picture.dtype(), picture.shape());
  develop_on_host(plan, exposure.histogram, developed, check_stop);
  const HostView<const std::byte> levels = developed.read_bytes();
  const std::size_t row_bytes = levels.size() / plan.height;
  Verdict verdict = drawing::compare_rows({0, static_cast<std::uint32_t>(plan.height)}, picture, 1, stop,
                                          [&](std::uint32_t row, std::byte* values) {
                                            std::memcpy(values, &levels[row * row_bytes], row_bytes);
                                          });
  verdict.method = method + ", and " + verdict.method;
  return verdict;
}

}  // namespace polykern::workloads::flame
