#include <fmt/core.h>

#include "host/routine/plan.hpp"
#include "host/routine/state.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/storage.hpp"
#include "runtime/cpu/threads.hpp"
#include "runtime/os/threads.hpp"

namespace polykern {
namespace {

using namespace routines;

void add_notes(Report& report, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) {
    if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(note);
  }
}

// If `error` is a `Type`, throws another with the routine's name in its message, and nests the original.
template <class Type>
void rename_if(const std::string& name, const Error& error) {
  if (dynamic_cast<const Type*>(&error) != nullptr) std::throw_with_nested(Type(name + ": " + error.what()));
}

struct Execution {
  Candidates candidates_on(const Device& device) const {
    const core::DeviceState& owner = core::state_of(device);
    MemoKey key;
    // Each reading of the user's tuning file has an address of its own.
    key << owner.serial_number() << reinterpret_cast<std::uintptr_t>(&owner.context().tuning.entries())
        << (job.type ? name_of(*job.type) : "")
        << (job.type || job.operands.empty() ? "" : name_of(job.operands[0].array.dtype())) << options.variant
        << job.traits.size();
    for (const std::string& trait : job.traits) key << trait;
    for (const auto& [name, value] : options.parameters) key << name << static_cast<std::uint64_t>(value);
    return state.candidates.get(key, [&] {
      std::vector<Configuration> found = routine.configurations(device, traits_of(job), options);
      Candidates candidates = std::make_shared<std::vector<Candidate>>(found.size());
      for (std::size_t index = 0; index < found.size(); ++index)
        (*candidates)[index].configuration = std::move(found[index]);
      return candidates;
    });
  }

  // Its time counts as building, so that the scheduler does not take the device for a slow one.
  void admit(Call& call, Candidate& candidate, double& seconds) const {
    if (state.admit) {
      const double start = core::now();
      const std::shared_ptr<void> count(nullptr, [&](void*) { seconds += core::now() - start; });
      state.admit(call, job, options);
    }
    candidate.is_admitted = true;
  }

  // Runs one piece on one device, by the first of its variants that works. After a failure, `started` says
  // whether the outputs may have changed.
  void run_piece(const Device& device, const Piece& piece, const std::function<void(double)>& on_progress,
                 Report& report, bool& started) const {
    const Candidates candidates = candidates_on(device);
    std::vector<Candidate>& tried = *candidates;
    const double operations = job.operations * static_cast<double>(piece.size()) /
                              static_cast<double>(std::max<std::size_t>(job.units, 1));
    std::vector<std::string> notes;
    double admitting_seconds = 0;
    for (std::size_t turn = 0;; ++turn) {
      const Configuration& configuration = tried[turn].configuration;
      if (options.report != nullptr)
        report = {.variant = configuration.variant, .parameters = configuration.parameters, .source = "host"};
      report.notes = notes;
      Call::State attempt{state, device, piece, options, operations, on_progress, tried[turn], report};
      try {
        Call call(attempt);
        if (piece.size() != 0) {
          if (!tried[turn].is_admitted) admit(call, tried[turn], admitting_seconds);
          body(call, piece);
        }
        report.build_seconds += admitting_seconds;
        call.wait();
        if (options.report != nullptr && !core::state_of(device).clock_is_trusted())
          call.note(fmt::format("the clock of {} gives impossible times, so kernel times are by the host's",
                                device.info().id));
        return;
      } catch (const Error& error) {
        started = attempt.started_work;
        if (started || turn + 1 == tried.size() || !is_recoverable(error, state.tolerates_build_errors))
          throw;
        core::log(LogLevel::info, "{}", error.what());
        const std::string_view reason = error.what();
        notes.push_back(fmt::format("fell back from the variant {} to {}: {}", configuration.variant,
                                    tried[turn + 1].configuration.variant,
                                    reason.substr(0, reason.find('\n', reason.find('\n') + 1))));
      }
    }
  }

  // `refusal` is the driver's error, if a job that was to be one piece did not get its memory.
  Report run_divided(const std::string& refusal = {}) {
    const HostOperands operands(job);
    std::vector<Report> reports(plan.devices.size());
    options.report = reports.data();  // only a timed piece is waited for, and so seen to fail
    plan.division.tolerates_build_errors = state.tolerates_build_errors;
    std::mutex mutex;
    double units_done = 0;
    // Pieces of one size reuse each other's buffers, until memory runs short.
    std::atomic<std::size_t> usual_units = plan.devices.size() == 1 ? plan.division.members[0].most_units : 0;
    unsigned slots = 0;
    for (const Division::Member& member : plan.division.members) slots += member.slots;
    // The pieces in flight copy at the same time, and their OpenMP threads spin, so they split the cores.
    const unsigned threads_per_piece = cpu::Threads::count() / slots;

    // Pieces in flight wait for the same build, so their own build times would count it several times.
    std::vector<double> built_before(reports.size());
    std::ranges::transform(plan.devices, built_before.begin(),
                           [](const Device& device) { return device.activity().build_seconds; });

    const Sharing sharing = share(plan.division, [&](std::size_t member, std::size_t begin, std::size_t end) {
      double counted = 0;
      const auto count = [&](double fraction) {
        const std::scoped_lock lock(mutex);
        units_done += (fraction - std::exchange(counted, fraction)) * static_cast<double>(end - begin);
        if (options.progress) options.progress(std::min(1.0, units_done / static_cast<double>(job.units)));
      };
      const cpu::Threads threads(threads_per_piece);
      Report report;
      try {
        const Piece piece = operands.piece(begin, end, usual_units);
        bool started = false;
        run_piece(plan.devices[member], piece, count, report, started);
        operands.commit(piece);
      } catch (const OutOfMemoryError&) {
        usual_units = 0;
        throw;
      }
      count(1);
      const std::scoped_lock lock(mutex);
      accumulate(reports[member], report);
      return report.build_seconds;
    });

    Report report = reports[std::ranges::max_element(sharing.units_done) - sharing.units_done.begin()];
    report.pieces = sharing.pieces;
    report.build_seconds = 0;
    for (std::size_t member = 0; member < reports.size(); ++member) {
      const std::string& id = plan.devices[member].info().id;
      report.kernel_seconds = std::max(report.kernel_seconds, reports[member].kernel_seconds);
      report.build_seconds = std::max(report.build_seconds,
                                      plan.devices[member].activity().build_seconds - built_before[member]);
      report.shares.push_back(
          {id, static_cast<double>(sharing.units_done[member]) / static_cast<double>(job.units),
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

  void run(const Team& team, Report& report) {
    const auto wraps = [&](const Operand& operand) { return operand.halo.wraps && job.units != 0; };
    const bool has_wrap = std::ranges::any_of(job.operands, wraps);
    if (!has_wrap && needs_no_plan(team, job)) return run_whole(team.members()[0], report);
    plan = routines::plan(routine, team, job, options);
    if (!has_wrap && plan.devices.size() == 1 && plan.division.members[0].most_units >= job.units) {
      run_whole(plan.devices[0], report);
    } else {
      report = run_divided();
    }
    add_notes(report, plan.notes);
    for (const Device& member : team.members()) {
      if (std::ranges::count(plan.devices, member) == 0) report.shares.push_back({member.info().id, 0, {}});
    }
  }

  // In one piece, unless the driver turns out not to have the memory.
  void run_whole(const Device& device, Report& report) {
    Piece whole{job, 0, job.units};
    whole.arrays.reserve(job.operands.size());
    for (const Operand& operand : job.operands) whole.arrays.push_back(operand.array);
    bool started = false;
    std::string refusal;
    try {
      run_piece(device, whole, options.progress, report, started);
      report.pieces = 1;
      if (options.report != nullptr) report.shares = {{device.info().id, 1, report.variant}};
      return;
    } catch (const OutOfMemoryError& error) {
      const auto has_changed = [&](const Operand& operand) {
        return started && updates_in_place(job, operand);
      };
      if (!device.info().capabilities().has_buffers || !job.streams || job.units <= job.grain ||
          std::ranges::any_of(job.operands, has_changed))
        throw;
      refusal = error.what();
    }
    if (plan.devices.empty()) plan = routines::plan(routine, device, job, options);
    switch_to_streaming(plan, job);
    report = run_divided(refusal);
  }

  const Routine& routine;
  Routine::State& state;
  const Job& job;
  const Routine::Body& body;
  CallOptions options;
  Plan plan{};
};

}  // namespace

void rethrow_with_name(const std::string& name) {
  try {
    throw;
  } catch (const Error& error) {
    const std::string_view what = error.what();
    if (what.starts_with(name + ' ') || what.starts_with(name + ':')) throw;
    for (const auto rename :
         {rename_if<TypeError>, rename_if<IndexError>, rename_if<OverflowError>, rename_if<InputError>,
          rename_if<UnsupportedError>, rename_if<BuildError>, rename_if<OutOfMemoryError>,
          rename_if<DeviceError>, rename_if<CheckError>, rename_if<Cancelled>})
      rename(name, error);
    std::throw_with_nested(Error(fmt::format("{}: {}", name, what)));
  } catch (const std::bad_alloc&) {
    std::throw_with_nested(OutOfMemoryError(name + ": the host is out of memory"));
  } catch (const std::exception& error) {
    std::throw_with_nested(Error(name + ": " + error.what()));
  } catch (...) {
    std::throw_with_nested(Error(name + ": a callback threw something that is not a std::exception"));
  }
}

void require_access(const std::vector<Operand>& operands) {
  for (const Operand& operand : operands)
    core::Internals::storage(operand.array).require_access(operand.access);
}

std::vector<Device> Routine::members(const Team& team, const Job& job, const CallOptions& options) const {
  return routines::plan(*this, team, job, options).devices;
}

void Routine::run(const Team& team, const Job& job, const CallOptions& options, const Body& body) const {
  const os::DefaultFloatMode mode;  // which the scheduler's threads inherit
  const double start = options.report == nullptr ? 0 : core::now();
  Execution execution{*this, *state_, job, body, options};
  // What `progress` throws is set aside, so that it cannot be taken for the failure of a variant or a device.
  struct ProgressThrew {};
  std::exception_ptr from_progress;  // its calls never overlap
  if (options.progress) {
    execution.options.progress = [&](double fraction) {
      try {
        if (!from_progress) return options.progress(fraction);
      } catch (...) {
        from_progress = std::current_exception();
      }
      throw ProgressThrew();
    };
  }
  Report report;
  try {
    check_operands(job);
    require_access(job.operands);
    execution.run(team, report);
  } catch (...) {
    if (!from_progress) rethrow_with_name(name());
  }
  if (from_progress) std::rethrow_exception(from_progress);

  if (options.report == nullptr) return core::warn_once(report.notes);
  report.device = team.id();
  report.total_seconds = core::now() - start;
  // The times of pieces in flight overlap, and a device's clock may run a little fast.
  report.kernel_seconds = std::min(report.kernel_seconds, report.total_seconds);
  *options.report = std::move(report);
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

}  // namespace polykern
