#pragma once

#include "invocation.hpp"

namespace polykern::cli {

/// The job that the flags of `with_kernel_settings` describe. The first file may be a saved launch.
KernelJob kernel_job(const Invocation& invocation, const std::vector<std::string>& files);
/// The launches of the capture that is the first file, as those flags change them. Any further files take the
/// place of their source.
std::vector<SavedLaunch> saved_launches(const Invocation& invocation, const std::vector<std::string>& files);
/// Here "all" is the OpenCL and CUDA devices that can build the file, or if there are none, every device.
std::vector<Device> devices_for(Invocation& invocation, bool needs_cuda = false);
/// Whether `devices_for` left out openmp and serial, which might run the job.
bool may_add_host(const Invocation& invocation, const KernelJob& job, const std::vector<Device>& devices);
/// Such as "opencl:0 has no f16".
std::string without_log(const MissingFeature& refusal);
/// Prints a command line to fill in for each kernel. It is bad usage if the flags meant to run one.
ExitStatus show_usage(Invocation& invocation, const std::vector<std::string>& files,
                      const MissingArguments& missing);

}  // namespace polykern::cli
