#include "host/services/bench/peak.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <polykern/error.hpp>

#include "host/services/bench/peak_host.hpp"
#include "host/workloads/builtin.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/launch.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/storage.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/cpu/threads.hpp"

namespace polykern::services {
namespace {

using core::kMiB;
using Words = Array<std::uint32_t>;

constexpr double kSecondsEach = 0.25;
// Long enough that starting and waiting are under a percent of it.
constexpr double kBatchSeconds = 0.01;
constexpr std::size_t kLaunchesInBatch = 500;
constexpr int kLaunchTurns = 21;

double seconds_of_bare_launch(const Kernel& kernel, core::Memory& buffer) {
  const core::KernelState& state = *core::Internals::state(kernel);
  return core::seconds_of(
             [&] { state.device->driver().launch_bare(*state.entry, buffer, kLaunchesInBatch); }) /
         kLaunchesInBatch;
}

class Meter {
 public:
  Meter(const Device& device, const PeakOptions& options)
      : device_(device),
        info_(device.info()),
        state_(core::state_of(device)),
        options_(options),
        is_cpu_(info_.type == DeviceType::cpu) {}

  Peak on_host() const {
    constexpr int kRounds = 1 << 22;
    state_.require_not_forked();
    const unsigned threads = info_.compute_units;
    const cpu::Threads team(threads, info_.id);
    const Words source = random_array<std::uint32_t>({bandwidth_bytes() / 4}, 1);
    const HostView<const std::uint32_t> from = source.read();
    const HostView<std::uint32_t> to = Words(source.shape()).write();
    const auto bandwidth = [&](auto move_part) {
      const std::size_t part = std::min(from.size(), kMiB);
      return static_cast<double>(source.size_bytes()) / best_seconds([&] {
               cpu::parallel_for(ceil_div(from.size(), part),
                                 {.schedule = cpu::Schedule::dynamic, .head_start = 0},
                                 [&](std::size_t index) { move_part(index * part, part); });
             });
    };
    const auto arithmetic = [&](DType type) {
      return threads * multiply_add(type, kRounds) / best_seconds([&] {
               cpu::parallel_for(threads, {.head_start = 0},
                                 [&](std::size_t) { multiply_add(type, kRounds); });
             });
    };
    return {.copy_bytes_per_second = 2 * bandwidth([&](std::size_t first, std::size_t count) {
                                       copy_words(&to[first], &from[first], count);
                                     }),
            .read_bytes_per_second = bandwidth(
                [&](std::size_t first, std::size_t count) { to[first] = sum_words(&from[first], count); }),
            .f32_per_second = arithmetic(DType::f32),
            .f64_per_second = arithmetic(DType::f64),
            .i32_per_second = arithmetic(DType::u32)};
  }

  Peak on_device() const {
    Peak peak{.f32_per_second = arithmetic<float>("float"),
              .f64_per_second = info_.f64 ? arithmetic<double>("double") : 0,
              .i32_per_second = arithmetic<std::uint32_t>("uint")};
    const std::size_t vector_bytes = is_cpu_ ? cpu_vector_bytes(info_) : 16;
    const std::size_t run = is_cpu_ ? 4096 : 2;
    const Program program =
        build({{"V", fmt::format("uint{}", vector_bytes / 4)}, {"RUN", std::to_string(run)}});
    measure_bandwidth(program, vector_bytes * run, peak);
    measure_launches(program.kernel("nothing"), peak);
    measure_transfers(peak);
    return peak;
  }

 private:
  // The best of several runs, after one that warms up.
  double best_seconds(const std::function<void()>& work) const {
    work();
    double best = INFINITY;
    const double end = core::now() + kSecondsEach;
    for (int runs = 0; runs < 2 || core::now() < end; ++runs) {
      if (options_.stop.stop_requested()) throw Cancelled("the measurement was stopped");
      best = std::min(best, core::seconds_of(work));
    }
    return best;
  }

  double seconds_of_launch(const std::function<Event()>& launch) const {
    launch().wait();
    const int batch = 1 + static_cast<int>(kBatchSeconds / core::seconds_of([&] { launch().wait(); }));
    return best_seconds([&] {
             for (int launched = 0; launched < batch; ++launched) launch();
             device_.finish();
           }) /
           batch;
  }

  Program build(source::Defines defines) const {
    return device_.build(embedded_text("kernels_cl/peak/peak.cl"), {.defines = std::move(defines)});
  }

  std::size_t group_for(const Kernel& kernel) const {
    return is_cpu_ ? 1
                   : std::bit_floor(std::min(
                         {std::size_t{256}, kernel.info().max_group_size, info_.max_group_extents[0]}));
  }
  std::size_t room() const {
    const std::size_t host = os::available_memory() / 4;
    return info_.capabilities().has_buffers
               ? std::min({host, state_.allocator().largest_block(), state_.allocator().limit() / 2})
               : host;
  }
  // Much larger than the last-level cache.
  std::size_t bandwidth_bytes() const {
    return std::bit_floor(
        std::min(room(), std::clamp<std::size_t>(is_cpu_ ? 8 * info_.cache_bytes : info_.memory_bytes / 16,
                                                 256 * kMiB, 1024 * kMiB)));
  }
  void require_right(bool right, std::string_view what) const {
    if (!right)
      throw DeviceError(
          fmt::format("{} gave a wrong result for {}, so it is not timed", state_.label(), what));
  }

  template <class T>
  double arithmetic(const std::string& type) const {
    constexpr int kRounds = 4096;
    const int chains = is_cpu_ ? 12 : 8;
    const std::size_t lanes = is_cpu_ ? cpu_vector_bytes(info_) / sizeof(T) : 1;
    const Kernel kernel = build({{"T", type},
                                 {"V", is_cpu_ ? type + std::to_string(lanes) : type},
                                 {"CHAINS", std::to_string(chains)},
                                 {"UNROLL", is_cpu_ ? "2" : "32"},
                                 {"IS_FLOAT", std::is_floating_point_v<T> ? "1" : "0"}})
                              .kernel("multiply_add");
    const std::size_t group = group_for(kernel);
    const std::size_t items = group * std::max(info_.compute_units, 1U) * (is_cpu_ ? 256 : 48);
    const Array<T> result({items, lanes});
    const auto launch = [&] { return kernel.launch({items, group}, out(result), T{1}, T{1}, kRounds); };
    launch();
    T expected = 0;
    for (int chain = 0; chain < chains; ++chain) {
      auto value = static_cast<T>(chain);
      for (int round = 0; round < kRounds; ++round)
        value = value * (std::is_floating_point_v<T> ? 1 : value) + 1;
      expected += value;
    }
    require_right(result.read()[0] == expected, type + " arithmetic");
    return 2.0 * kRounds * chains * static_cast<double>(result.size()) / seconds_of_launch(launch);
  }

  void measure_bandwidth(const Program& program, std::size_t item_bytes, Peak& peak) const {
    const std::size_t bytes = bandwidth_bytes();
    const Words from = random_array<std::uint32_t>({bytes / 4}, 1);
    const Words to(from.shape());
    const Kernel copy = program.kernel("copy");
    const Kernel read = program.kernel("read_all");
    const Range range{bytes / item_bytes, std::min(group_for(copy), group_for(read))};
    const auto launch_copy = [&] { return copy.launch(range, out(to), in(from)); };
    launch_copy();
    require_right(std::memcmp(to.read().data(), from.read().data(), bytes) == 0, "a copy");
    peak.copy_bytes_per_second = 2.0 * static_cast<double>(bytes) / seconds_of_launch(launch_copy);
    peak.read_bytes_per_second = static_cast<double>(bytes) / seconds_of_launch([&] {
                                   return read.launch(range, inout(to), in(from), 0x9e3779b9U);
                                 });
  }

  // Bare launches and the library's alternate, so that drift affects both alike.
  void measure_launches(const Kernel& kernel, Peak& peak) const {
    const Words array({16});
    const std::unique_ptr<core::Memory> buffer = state_.driver().allocate(array.size_bytes());
    const auto launch = [&] { return kernel.launch({1, 1}, inout(array)); };
    Samples bare;
    Samples library;
    Samples waited;
    for (int turn = 0; turn < kLaunchTurns; ++turn) {
      bare.seconds.push_back(seconds_of_bare_launch(kernel, *buffer));
      library.seconds.push_back(core::seconds_of([&] {
        for (std::size_t launched = 0; launched < kLaunchesInBatch; ++launched) launch();
        device_.finish();
      }));
      for (int repeat = 0; repeat < 10; ++repeat)
        waited.seconds.push_back(core::seconds_of([&] { launch().wait(); }));
    }
    peak.bare_launch_seconds = bare.median();
    peak.library_launch_seconds = library.median() / kLaunchesInBatch;
    peak.launch_and_wait_seconds = waited.median();
  }

  void measure_transfers(Peak& peak) const {
    const std::size_t bytes = std::min(options_.transfer_size, room());
    const AnyArray array = random_array(DType::u32, {ceil_div(bytes, 4)}, 2);
    core::Driver& driver = state_.driver();
    {
      const std::unique_ptr<core::Memory> buffer = driver.allocate(bytes);
      const auto rates = [&](std::byte* host, std::size_t count) {
        const double up = best_seconds([&] { driver.upload(*buffer, 0, host, count)->wait(); });
        const double down = best_seconds([&] { driver.download(host, *buffer, 0, count)->wait(); });
        return std::pair(static_cast<double>(count) / up, static_cast<double>(count) / down);
      };
      std::tie(peak.pageable_upload_bytes_per_second, peak.pageable_download_bytes_per_second) =
          rates(array.write_bytes().data(), bytes);
      const std::size_t pinned_bytes = std::min(bytes, 256 * kMiB);
      const std::unique_ptr<core::PinnedMemory> pinned = driver.allocate_pinned(pinned_bytes);
      std::memcpy(pinned->data(), array.read_bytes().data(), pinned_bytes);
      std::tie(peak.pinned_upload_bytes_per_second, peak.pinned_download_bytes_per_second) =
          rates(pinned->data(), pinned_bytes);
    }
    peak.transfer_bytes = static_cast<double>(bytes);
    peak.driver_round_trip_seconds = peak.transfer_bytes / peak.pageable_upload_bytes_per_second +
                                     peak.transfer_bytes / peak.pageable_download_bytes_per_second;

    const Argument changed = inout(array);
    peak.library_round_trip_seconds = best_seconds([&] {
      const Activity before = device_.activity();
      core::Bindings(state_, {&changed, 1}).queued(state_.queued());  // as a kernel that writes it would
      array.write_bytes();
      const Activity after = device_.activity();
      peak.library_copied_bytes = static_cast<double>(after.uploaded_bytes + after.downloaded_bytes -
                                                      before.uploaded_bytes - before.downloaded_bytes);
    });
  }

  const Device& device_;
  const DeviceInfo& info_;
  core::DeviceState& state_;
  const PeakOptions& options_;
  bool is_cpu_;
};

}  // namespace

std::vector<double> bare_launch_seconds(const std::vector<Device>& devices) {
  struct Launcher {
    Kernel kernel;
    std::unique_ptr<core::Memory> buffer;
    Samples samples{};
  };
  std::vector<Launcher> launchers;
  for (const Device& device : devices) {
    const Program program =
        device.build(embedded_text("kernels_cl/peak/peak.cl"), {.defines = {{"V", "uint4"}, {"RUN", "2"}}});
    launchers.push_back({program.kernel("nothing"), core::state_of(device).driver().allocate(64)});
  }
  for (int turn = 0; turn < kLaunchTurns; ++turn) {
    for (Launcher& one : launchers) {
      seconds_of_bare_launch(one.kernel, *one.buffer);  // the card changes over from the other back end
      one.samples.seconds.push_back(seconds_of_bare_launch(one.kernel, *one.buffer));
    }
  }
  std::vector<double> medians;
  for (const Launcher& one : launchers) medians.push_back(one.samples.median());
  return medians;
}

}  // namespace polykern::services

polykern::Peak polykern::peak(const Device& device, const PeakOptions& options) {
  if (options.transfer_size == 0) throw InputError("`transfer_size` must be at least one byte");
  const services::Meter meter(device, options);
  const Peak measured = device.info().runs_kernels() ? meter.on_device() : meter.on_host();
  services::store_peak(device, measured);
  return measured;
}
