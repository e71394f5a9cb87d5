#include "host/dispatch/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <polykern/error.hpp>

#include "host/dispatch/division.hpp"
#include "host/dispatch/progress.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/storage.hpp"
#include "runtime/cpu/threads.hpp"
#include "runtime/os/threads.hpp"

namespace polykern::dispatch {
namespace {

void add_notes(Report& report, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) {
    if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(note);
  }
}

bool may_give_way(const Error& error) {
  return dynamic_cast<const BuildError*>(&error) != nullptr ||
         dynamic_cast<const UnsupportedError*>(&error) != nullptr ||
         dynamic_cast<const DeviceError*>(&error) != nullptr ||
         dynamic_cast<const OutOfMemoryError*>(&error) != nullptr;
}

// One piece on one device, by the first of its variants that works. On a failure, `started` hears whether the
// outputs may have changed.
Report run_piece(const Device& device, const Job& job, const Piece& piece, const CallOptions& options,
                 const Body& body, const std::function<void(double)>& progress, bool* started = nullptr) {
  const std::vector<Configuration> configurations =
      configurations_for(device, job.routine, traits_of(job), options);
  const double operations = job.operations * static_cast<double>(piece.size()) /
                            static_cast<double>(std::max<std::size_t>(job.units, 1));
  Report report;
  for (std::size_t turn = 0;; ++turn) {
    Call call(device, job, configurations[turn], options, operations, progress);
    try {
      if (piece.size() != 0) body(call, piece);
      call.finish(report);
      return report;
    } catch (const Error& error) {
      if (started != nullptr) *started = call.has_started_work();
      if (call.has_started_work() || turn + 1 == configurations.size() || !may_give_way(error)) throw;
      core::log(LogLevel::info, "{}", error.what());
      const std::string_view reason = error.what();
      report.notes.push_back(fmt::format("the variant {} gave way to {}: {}", call.variant(),
                                         configurations[turn + 1].variant,
                                         reason.substr(0, reason.find('\n', reason.find('\n') + 1))));
    }
  }
}

// `refusal` is why a job that was to be one piece is divided.
Report run_divided(const Plan& plan, const Job& job, const CallOptions& options, const Body& body,
                   const std::string& refusal = {}) {
  const Cutter cutter(job);
  std::vector<Report> reports(plan.devices.size());
  CallOptions timed = options;
  timed.report =
      reports.data();  // a piece is timed, and so its failure seen, even if the caller wants no report
  std::mutex mutex;
  double units_done = 0;
  // Pieces of one size reuse each other's blocks, until memory proves short.
  std::atomic<std::size_t> usual_units = plan.devices.size() == 1 ? plan.division.members[0].most_units : 0;
  unsigned lanes = 0;
  for (const core::Division::Member& member : plan.division.members) lanes += member.lanes;
  const unsigned threads_for_lane = cpu::Threads::count() / lanes;

  const core::Sharing sharing =
      core::share(plan.division, [&](std::size_t member, std::size_t begin, std::size_t end) {
        double counted = 0;
        const auto progress = [&](double fraction) {
          const std::scoped_lock lock(mutex);
          units_done += (fraction - std::exchange(counted, fraction)) * static_cast<double>(end - begin);
          if (options.progress) options.progress(std::min(1.0, units_done / static_cast<double>(job.units)));
        };
        // Lanes copy at the same time, and their threads spin, so together they keep to the cores that there
        // are.
        const cpu::Threads threads(threads_for_lane);
        Report report;
        try {
          const Piece piece = cutter.cut(begin, end, usual_units);
          report = run_piece(plan.devices[member], job, piece, timed, body, progress);
          cutter.commit(piece);
        } catch (const OutOfMemoryError&) {
          usual_units = 0;
          throw;
        }
        progress(1);
        const std::scoped_lock lock(mutex);
        accumulate(reports[member], report);
        return report.build_seconds;
      });

  Report report = reports[std::ranges::max_element(sharing.units_done) - sharing.units_done.begin()];
  report.pieces = sharing.pieces;
  for (std::size_t member = 0; member < reports.size(); ++member) {
    const std::string& id = plan.devices[member].info().id;
    report.kernel_seconds = std::max(report.kernel_seconds, reports[member].kernel_seconds);
    report.build_seconds = std::max(report.build_seconds, reports[member].build_seconds);
    report.shares.push_back({id,
                             static_cast<double>(sharing.units_done[member]) / static_cast<double>(job.units),
                             reports[member].variant});
    add_notes(report, reports[member].notes);
    if (!sharing.failures[member].empty()) {
      report.notes.push_back(
          fmt::format("{} failed, and the others redid its work: {}", id, sharing.failures[member]));
    } else if (const std::string& first = refusal.empty() ? sharing.refusals[member] : refusal;
               !first.empty()) {
      report.notes.push_back(
          fmt::format("{} refused memory, so the work went in smaller pieces: {}", id, first));
    }
  }
  return report;
}

Report run_whole(const Plan& plan, const Job& job, const CallOptions& options, const Body& body) {
  const Device& device = plan.devices[0];
  Piece whole{0, job.units, {}};
  for (const Operand& operand : job.operands) whole.arrays.push_back(operand.array);
  bool started = false;
  std::string refusal;
  try {
    Report report = run_piece(device, job, whole, options, body, options.progress, &started);
    report.pieces = 1;
    report.shares = {{device.info().id, 1, report.variant}};
    return report;
  } catch (const OutOfMemoryError& error) {
    const auto is_spoilt = [&](const Operand& operand) { return started && updates_in_place(job, operand); };
    if (!device.info().runs_kernels() || !job.streams || job.units <= job.grain ||
        std::ranges::any_of(job.operands, is_spoilt))
      throw;
    refusal = error.what();
  }
  return run_divided(plan_after_refusal(plan, job), job, options, body, refusal);
}

}  // namespace

void require_access(const std::vector<Operand>& operands) {
  for (const Operand& operand : operands)
    core::Internals::storage(operand.array).require_access(operand.access);
}

void run(const Team& team, const Job& job, const CallOptions& options, const Body& body) {
  const os::DefaultFloatMode mode;  // which the threads of lanes inherit
  const double start = core::now();
  require_access(job.operands);
  const Plan chosen = plan(team, job);
  Report report;
  with_guarded_progress(options, [&](const CallOptions& guarded) {
    report = chosen.is_one_piece() ? run_whole(chosen, job, guarded, body)
                                   : run_divided(chosen, job, guarded, body);
  });
  add_notes(report, chosen.notes);
  for (const Device& member : team.members()) {
    if (std::ranges::count(chosen.devices, member) == 0) report.shares.push_back({member.info().id, 0, {}});
  }
  report.device = team.id();
  report.total_seconds = core::now() - start;
  // Lanes' stretches overlap, and a device's clock may run a little fast.
  report.kernel_seconds = std::min(report.kernel_seconds, report.total_seconds);
  if (options.report != nullptr) {
    *options.report = std::move(report);
    return;
  }
  for (const std::string& note : report.notes) core::log(LogLevel::warning, "{}", note);
}

void accumulate(Report& total, const Report& part) {
  Report sum = part;
  sum.kernel_seconds += total.kernel_seconds;
  sum.build_seconds += total.build_seconds;
  sum.total_seconds += total.total_seconds;
  sum.pieces += total.pieces;
  sum.notes = total.notes;
  add_notes(sum, part.notes);
  // Shares are weighted by time, which is all that two different jobs have in common.
  for (Share& share : sum.shares) {
    const auto earlier = std::ranges::find(total.shares, share.device, &Share::device);
    if (earlier == total.shares.end() || sum.total_seconds == 0) continue;
    share.fraction =
        (share.fraction * part.total_seconds + earlier->fraction * total.total_seconds) / sum.total_seconds;
    if (share.variant.empty()) share.variant = earlier->variant;
  }
  total = std::move(sum);
}

}  // namespace polykern::dispatch
