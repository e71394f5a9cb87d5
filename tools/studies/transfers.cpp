// When does moving data eat the gain?
#include <algorithm>
#include <polykern/life.hpp>

#include "host/bench/random.hpp"
#include "host/bench/table.hpp"
#include "host/workloads/life/descriptor.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/sizes.hpp"
#include "tools/studies/study.hpp"

namespace polykern::cli::studies {
namespace {

// The problems here have no kernel variants, so an arm's variant names the way that the data goes.
Study::Arm arm(const Device& device, const char* way) {
  return {{device, {.variant = way}}, {{"data", way}}};
}

// Bytes up to a device and down again, by the driver alone.
class RoundTrip final : public bench::Problem {
 public:
  RoundTrip(const Device& device, std::size_t bytes)
      : keeps_open_(device),
        driver_(core::state_of(device).driver()),
        memory_(driver_.allocate(bytes)),
        pinned_(driver_.allocate_pinned(2 * bytes)),
        pageable_(2 * bytes),
        original_(bench::random_array<std::uint8_t>({bytes}, 1)) {
    parameters = {{"size", bytes}};
    work = {.arithmetic = DType::opaque, .amount = 2.0 * static_cast<double>(bytes), .unit = "B"};
    for (std::byte* host : {pinned_->data(), pageable_.data()})
      std::ranges::copy(original_.read_bytes(), host);
  }

  void run(const Team&, const CallOptions& options) override {
    const std::size_t bytes = original_.size();
    host_ = options.variant == "pinned" ? pinned_->data() : pageable_.data();
    options.report->kernel_seconds = core::seconds_of([&] {
      driver_.upload(*memory_, 0, host_, bytes)->wait();
      driver_.download(host_ + bytes, *memory_, 0, bytes)->wait();
    });
  }

  bench::Verdict verify() override {
    return {std::ranges::equal(original_.read_bytes(), std::span(host_ + original_.size(), original_.size())),
            "all bytes"};
  }

 private:
  Device keeps_open_;
  core::Driver& driver_;
  std::unique_ptr<core::Memory> memory_;
  std::unique_ptr<core::PinnedMemory> pinned_;
  std::vector<std::byte> pageable_;
  Array<std::uint8_t> original_;
  std::byte* host_ = nullptr;
};

// Life with the board left on the device, or fetched and sent back in every generation. Timed by the host.
class LifeLoop final : public bench::Problem {
 public:
  LifeLoop(std::size_t side, std::uint64_t generations)
      : start_(LifeBoard::random(side, side, 1985)), end_(side, side), generations_(generations) {
    parameters = {{"size", side}, {"generations", generations}};
    work = {.arithmetic = DType::opaque,
            .amount = static_cast<double>(side * side * generations),
            .unit = "cells"};
  }

  void run(const Team& team, const CallOptions& options) override {
    const std::uint64_t stride = options.variant == "resident" ? generations_ : 1;
    options.report->kernel_seconds = core::seconds_of([&] {
      for (std::uint64_t done = 0; done < generations_; done += stride) {
        population_ =
            life_into(team, end_, done == 0 ? start_ : end_, stride, {.call = {.stop = options.stop}});
        end_.words().write();
      }
    });
  }

  bench::Verdict verify() override { return life::verify(end_, population_, start_, generations_, {}); }

 private:
  LifeBoard start_;
  LifeBoard end_;
  std::uint64_t generations_;
  std::uint64_t population_ = 0;
};

void study_device(Study& study, const std::string& id) {
  const std::size_t bytes = (study.quick ? 16 : 256) * core::kMiB;
  RuntimeOptions options = study.invocation.runtime_options();
  options.zero_copy = false;
  const Device device = Runtime(options).device(id);
  if (device.info().unified_memory)
    study.find("{} normally works in host memory and copies nothing; here it is made to copy.", id);

  RoundTrip trip(device, bytes);
  if (const auto rates =
          study.measure({.name = "round trip"}, trip, {arm(device, "pageable"), arm(device, "pinned")});
      ok(rates[0]) && ok(rates[1])) {
    study.find("{} moves pageable memory at {} and pinned memory at {}{}.", id,
               bench::describe_rate(rates[0].rate(), "B"), bench::describe_rate(rates[1].rate(), "B"),
               bench::clearly_differ(rates[0].kernel, rates[1].kernel)
                   ? ""
                   : ", which is the same within the noise");
  }

  for (const std::uint64_t generations :
       study.quick ? std::vector<std::uint64_t>{10, 100} : std::vector<std::uint64_t>{10, 100, 1000, 10000}) {
    LifeLoop loop(study.quick ? 512 : 2048, generations);
    if (const auto runs =
            study.measure({.name = "life loop"}, loop, {arm(device, "resident"), arm(device, "copied")});
        ok(runs[0]) && ok(runs[1])) {
      study.find("{} generations of Life on {} take {} when the board is copied in each one.", generations,
                 id, report::describe_ratio(runs[1].kernel, runs[0].kernel, "long"));
    }
  }

  options.memory_limit = 3 * bytes / 4;  // streaming is what overlaps copies with kernels
  const auto adds = study.measure(
      "add", {{"--size", std::to_string(bytes / sizeof(float))}},
      {{{device, {}}, {{"data", "in turn"}}}, {{Runtime(options).device(id), {}}, {{"data", "overlapped"}}}});
  if (!ok(adds[0]) || !ok(adds[1])) return;
  study.find(
      "For add on {}, the part of the time spent moving data is {}; with copies overlapping kernels it takes "
      "{}.",
      id, report::describe_overhead(adds[0].kernel, adds[0].total),
      report::describe_ratio(adds[1].total, adds[0].total, "long"));
}

}  // namespace

void transfers(Study& study) {
  for (const Device& device : study.kernel_devices()) study_device(study, device.info().id);
}

}  // namespace polykern::cli::studies
