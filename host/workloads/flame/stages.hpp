#pragma once

#include "host/workloads/builtin.hpp"
#include "host/workloads/flame/plan.hpp"

// The two stages of a picture of points: filling a histogram, and developing it.
namespace polykern::workloads::flame {

inline const Routine& routine() { return builtin_routine("flame"); }

/// As in kernels_cl/flame/histogram.h. It starts empty.
struct Histogram {
  explicit Histogram(const Plan& plan) : bins({plan.bins()}), carries({4 * plan.bins()}) {}
  static constexpr std::size_t kBytesPerBin = 24;

  Array<std::uint64_t> bins;
  Array<std::uint32_t> carries;
};

/// Adds the points of flocks [first, first + count), by the call's variant, and counts them in `played` as it
/// goes.
void play(Call& call, const Plan& plan, std::size_t first, std::size_t count, const Histogram& histogram,
          std::atomic<std::size_t>& played);
/// The same by the definition, on the host's threads.
void play_on_host(const Plan& plan, std::size_t first, std::size_t count, const Histogram& histogram);

constexpr std::size_t kDevelopingBytesPerBin = 33;
double developing_operations(const Plan& plan);
/// Makes the histogram's picture.
void develop(Call& call, const Plan& plan, const Histogram& histogram, const AnyArray& picture);
/// The same on the host's threads.
void develop_on_host(const Plan& plan, const Histogram& histogram, const AnyArray& picture,
                     const std::function<void()>& check_stop);

}  // namespace polykern::workloads::flame
