#pragma once

#include <polykern/kernel_job.hpp>
#include <string>

#include "runtime/core/user_source.hpp"

namespace polykern::services {

/// A user's file as the job describes it and one device reads it, and the kernel that is wanted from it.
struct KernelFile {
  /// With `twin`, the job's `cuda` file.
  KernelFile(const Device& reader, const KernelJob& job, bool twin);

  /// Throws UnsupportedError if the build fails because the device lacks f64 or images.
  Program build() const;
  /// Throws InputError, listing the kernels, unless the job singles one out.
  source::KernelSignature signature() const;
  /// Whether that kernel takes the elements of that image as floats.
  bool reads_as_floats(const std::string& function, const std::string& image) const;

  Device device;
  std::string path;
  std::string kernel;  ///< Empty if none was named.
  BuildOptions options;
  core::UserSource text;
};

/// If the job gives a kernel none of the arguments it needs: the kernels that it may mean.
std::vector<MissingArguments::Usage> usage_if_needed(const Device& device, const KernelJob& job);

}  // namespace polykern::services
