#include "runtime/cuda/events.hpp"

#include "runtime/core/clock.hpp"

namespace polykern::cuda {
namespace {

constexpr std::size_t kMostSpareEvents = 4096;
// The two clocks drift apart by tens of microseconds a second.
constexpr double kAnchorLifeSeconds = 0.02;

}  // namespace

void Events::Return::operator()(CUevent event) const {
  EventHandle handle(event, {owner->context_});
  const std::scoped_lock lock(owner->spares_mutex_);
  std::vector<EventHandle>& spares = owner->spares_.at(is_timed ? 1 : 0);
  if (spares.size() < kMostSpareEvents) spares.push_back(std::move(handle));
}

Events::Recorded Events::record(CUstream stream, bool is_timed) {
  CUevent event = nullptr;
  {
    const std::scoped_lock lock(spares_mutex_);
    if (std::vector<EventHandle>& spares = spares_.at(is_timed ? 1 : 0); !spares.empty()) {
      event = spares.back().release();
      spares.pop_back();
    }
  }
  if (event == nullptr) {
    context_->call("cuEventCreate", &Api::cuEventCreate, &event,
                   is_timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
  }
  Recorded recorded(event, {this, is_timed});
  context_->call("cuEventRecord", &Api::cuEventRecord, event, stream);
  return recorded;
}

std::optional<double> Events::seconds_between(CUevent first, CUevent last) const {
  float milliseconds = 0;
  const CUresult code = context_->attempt(&Api::cuEventElapsedTime, &milliseconds, first, last);
  return code == CUDA_SUCCESS ? std::optional(milliseconds * 1e-3) : std::nullopt;
}

// CUDA gives only the time between two events, so one is recorded on an idle stream and waited for.
double Events::host_time_of(CUevent event) {
  const std::scoped_lock lock(anchor_mutex_);
  if (!anchor_ || core::now() - anchor_time_ > kAnchorLifeSeconds) {
    anchor_ = record(idle_stream_.get(), true);
    context_->call("cuEventSynchronize", &Api::cuEventSynchronize, anchor_.get());
    anchor_time_ = core::now();
  }
  return anchor_time_ + seconds_between(anchor_.get(), event).value_or(0);
}

}  // namespace polykern::cuda
