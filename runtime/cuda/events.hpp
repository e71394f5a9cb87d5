#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/cuda/api.hpp"

namespace polykern::cuda {

/// One device's CUDA events. They are reused, since making and destroying one costs as much as a launch.
class Events {
 public:
  struct Return {
    Events* owner;
    bool is_timed;
    void operator()(CUevent event) const;
  };
  /// It must not outlive this object.
  using Recorded = std::unique_ptr<CUevent_st, Return>;

  /// Nothing else may use `idle_stream`.
  Events(std::shared_ptr<const Context> context, StreamHandle idle_stream)
      : context_(std::move(context)), idle_stream_(std::move(idle_stream)) {}

  const Context& context() const { return *context_; }
  Recorded record(CUstream stream, bool is_timed);

  /// For timed events. Empty until both are complete, or if the driver cannot tell.
  std::optional<double> seconds_between(CUevent first, CUevent last) const;
  /// Of a timed event that is complete: up to a few microseconds late, and never early.
  double host_time_of(CUevent event);

 private:
  std::shared_ptr<const Context> context_;
  StreamHandle idle_stream_;
  std::mutex spares_mutex_;
  std::array<std::vector<EventHandle>, 2> spares_;  // by is_timed

  std::mutex anchor_mutex_;
  Recorded anchor_;  // an event whose time on the host's clock is known
  double anchor_time_ = 0;
};

}  // namespace polykern::cuda
