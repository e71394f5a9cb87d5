#pragma once

#include <cstring>

#include "invocation.hpp"

namespace polykern::cli {

/// The job that the flags of `with_kernel_settings` describe.
KernelJob kernel_job(const Invocation& invocation, const std::vector<std::string>& files);
/// For "all": the OpenCL and CUDA devices that can build the file, or if there are none, all.
std::vector<Device> devices_for(Invocation& invocation, bool needs_cuda = false);
/// Whether `devices_for` left out openmp and serial, which might run the job.
bool may_add_host(const Invocation& invocation, const KernelJob& job, const std::vector<Device>& devices);
/// Without the compiler's log that may follow.
inline std::string first_line(const Error& error) { return {error.what(), std::strcspn(error.what(), "\n")}; }
/// Prints a command line to fill in for each kernel. It is bad usage if the flags meant to run one.
ExitStatus show_usage(Invocation& invocation, const std::vector<std::string>& files,
                      const MissingArguments& missing);

}  // namespace polykern::cli
