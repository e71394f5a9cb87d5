#include "host/bench/peak.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "host/bench/table.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "tools/invocation.hpp"

namespace polykern::cli {
namespace {

std::string describe(const DeviceInfo& info, const bench::Peak& peak) {
  using bench::describe_seconds;
  const auto bytes = [](double rate) { return bench::describe_rate(rate, "B"); };
  bench::Table table{{info.id, info.name}};
  table.rows = {{"  memory", fmt::format("copy {}, read {}", bytes(peak.copy), bytes(peak.read))},
                {"  f32", bench::describe_rate(peak.f32, "FLOP")},
                {"  f64", peak.f64 == 0 ? "none" : bench::describe_rate(peak.f64, "FLOP")},
                {"  i32", bench::describe_rate(peak.i32, "OP")}};
  if (!info.runs_kernels()) return table.to_text();
  table.rows.insert(
      table.rows.end(),
      {{"  upload",
        fmt::format("pageable {}, pinned {}", bytes(peak.pageable_upload), bytes(peak.pinned_upload))},
       {"  download",
        fmt::format("pageable {}, pinned {}", bytes(peak.pageable_download), bytes(peak.pinned_download))},
       {fmt::format("  {} up and down", core::describe_bytes(static_cast<std::size_t>(peak.transfer_bytes))),
        fmt::format("driver {}, polykern {} ({})", describe_seconds(peak.driver_round_trip),
                    describe_seconds(peak.library_round_trip),
                    peak.library_copied_bytes == 0
                        ? "no copy"
                        : fmt::format("{:.1f}x as fast", peak.driver_round_trip / peak.library_round_trip))},
       {"  launch and wait", describe_seconds(peak.launch_and_wait)},
       {"  launches in a row",
        fmt::format("bare API {}, polykern {} ({:+.2f} us)", describe_seconds(peak.bare_launch),
                    describe_seconds(peak.library_launch), 1e6 * (peak.library_launch - peak.bare_launch))}});
  return table.to_text();
}

ExitStatus run_peak(Invocation& invocation) {
  const bench::PeakPlan plan{io::parse_bytes(invocation.text("--transfer-size", "256M"), "--transfer-size"),
                             invocation.stop};
  if (plan.transfer_bytes == 0) throw InputError("--transfer-size must be at least one byte");
  const std::string selector = invocation.selector("all");
  std::vector<Device> devices = invocation.runtime().devices(selector);
  if (core::lower_case(selector) == "all")
    devices.pop_back();  // `serial` is a reference, and never meant to be fast

  io::List results;
  ExitStatus status = kDone;
  for (const Device& device : devices) {
    invocation.console.progress(device.info().id,
                                static_cast<double>(results.size()) / static_cast<double>(devices.size()));
    io::Record record{{"device", device.info().id}, {"status", "ok"}};
    try {
      const bench::Peak peak = bench::measure_peak(device, plan);
      bench::store_peak(device, peak);
      invocation.console.print((results.empty() ? "" : "\n") + describe(device.info(), peak));
      for (io::Field& figure : bench::to_record(peak)) record.push_back(std::move(figure));
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      invocation.console.note(error.what());
      record.back().value = "failed";
      record.push_back({"message", error.what()});
      status = kDeviceFailed;
    }
    results.emplace_back(std::move(record));
  }
  invocation.console.add({{"machine", bench::describe_machine(devices)}, {"results", results}});
  return status;
}

}  // namespace

Command peak_command() {
  return {"peak",
          "Measure each device's limits, which bench then compares its results with",
          "polykern peak -d opencl",
          {{"--transfer-size", "SIZE", "How much to move to the device and back (default 256M)"}},
          run_peak};
}

}  // namespace polykern::cli
