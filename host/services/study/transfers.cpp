// The study of when transfers cost more than the device saves.
#include <algorithm>
#include <polykern/life.hpp>
#include <polykern/text.hpp>

#include "host/services/study/study.hpp"
#include "host/workloads/life/workload.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::services::studies {
namespace {

// The cases here have no kernel variants, so an arm's variant names the way that the data goes.
Study::Arm arm(const Device& device, const char* way) {
  return {{device, {.variant = way}}, {{"data", way}}};
}

// Bytes up to a device and down again, by the driver alone.
Case round_trip(const Device& device, std::size_t bytes) {
  struct Buffers {
    Device keeps_driver_open;
    std::unique_ptr<core::Memory> on_device;
    std::unique_ptr<core::PinnedMemory> pinned;
    std::vector<std::byte> pageable;
    std::byte* used = nullptr;
  };
  core::Driver& driver = core::state_of(device).driver();
  const auto buffers = std::make_shared<Buffers>(Buffers{
      device, driver.allocate(bytes), driver.allocate_pinned(2 * bytes), std::vector<std::byte>(2 * bytes)});
  const AnyArray original = random_array(DType::u8, {bytes}, 1);
  for (std::byte* host : {buffers->pinned->data(), buffers->pageable.data()})
    std::ranges::copy(original.read_bytes(), host);
  const auto run = [=, &driver](const Team&, const CallOptions& options) {
    buffers->used = options.variant == "pinned" ? buffers->pinned->data() : buffers->pageable.data();
    options.report->kernel_seconds = core::seconds_of([&] {
      driver.upload(*buffers->on_device, 0, buffers->used, bytes)->wait();
      driver.download(buffers->used + bytes, *buffers->on_device, 0, bytes)->wait();
    });
  };
  return {.parameters = {{"size", bytes}},
          .work = {.arithmetic = DType::opaque, .amount = 2.0 * static_cast<double>(bytes), .unit = "B"},
          .run = run,
          .verify = [=] {
            return Verdict{std::ranges::equal(original.read_bytes(), std::span(buffers->used + bytes, bytes)),
                           "all bytes"};
          }};
}

// Life with the board left on the device, or downloaded and uploaded in every generation. Timed by the host.
Case life_loop(std::size_t side, std::uint64_t generations) {
  const LifeBoard start = LifeBoard::random(side, side, 1985);
  const LifeBoard end(side, side);
  const auto population = std::make_shared<std::uint64_t>();
  const auto run = [=](const Team& team, const CallOptions& options) {
    const std::uint64_t stride = options.variant == "resident" ? generations : 1;
    options.report->kernel_seconds = core::seconds_of([&] {
      for (std::uint64_t done = 0; done < generations; done += stride) {
        *population = life_into(team, end, done == 0 ? start : end, stride, {.call = {.stop = options.stop}});
        end.words().write();
      }
    });
  };
  return {.parameters = {{"size", side}, {"generations", generations}},
          .work = {.arithmetic = DType::opaque,
                   .amount = static_cast<double>(side * side * generations),
                   .unit = "cells"},
          .run = run,
          .verify = [=] { return workloads::life::verify(end, *population, start, generations, {}); }};
}

void study_device(Study& study, const std::string& id) {
  const std::size_t bytes = (study.quick ? 16 : 256) * core::kMiB;
  RuntimeOptions options = core::state_of(study.teams.front().members().front()).context().options;
  options.zero_copy = false;
  const Device device = Runtime(options).device(id);
  if (device.info().unified_memory)
    study.find("{} normally works in host memory and copies nothing; here it is made to copy.", id);

  if (const auto rates = study.measure_case("round trip", round_trip(device, bytes),
                                            {arm(device, "pageable"), arm(device, "pinned")});
      rates[0].ok() && rates[1].ok()) {
    study.find(
        "{} moves pageable memory at {} and pinned memory at {}{}.", id, describe_rate(rates[0].rate(), "B"),
        describe_rate(rates[1].rate(), "B"),
        clearly_differ(rates[0].kernel, rates[1].kernel) ? "" : ", which is the same within the noise");
  }

  for (const std::uint64_t generations :
       study.quick ? std::vector<std::uint64_t>{10, 100} : std::vector<std::uint64_t>{10, 100, 1000, 10000}) {
    if (const auto runs = study.measure_case("life loop", life_loop(study.quick ? 512 : 2048, generations),
                                             {arm(device, "resident"), arm(device, "copied")});
        runs[0].ok() && runs[1].ok()) {
      study.find("{} generations of Life on {} take {} when the board is copied in each one.", generations,
                 id, describe_ratio(runs[1].kernel, runs[0].kernel, "long"));
    }
  }

  options.memory_limit = 3 * bytes / 4;  // streaming is what overlaps copies with kernels
  const auto adds = study.measure(
      "add", {{"size", std::to_string(bytes / sizeof(float))}},
      {{{device, {}}, {{"data", "in turn"}}}, {{Runtime(options).device(id), {}}, {{"data", "overlapped"}}}});
  if (!adds[0].ok() || !adds[1].ok()) return;
  study.find(
      "For add on {}, the part of the time spent moving data is {}; with copies overlapping kernels it takes "
      "{}.",
      id, describe_overhead(adds[0].kernel, adds[0].total),
      describe_ratio(adds[1].total, adds[0].total, "long"));
}

}  // namespace

void transfers(Study& study) {
  for (const Device& device : study.kernel_devices()) study_device(study, device.info().id);
}

}  // namespace polykern::services::studies
