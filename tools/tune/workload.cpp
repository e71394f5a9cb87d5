#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>
#include <thread>

#include "host/bench/table.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/worker.hpp"
#include "tools/flags.hpp"
#include "tools/tune/journal.hpp"
#include "tools/tune/store.hpp"
#include "tools/tune/tune.hpp"

namespace polykern::cli::tune {
namespace {

// Beyond the budget, for the candidate that is under way when it ends.
constexpr double kOvertimeSeconds = 60;

// Starts a worker again for as long as it dies and time is left.
Journal search(Invocation& invocation, const Case& one, const Device& device, double seconds) {
  io::Settings flags = invocation;
  for (const auto& [name, values] : one.settings.all()) flags.set(name, values);
  flags.set("--device", {device.info().id});
  const core::Worker worker(invocation.runtime_options().worker);
  const double start = core::now();
  const std::jthread progress([&](const std::stop_token& done) {
    for (; !done.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
      invocation.console.progress(fmt::format("{} on {}", one.workload->name, device.info().id),
                                  (core::now() - start) / seconds);
    }
  });
  try {
    for (std::size_t tried = 0;;) {
      const double left = seconds - (core::now() - start);
      const std::string request = io::to_json(
          io::Record{{"workload", one.workload->name}, {"flags", flags_to_record(flags)}, {"seconds", left}});
      const std::string failure = worker
                                      .run({.task = "tune",
                                            .request = request,
                                            .seconds = left + kOvertimeSeconds,
                                            .stop = invocation.stop})
                                      .failure;
      const std::size_t before = std::exchange(tried, Journal::load(worker.folder()).attempts.size());
      if (failure.empty() || core::now() - start >= seconds) break;
      if (tried == before)
        throw DeviceError(
            fmt::format("tuning on {} {} before it could try anything", device.info().id, failure));
    }
  } catch (const Cancelled&) {
    // The best so far is in the journal. The candidate under way was never judged.
    Journal journal = Journal::load(worker.folder());
    if (!journal.attempts.empty() && !journal.attempts.back().seconds) journal.attempts.pop_back();
    return journal;
  }
  return Journal::load(worker.folder());
}

}  // namespace

io::Record tune_workload(Invocation& invocation, const Case& one, const Device& device, double seconds) {
  const Journal journal = search(invocation, one, device, seconds);
  if (!journal.bad_input.empty()) throw InputError(journal.bad_input);
  const DeviceInfo& info = device.info();
  const auto failures =
      std::ranges::count_if(journal.attempts, [](const bench::Attempt& attempt) { return !attempt.seconds; });
  std::string text = fmt::format("{} on {}: {} tried, {} of them unusable\n",
                                 journal.problem.empty() ? one.workload->name : journal.problem, info.id,
                                 journal.attempts.size(), failures);
  io::List attempts;
  for (const bench::Attempt& attempt : journal.attempts) attempts.emplace_back(to_record(attempt));
  io::Record record{{"workload", one.workload->name},
                    {"problem", journal.problem},
                    {"device", info.id},
                    {"stored", journal.winner.has_value()},
                    {"attempts", attempts}};
  if (journal.default_seconds != 0) {
    text += fmt::format("  default  {:>9}  {}\n", bench::describe_seconds(journal.default_seconds),
                        describe(journal.attempts.front().configuration));
    record.push_back({"default_seconds", journal.default_seconds});
  }
  if (std::cmp_equal(failures, journal.attempts.size())) {
    const std::string why = journal.first_refusal.empty() ? "no candidate finished" : journal.first_refusal;
    invocation.console.print(fmt::format("{}  nothing could be timed: {}\n", text, why));
    record.push_back({"message", why});
    return record;
  }
  if (!journal.winner) {
    invocation.console.print(text + "  nothing beat it beyond the noise, so nothing was stored\n");
    return record;
  }

  invocation.console.print(text + fmt::format("  winner   {:>9}  {}\n",
                                              bench::describe_seconds(*journal.winner->seconds),
                                              describe(journal.winner->configuration)));
  const std::filesystem::path file = store_winner(one.workload->routine, info, journal);
  invocation.console.print(fmt::format("  stored in {}\n", file.string()));
  record.push_back({"winner", to_record(*journal.winner)});
  return record;
}

}  // namespace polykern::cli::tune
