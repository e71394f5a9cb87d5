#pragma once

#include <exception>

#include "host/bench/result.hpp"
#include "tools/invocation.hpp"

// A user's kernel on one device, in a worker, where it may crash or hang.
namespace polykern::cli::kernel {

/// The flags that `run`, `compare` and `tune` share, followed by `own`.
std::vector<Option> options(std::vector<Option> own);

struct Order {
  io::Settings flags;
  Device device;
  bool twin = false;            ///< Runs the kernel of --cuda.
  double sampling_seconds = 0;  ///< With 0 it runs once, to have its outputs saved.
};

struct Output {
  std::string name;
  std::size_t position;  ///< Among the parameters, from 1.
  std::string file;      ///< Empty if it is not saved.
  AnyArray array;
  std::string descr;  ///< See io::Output.
};

struct Outcome {
  bench::Result result;  ///< Its `details` have the registers and local memory, where the driver tells.
  std::exception_ptr failure;
  std::vector<Output> outputs;
  std::string printed;
  std::string usage;  ///< Set instead of all else if no --arg was given.
};

/// Throws InputError and Cancelled. Anything else that goes wrong is the outcome's `failure`, and its
/// result's status.
Outcome try_in_worker(Invocation& invocation, const Order& order);

/// Shows an outcome's `usage`. It is bad usage if the flags meant to run the kernel.
ExitStatus show_usage(Invocation& invocation, const Outcome& outcome);

/// The worker keeps in this file of its folder what to tell the user, should it crash now.
constexpr const char* kCrashAdviceFile = "crash-advice";

/// The worker's side. Outputs are left in `folder`, numbered.
std::string serve(const std::string& request, const std::filesystem::path& folder);

}  // namespace polykern::cli::kernel
