#pragma once

#include <filesystem>
#include <memory>
#include <polykern/call.hpp>
#include <polykern/device.hpp>

namespace polykern {

/// Your own OpenCL C kernel, shared by a team.
///
/// The range splits between work-groups along its last axis, and every work-item function still reports the
/// whole range.
class POLYKERN_API SharedKernel {
 public:
  SharedKernel(const Team& team, const std::filesystem::path& file, std::string_view name,
               const BuildOptions& options = {});
  /// From files that are one program, in order.
  SharedKernel(const Team& team, const std::vector<std::filesystem::path>& files, std::string_view name,
               const BuildOptions& options = {});

  /// Returns when the results are on the host. `range.local` is required.
  ///
  /// `divided` lists, from 0, the arguments that divide along the range: each index of its last axis owns an
  /// equal, consecutive part of the array, and writes no other. Every array that is written must be listed.
  /// The rest are read whole by each member.
  void launch(const Range& range, std::span<const Argument> arguments,
              const std::vector<std::size_t>& divided, const CallOptions& options = {}) const;

 private:
  Team team_;
  std::vector<Kernel> kernels_;
};

}  // namespace polykern
