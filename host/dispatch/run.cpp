#include "host/dispatch/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <polykern/error.hpp>

#include "host/dispatch/division.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/log.hpp"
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

// One piece on one device, by the first of its variants that works.
Report run_piece(const Device& device, const Job& job, const Piece& piece, const CallOptions& options,
                 const Body& body, const std::function<void(double)>& progress) {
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
      if (call.has_started_work() || turn + 1 == configurations.size() || !may_give_way(error)) throw;
      core::log(LogLevel::info, "{}", error.what());
      const std::string_view reason = error.what();
      report.notes.push_back(fmt::format("the variant {} gave way to {}: {}", call.variant(),
                                         configurations[turn + 1].variant,
                                         reason.substr(0, reason.find('\n', reason.find('\n') + 1))));
    }
  }
}

Report run_whole(const Device& device, const Job& job, const CallOptions& options, const Body& body) {
  Piece whole{0, job.units, {}};
  for (const Operand& operand : job.operands) whole.arrays.push_back(operand.array);
  Report report = run_piece(device, job, whole, options, body, options.progress);
  report.pieces = 1;
  report.shares = {{device.info().id, 1, report.variant}};
  return report;
}

Report run_divided(const Plan& plan, const Job& job, const CallOptions& options, const Body& body) {
  const Cutter cutter(job);
  std::vector<Report> reports(plan.devices.size());
  CallOptions timed = options;
  timed.report =
      reports.data();  // a piece is timed, and so its failure seen, even if the caller wants no report
  std::mutex mutex;
  double units_done = 0;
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
        const Piece piece =
            cutter.cut(begin, end, plan.devices.size() == 1 ? plan.division.members[0].most_units : 0);
        const Report report = run_piece(plan.devices[member], job, piece, timed, body, progress);
        cutter.commit(piece);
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
    }
  }
  return report;
}

}  // namespace

void run(const Team& team, const Job& job, const CallOptions& options, const Body& body) {
  const os::DefaultFloatMode mode;  // which the threads of lanes inherit
  const double start = core::now();
  const Plan chosen = plan(team, job);
  Report report = chosen.is_one_piece() ? run_whole(chosen.devices[0], job, options, body)
                                        : run_divided(chosen, job, options, body);
  add_notes(report, chosen.notes);
  for (const Device& member : team.members()) {
    if (std::ranges::count(chosen.devices, member) == 0) report.shares.push_back({member.info().id, 0, {}});
  }
  report.device = team.id();
  report.total_seconds = core::now() - start;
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
