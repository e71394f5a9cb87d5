#pragma once

#include <array>
#include <functional>
#include <polykern/call.hpp>
#include <polykern/device.hpp>

#include "host/dispatch/variants.hpp"
#include "runtime/core/position.hpp"
#include "runtime/source/preprocess.hpp"

namespace polykern::dispatch {

/// One variant at work on one piece on one device. It builds, launches and keeps the time.
///
/// Get every kernel before the first launch: up to then, a failure lets the next variant have a turn.
class Call {
 public:
  /// `progress` hears what fraction of this piece is done.
  Call(Device device, const Job& job, Configuration configuration, const CallOptions& options,
       double operations, std::function<void(double)> progress);

  const Device& device() const { return device_; }
  const DeviceInfo& info() const { return device_.info(); }
  const std::string& variant() const { return configuration_.variant; }
  const core::Parameters& parameters() const { return configuration_.parameters; }
  /// This piece's part of the job's operations.
  double operations() const { return operations_; }
  std::size_t parameter(const std::string& name) const;

  /// A kernel of kernels_cl/ROUTINE/FILE.cl, or on CUDA of its native twin if it has one. The variant's
  /// parameters are macros in it, and `defines` may add to them or replace them.
  Kernel kernel(std::string_view file, const std::string& name, const source::Defines& defines = {});
  /// The largest power of two up to `wanted` that the kernel can have as a one-dimensional group.
  std::size_t group_size(const Kernel& kernel, std::size_t wanted) const;
  /// Throws UnsupportedError, naming the limit, unless the device has room for such a group. Ask before
  /// building.
  void require_group(const Extents& group, std::size_t local_bytes = 0) const;
  /// A built kernel may allow fewer items than its device. Ask before the call's first launch, after which no
  /// other variant can take over.
  void require_group(const Kernel& kernel, std::size_t items) const;

  /// As Kernel::launch, except that a second `out` of one array in a call keeps what the first wrote.
  template <class... Arguments>
  void launch(const Kernel& kernel, const Range& range, Arguments&&... arguments) {
    std::array<Argument, sizeof...(Arguments)> list{Argument(std::forward<Arguments>(arguments))...};
    launch_list(kernel, range, list);
  }
  void launch_list(const Kernel& kernel, const Range& range, std::span<Argument> arguments);
  /// Waits for the launches so far. Call it before reading a result midway, so that the wait is not kernel
  /// time.
  void wait();

  /// Runs and times the work of `openmp` or `serial`, with the device's number of OpenMP threads.
  void on_host(const std::function<void()>& work);

  /// Calls `step(begin, end)` over [0, count) in multiples of `grain`, each about 100 ms of work and at most
  /// one queued ahead, so that watchdogs stay quiet, progress shows and a stop is heard. Short work is one
  /// step. `share` is the part of this piece's operations that the loop stands for.
  void in_steps(std::size_t count, std::size_t grain,
                const std::function<void(std::size_t, std::size_t)>& step, double share = 1);
  void check_stop() const;

  /// Tells the caller something, once.
  void note(std::string text);

  /// Waits if times are wanted, and adds what happened to `report`.
  void finish(Report& report);
  bool has_started_work() const { return started_work_; }

 private:
  core::Position mark();
  void confirm(std::size_t count);
  void wait_politely(const core::Position& position);

  Device device_;
  const Job& job_;
  Configuration configuration_;
  const CallOptions& options_;
  double operations_;
  std::function<void(double)> progress_;
  double fraction_done_ = 0;

  std::string source_ = "host";
  std::vector<std::string> notes_;
  std::vector<AnyArray> written_;
  bool started_work_ = false;
  double kernel_seconds_ = 0;
  double build_seconds_ = 0;
  std::shared_ptr<core::Signal> stretch_start_;  // of the launches that have followed each other with no gap
  core::Position last_launch_;
  std::vector<core::Position> unconfirmed_;
};

/// Working space on a device, taken from its pool.
AnyArray scratch(DType type, Shape shape);

/// An array's host memory, to be written all over: its old contents are not fetched.
HostView<std::byte> overwrite_bytes(const AnyArray& array);

template <class T>
HostView<T> overwrite(const AnyArray& array) {
  return overwrite_bytes(array).as<T>();
}

/// Whether two handles are to one array, whatever their shapes.
bool same_array(const AnyArray& first, const AnyArray& second);
/// Whether two arrays share any memory.
bool overlap(const AnyArray& first, const AnyArray& second);

}  // namespace polykern::dispatch
