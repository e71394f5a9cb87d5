#pragma once

#include "invocation.hpp"

namespace polykern::cli {

/// The job that the flags of `with_kernel_settings` describe.
KernelJob kernel_job(const Invocation& invocation, const std::vector<std::string>& files);
/// For "all": those that can build the file. Where none can, all, so that each says what to install.
std::vector<Device> devices_for(Invocation& invocation, bool needs_cuda = false);
/// Prints a command line to fill in for each kernel. It is bad usage if the flags meant to run one.
ExitStatus show_usage(Invocation& invocation, const std::vector<std::string>& files,
                      const MissingArguments& missing);

}  // namespace polykern::cli
