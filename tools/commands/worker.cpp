#include "runtime/core/worker.hpp"

#include <polykern/error.hpp>

#include "runtime/core/probe.hpp"
#include "runtime/cuda/discovery.hpp"
#include "runtime/opencl/discovery.hpp"
#include "tools/doctor/findings.hpp"
#include "tools/invocation.hpp"
#include "tools/kernel/trial.hpp"
#include "tools/tune/tune.hpp"

namespace polykern::cli {
namespace {

std::string reply_to(Invocation& invocation, const std::string& request) {
  const std::string task = invocation.text("task");
  if (task == "list-opencl") return core::probe_reply(request, opencl::discover());
  if (task == "list-cuda") return core::probe_reply(request, cuda::discover());
  if (task == "try-device") return doctor::try_device(invocation.runtime().device(request));
  if (task == "kernel") return kernel::serve(request, invocation.text("folder"));
  if (task == "tune") return tune::serve(request, invocation.text("folder"));
  throw InputError("the worker has no task " + task);
}

ExitStatus run_worker(Invocation& invocation) {
  set_log_level(LogLevel::off);  // whoever started it has given the same warnings
  core::Worker::serve(invocation.text("folder"),
                      [&](const std::string& request) { return reply_to(invocation, request); });
}

}  // namespace

Command worker_command() {
  return {"worker",
          "Do one task that may crash or hang, for another polykern process",
          "",
          {{"task", "TASK", "What to do", Option::Kind::required},
           {"folder", "FOLDER", "Where the request is", Option::Kind::required}},
          run_worker,
          true};
}

}  // namespace polykern::cli
