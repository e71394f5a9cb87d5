#include "invocation.hpp"

namespace polykern::cli {
namespace {

std::string describe(const DeviceInfo& info, const Peak& peak) {
  const auto bytes = [](double rate) { return describe_rate(rate, "B"); };
  Table table{{info.id, info.name}};
  table.rows = {{"  memory", fmt::format("copy {}, read {}", bytes(peak.copy_bytes_per_second),
                                         bytes(peak.read_bytes_per_second))},
                {"  f32", describe_rate(peak.f32_per_second, "FLOP")},
                {"  f64", peak.f64_per_second == 0 ? "none" : describe_rate(peak.f64_per_second, "FLOP")},
                {"  i32", describe_rate(peak.i32_per_second, "OP")}};
  if (!info.capabilities().has_buffers) return to_text(table);
  table.rows.insert(
      table.rows.end(),
      {{"  upload", fmt::format("pageable {}, pinned {}", bytes(peak.pageable_upload_bytes_per_second),
                                bytes(peak.pinned_upload_bytes_per_second))},
       {"  download", fmt::format("pageable {}, pinned {}", bytes(peak.pageable_download_bytes_per_second),
                                  bytes(peak.pinned_download_bytes_per_second))},
       {fmt::format("  {} up and down", describe_bytes(static_cast<std::size_t>(peak.transfer_bytes))),
        fmt::format("driver {}, polykern {} ({})", describe_seconds(peak.driver_round_trip_seconds),
                    describe_seconds(peak.library_round_trip_seconds),
                    peak.library_copied_bytes == 0
                        ? "no copy"
                        : fmt::format("{:.1f}x as fast",
                                      peak.driver_round_trip_seconds / peak.library_round_trip_seconds))},
       {"  launch and wait", describe_seconds(peak.launch_and_wait_seconds)},
       {"  launches in a row",
        fmt::format("bare API {}, polykern {} ({:+.2f} us)", describe_seconds(peak.bare_launch_seconds),
                    describe_seconds(peak.library_launch_seconds),
                    1e6 * (peak.library_launch_seconds - peak.bare_launch_seconds))}});
  return to_text(table);
}

ExitStatus run_peak(Invocation& invocation) {
  const PeakOptions options{invocation.bytes("transfer_size", PeakOptions().transfer_size),
                            invocation.monitor.stop};
  std::vector<Device> devices = invocation.runtime().devices(invocation.selector("all"));
  if (invocation.selector("all") == "all")
    std::erase_if(devices, [](const Device& device) { return device.info().capabilities().is_reference; });

  Json results = Json::array();
  ExitStatus status = kDone;
  for (const Device& device : devices) {
    invocation.console.progress(device.info().id,
                                static_cast<double>(results.size()) / static_cast<double>(devices.size()));
    Json record{{"device", device.info().id}, {"status", "ok"}};
    try {
      const Peak limits = peak(device, options);
      invocation.console.print((results.empty() ? "" : "\n") + describe(device.info(), limits));
      record.update(Json::parse(to_json(limits)));
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      invocation.console.note(error.what());
      record.update({{"status", "failed"}, {"message", error.what()}});
      status = kDeviceFailed;
    }
    results.push_back(record);
  }
  invocation.console.add("machine", Json::parse(to_json(machine_of({devices.begin(), devices.end()}))));
  invocation.console.add("results", results);
  return status;
}

}  // namespace

Command peak_command() {
  return {"peak",
          "Measure each device's limits, which bench then compares its results with",
          "-d opencl",
          {{"transfer_size", "SIZE", "How much to move to the device and back (default 256M)"}},
          run_peak};
}

}  // namespace polykern::cli
