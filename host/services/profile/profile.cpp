#include <fmt/core.h>

#include <polykern/profile.hpp>

#include "host/services/profile/findings.hpp"
#include "host/services/record/launcher.hpp"
#include "host/services/record/variables.hpp"
#include "runtime/core/trace.hpp"

namespace polykern {
namespace services {
namespace {

// Adds calls up by name and device.
class Tally {
 public:
  void add(const std::string& name, const std::string& device, std::optional<double> seconds,
           std::uint64_t bytes = 0) {
    auto& [row, stride] = rows_.try_emplace({name, device}, Entry{{name, device}}).first->second;
    ++row.calls;
    row.bytes += bytes;
    if (!seconds) return;
    row.seconds += *seconds;
    if (row.timed_calls++ % stride != 0) return;
    std::vector<double>& samples = row.samples.seconds;
    if (samples.size() == kMostSamples) {  // keeps every other one, from now on too
      for (std::size_t index = 0; index < kMostSamples / 2; ++index) samples[index] = samples[2 * index];
      samples.resize(kMostSamples / 2);
      stride *= 2;
    }
    samples.push_back(*seconds);
  }

  std::vector<ProfileRow> longest_first() const {
    std::vector<ProfileRow> rows;
    for (const auto& [key, entry] : rows_) rows.push_back(entry.row);
    std::ranges::stable_sort(rows, std::greater(), &ProfileRow::seconds);
    return rows;
  }

 private:
  static constexpr std::size_t kMostSamples = 1024;
  struct Entry {
    ProfileRow row;
    std::uint64_t stride = 1;
  };
  std::map<std::pair<std::string, std::string>, Entry> rows_;
};

void add_to_trace(core::Trace& trace, const RecordedCall& call) {
  using enum recording::Activity;
  using Track = core::Trace::Track;
  const std::string host = "host";
  if (call.is(wait) || call.record.blocks)
    trace.add_span(host, Track::wait, call.name, call.called, call.host_seconds);
  if (call.is(wait) || !call.seconds) return;
  const Track track = call.is(kernel)     ? Track::kernel
                      : call.is(build)    ? Track::build
                      : call.is(upload)   ? Track::upload
                      : call.is(download) ? Track::download
                                          : Track::copy;
  trace.add_span(call.device.empty() ? host : call.device, track, call.name, call.start, *call.seconds,
                 call.record.bytes);
}

void summarize(const std::vector<std::filesystem::path>& processes, core::Trace& trace, Profile& profile) {
  using enum recording::Activity;
  Tally kernels, transfers, builds, waits;
  Habits habits;
  std::uint64_t untimed = 0;
  const auto add = [&](const RecordedCall& call) {
    if (call.is(overflow))
      return profile.notes.push_back(
          "the temporary folder filled up, so later calls are missing: set TMPDIR");
    if (call.is(kernel)) kernels.add(call.name, call.device, call.seconds);
    if (call.is_transfer()) transfers.add(call.name, call.device, call.seconds, call.record.bytes);
    if (call.is(build)) builds.add(call.name, call.device, call.seconds);
    if (call.is(wait) || call.record.blocks) waits.add(call.name, "", call.host_seconds);
    if (!call.seconds) ++untimed;
    habits.add(call);
    if (trace.enabled()) add_to_trace(trace, call);
  };
  for (const std::filesystem::path& process : processes) {
    habits.start_process();
    read_journal(process, add);
  }
  profile.processes = processes.size();
  profile.kernels = kernels.longest_first();
  profile.transfers = transfers.longest_first();
  profile.builds = builds.longest_first();
  profile.waits = waits.longest_first();
  profile.findings = habits.findings(profile);
  if (untimed != 0) {
    profile.notes.push_back(
        fmt::format("{} counted without a time: the program ended first, or the driver gave none",
                    counted(untimed, "command is", "commands are")));
  }
}

}  // namespace
}  // namespace services

Profile profile(const ProgramJob& job, const Monitor& monitor) {
  const services::Launcher launcher(job, monitor);
  const os::ScratchFolder journals;
  Profile found{job.words, launcher.record(recording::kProfileVariable, journals.path()), launcher.machine()};
  core::Trace trace(job.options.trace);
  services::summarize(services::recorded_processes(journals.path()), trace, found);
  if (trace.enabled()) found.trace = trace.to_json();
  if (found.processes == 0) {
    found.notes.push_back(job.words.front() + " made no OpenCL call, or none through an OpenCL loader");
  } else if (found.kernels.empty()) {
    found.notes.push_back(job.words.front() + " used OpenCL, but launched no kernel");
  }
  for (const std::string& note : found.notes) monitor.notice(note);
  return found;
}

}  // namespace polykern
