#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "bindings/opencl/recorder/layer.hpp"
#include "host/services/capture/staging.hpp"

namespace polykern::recording {

class Snapshot;

/// What the hooks of `capture` share: all that OpenCL cannot be asked about when a kernel is launched. A
/// handle that is used again replaces its entry, so most releases need no hook.
struct Capturer {
  struct Program {
    SeenProgram seen;
    std::uint64_t hash = 0;       ///< Equal for equal sources and options, in any process.
    bool is_from_binary = false;  ///< Even if that was traced to its source.
  };
  struct Identity {
    std::string name{};
    std::shared_ptr<const Program> program{};
  };
  struct Kernel {
    std::vector<SeenArgument> arguments{};
    Identity identity{};  ///< It is found at the first launch.
  };

  Layer layer;
  std::filesystem::path folder;
  Request request;

  std::mutex mutex;  ///< For all that follows.
  std::map<cl_program, std::shared_ptr<const Program>> programs;
  std::map<cl_kernel, Kernel> kernels;
  std::set<cl_mem> memory;  ///< Those that are alive, since an argument of that size may be a number.
  std::map<cl_sampler, std::string> samplers;
  std::set<cl_event> open_user_events;
  std::map<std::pair<std::string, std::uint64_t>, std::uint64_t> launches;  ///< By name and program.
  std::vector<std::shared_ptr<Snapshot>> deferred;
  std::map<cl_event, cl_event> launch_behind;  ///< By stand-in. It has a reference to both.
};

/// Set before any hook is installed, and never freed.
inline Capturer* capturer = nullptr;

void add_object_hooks(cl_icd_dispatch& hooks);
void add_program_hooks(cl_icd_dispatch& hooks);
void add_event_hooks(cl_icd_dispatch& hooks);

/// Whether a command might wait for a user event that the program has yet to set.
bool has_open_user_events();
/// Gives the program a reference to `later`, which answers its queries as the launch's own event would.
cl_event stand_in_for(cl_event launched, cl_event later);
/// Never null.
std::shared_ptr<const Capturer::Program> known_program(cl_program program);

}  // namespace polykern::recording
