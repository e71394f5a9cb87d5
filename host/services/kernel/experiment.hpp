#pragma once

#include <polykern/kernel_job.hpp>
#include <polykern/shared_kernel.hpp>

#include "host/services/kernel/arguments.hpp"

namespace polykern::services {

/// A user's kernel, built for one device and given its arguments, all as a job says.
class Experiment {
 public:
  struct Output {
    std::string name;      ///< Of its parameter in the .cl file.
    std::size_t position;  ///< There, from 1.
    std::size_t slot;
  };

  struct Run {
    std::vector<AnyArray> outputs;
    std::vector<Argument> arguments;  ///< As the last step left them.
    double kernel_seconds = 0;
    double total_seconds = 0;
    Report sharing;  ///< Of the last step, on a team.
  };

  /// With `twin`, the kernel that runs is that of the job's `cuda` file.
  Experiment(Device device, const KernelJob& job, bool twin,
             const std::function<void(std::string_view)>& on_notice);

  /// From now on the team shares each launch, with the arrays of `divide` divided.
  void share(const Team& team, const KernelJob& job);

  const KernelInfo& info() const { return kernel_->info(); }
  /// The local memory of a work-group: the kernel's own arrays, and its arguments.
  std::size_t local_memory_bytes() const;
  /// The largest private array in the file, if the device is a CPU; else 0.
  std::size_t private_array_bytes() const { return private_array_bytes_; }
  const Range& range() const { return range_; }
  /// Work-items over all the steps.
  double items() const { return 1.0 * steps_ * range_.global[0] * range_.global[1] * range_.global[2]; }
  /// See KernelFile::digest.
  const std::string& source_digest() const { return source_digest_; }
  const std::vector<Slot>& slots() const { return slots_; }
  const std::vector<Output>& outputs() const { return outputs_; }

  /// All the steps, from fresh copies of the arguments. `prepare` may first change those, by slot.
  Run run(const std::function<void(std::size_t, const AnyArray&)>& prepare = {}) const;
  /// The slots that were given as inputs, and that the kernel wrote.
  std::vector<std::size_t> inputs_changed_by(const Run& run) const;

 private:
  void launch(std::vector<Argument> arguments, Run& run) const;
  void plan_swaps(const source::KernelSignature& original, const std::vector<std::string>& keys,
                  const KernelJob& job);
  void find_outputs(const source::KernelSignature& original, const std::vector<std::string>& keys);
  std::size_t slot_with(const std::string& key, std::string_view name) const;
  bool is_swapped(std::size_t slot) const;

  Device device_;
  std::optional<Kernel> kernel_;
  std::optional<SharedKernel> shared_;
  std::vector<std::size_t> divided_;
  std::string source_digest_;
  Range range_;
  std::size_t private_array_bytes_ = 0;
  std::vector<Slot> slots_;
  std::vector<Output> outputs_;
  std::uint64_t steps_;
  std::vector<std::pair<std::size_t, std::size_t>> swaps_;
};

}  // namespace polykern::services
