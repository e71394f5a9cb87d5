#pragma once

#include <polykern/kernel_job.hpp>
#include <string>

#include "runtime/core/user_source.hpp"

namespace polykern::services {

/// A user's program as the job describes it and one device reads it, and the kernel that is wanted from it.
struct KernelFile {
  /// With `twin`, the job's `cuda` file.
  KernelFile(const Device& reader, const KernelJob& job, bool twin);

  /// Throws MissingFeature if the build fails for what the device lacks.
  Program build() const;
  /// Throws InputError, listing the kernels, unless the job singles one out.
  source::KernelSignature signature() const;
  /// Of its text with the includes, wherever the files lie.
  std::string digest() const;

  Device device;
  std::vector<std::filesystem::path> paths;
  std::string kernel;  ///< Empty if none was named.
  BuildOptions options;
  core::UserSource text;
};

/// "a.cl", or "a.cl + b.cl".
std::string program_name(const KernelJob& job);

/// If the job gives a kernel none of the arguments it needs: the kernels that it may mean.
std::vector<MissingArguments::Usage> usage_if_needed(const Device& device, const KernelJob& job);

}  // namespace polykern::services
