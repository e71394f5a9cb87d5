// The caller's side: it reads the files, starts the worker, and saves the source.
#include <fmt/core.h>

#include <polykern/build.hpp>

#include "host/io/formats.hpp"
#include "host/services/bench/cases.hpp"
#include "host/services/build/json.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/user_source.hpp"
#include "runtime/core/worker.hpp"
#include "runtime/os/files.hpp"

namespace polykern {
namespace {

void refuse_to_replace(const std::filesystem::path& output, const std::filesystem::path& input) {
  if (io::is_same_file(output, input))
    throw InputError(fmt::format("`emit` would replace {}, which the program is built from", input.string()));
}

BuildReport build_in_worker(services::BuildOrder order, const BuildJob& job, const Monitor& monitor,
                            const RuntimeOptions& options) {
  services::require_positive(job.timeout, "timeout");
  order.files = core::read_sources(job.files);
  order.options = core::with_language_of(job.files, job.options);
  order.wants_source = !job.emit.empty();
  std::optional<os::AtomicFile> emitted;
  if (order.wants_source) {
    for (const std::filesystem::path& file : job.files) refuse_to_replace(job.emit, file);
    emitted.emplace(job.emit);
  }

  const core::Worker worker(options);
  const core::Worker::Reply reply =
      worker.run({.task = "build",
                  .input = order,
                  .seconds = job.timeout,
                  .variables = {{"CUDA_CACHE_DISABLE", "1"}},  // NVIDIA's OpenCL keeps no log in its cache
                  .shows_errors = core::logs(LogLevel::info),
                  .stop = monitor.stop});
  if (const core::Json checkpoint = worker.checkpoint(); emitted && !checkpoint.is_null()) {
    const auto source = checkpoint.get<services::EmittedSource>();
    for (const std::string& file : source.included) refuse_to_replace(job.emit, file);
    emitted->write(source.text);
    emitted->commit();
  }
  if (!reply.failure.empty()) {
    const std::string_view last_words = core::trimmed(reply.errors);
    throw BuildError(fmt::format("the compiler for {} {}{}{}", order.target, reply.failure,
                                 last_words.empty() ? "" : "\n", last_words));
  }
  auto answer = reply.output().get<services::BuildAnswer>();
  for (const std::string& note : answer.notes) monitor.notice(note);
  return std::move(answer.report);
}

}  // namespace

BuildReport build(const Device& device, const BuildJob& job, const Monitor& monitor) {
  return build_in_worker({.target = device.info().id}, job, monitor,
                         core::state_of(device).context().options);
}

BuildReport build_for(std::string_view architecture, const BuildJob& job, const Monitor& monitor,
                      const RuntimeOptions& options) {
  return build_in_worker({.target = std::string(architecture), .is_architecture = true}, job, monitor,
                         options);
}

}  // namespace polykern
