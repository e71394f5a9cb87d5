#include <bit>

#include "host/workloads/gpu_limits.hpp"
#include "host/workloads/sht/backends.hpp"
#include "runtime/core/sizes.hpp"

namespace polykern::workloads::sht {
namespace {

using std::to_string;

static_assert(std::has_unique_object_representations_v<Sphere>, "a kernel's argument must have no padding");

// The elements of scratch memory that the plain FFT uses at a time, unless one level needs more.
constexpr std::size_t kMostPlainWork = std::size_t{1} << 23;

std::string entry(const char* stage, const Task& task) {
  return std::string(stage) + (task.direction == Direction::synthesis ? "_synthesis" : "_analysis");
}

void launch_legendre(Call& call, const Kernel& kernel, const Range& range, const Task& task,
                     const AnyArray& table) {
  call.launch(kernel, range, out(task.to), in(task.from), in(table), in(task.tables.weights), task.sphere,
              task.begin, task.end - task.begin);
}

template <class... More>
void launch_fourier(Call& call, const Kernel& kernel, const Range& range, const Task& task,
                    const More&... more) {
  call.launch(kernel, range, out(task.to), in(task.from), in(task.tables.twiddles), in(task.tables.places),
              task.sphere, task.begin, more...);
}

std::size_t batches_in(const Task& task, std::size_t batch) {
  return (task.end - task.begin) * ceil_div(task.sphere.nlat, 2 * batch);
}

void add_tabulation(Stages& stages, Call& call) {
  stages.tabulate = tabulate_on_host;
  if (!call.info().f64) return;
  const bool on_cpu = call.info().type == DeviceType::cpu;
  const std::size_t run = on_cpu ? kRun : 1;
  const Kernel kernel = call.kernel("values", "tabulate", {{"RUN", to_string(run)}});
  const std::size_t group = call.group_size(kernel, on_cpu ? 1 : 64);
  stages.tabulate = [&call, kernel, run, group](const Task& task, const AnyArray& table) {
    const Range range{{round_up(ceil_div(task.sphere.pitch, run), group), task.end - task.begin}, {group, 1}};
    call.launch(kernel, range, out(table), in(task.tables.sines), in(task.tables.starts),
                in(task.tables.steps), task.sphere);
  };
}

void add_plain_legendre(Stages& stages, Call& call, const Task& whole) {
  stages.legendre =
      [&call, kernel = call.kernel("plain", entry("legendre", whole), with_register_defines(call.info()))](
          const Task& task, const AnyArray& table) {
        const std::size_t rows =
            task.direction == Direction::synthesis ? task.sphere.northern : task.sphere.truncation + 1;
        launch_legendre(call, kernel, {{rows * task.sphere.levels, task.end - task.begin}}, task, table);
      };
}

void add_plain_fourier(Stages& stages, Call& call, const Task& whole) {
  const std::size_t nlon = whole.sphere.nlon;  // a work-item transforms a whole ring
  require_short_loops(call, nlon * (whole.sphere.rough + 8 * std::bit_width(nlon)));
  stages.fourier = [&call, kernel = call.kernel("plain", entry("fourier", whole),
                                                with_register_defines(call.info()))](const Task& task) {
    const std::size_t per_level = round_up(task.sphere.nlat, 2) * task.sphere.nlon;
    const auto levels =
        static_cast<unsigned>(std::clamp<std::size_t>(kMostPlainWork / per_level, 1, task.end - task.begin));
    const AnyArray work = scratch(task.tables.precision, {levels, per_level});
    for (Task part = task; part.begin < task.end; part.begin = part.end) {
      part.end = std::min(part.begin + levels, task.end);
      launch_fourier(call, kernel, {batches_in(part, 1)}, part, out(work));
    }
  };
}

void add_cpu_stages(Stages& stages, Call& call, const Task& whole) {
  // Capacities are rounded up, so that few programs are built. The largest is about 2 MiB of a thread's
  // stack.
  const unsigned capacity =
      std::bit_ceil(std::max({whole.sphere.nlon, whole.sphere.nlat + kSpareLines, 4096U}));
  if (capacity > 16384) throw UnsupportedError("the variant cpu takes about 16,000 points each way at most");
  Defines defines{{"CAPACITY", to_string(capacity)}};
  if (call.info().f64) {
    defines.push_back({"DOUBLE_LANES", to_string(cpu_vector_bytes(call.info()) / sizeof(double))});
    stages.recurrence = [&call,
                         kernel = call.kernel("cpu", entry("recurrence", whole), defines)](const Task& task) {
      const Tables& tables = task.tables;
      call.launch(kernel, {task.end - task.begin, 1}, out(task.to), in(task.from), in(tables.sines),
                  in(tables.starts), in(tables.steps), in(tables.weights), task.sphere, task.begin,
                  task.end - task.begin);
    };
  }
  stages.legendre = [&call, kernel = call.kernel("cpu", entry("legendre", whole), defines)](
                        const Task& task, const AnyArray& table) {
    launch_legendre(call, kernel, {task.end - task.begin, 1}, task, table);
  };
  const std::size_t lanes = cpu_vector_bytes(call.info()) / size_of(whole.tables.precision);
  stages.fourier = [&call, lanes,
                    kernel = call.kernel("cpu", entry("fourier", whole), defines)](const Task& task) {
    launch_fourier(call, kernel, {batches_in(task, lanes), 1}, task);
  };
}

void add_tiles(Stages& stages, Call& call, const Task& whole) {
  if (call.variant() == "mma" && nvidia_architecture(call.info()) < 80)
    throw UnsupportedError("the variant mma needs NVIDIA's compute capability 8.0");
  const std::size_t bands = call.parameter("BANDS");
  const std::size_t held = std::min(call.parameter("HELD"), std::bit_ceil(ceil_div(whole.sphere.levels, 4)));
  if (held == 0 || held > 16) throw UnsupportedError("HELD must be from 1 to 16");
  call.require_group(32 * bands, 16 * (16 * bands + 8 * held + 9) * size_of(whole.tables.precision));
  const Kernel kernel = call.kernel(
      "tiles", entry("legendre", whole),
      with_register_defines(
          call.info(), {{"HELD", to_string(held)}, {"TENSOR_CORES", call.variant() == "mma" ? "1" : "0"}}));
  call.require_group(kernel, 32 * bands);
  stages.legendre = [&call, kernel, bands, held](const Task& task, const AnyArray& table) {
    const Sphere& sphere = task.sphere;
    const std::size_t rows =
        task.direction == Direction::synthesis ? sphere.northern : sphere.truncation / 2 + 1;
    const std::size_t groups =
        (task.end - task.begin) * ceil_div(rows, 16 * bands) * ceil_div(sphere.levels, 4 * held);
    launch_legendre(call, kernel, {groups * 32 * bands, 32 * bands}, task, table);
  };
}

void add_rings(Stages& stages, Call& call, const Task& whole) {
  const Sphere& sphere = whole.sphere;
  std::size_t batch = call.parameter("BATCH");
  if (!std::has_single_bit(batch) || batch > 32 || call.parameter("POINTS_PER_ITEM") == 0)
    throw UnsupportedError("BATCH must be a power of two up to 32, and POINTS_PER_ITEM at least 1");
  const auto bytes = [&] { return round_up(sphere.nlon * batch, 8) * 2 * size_of(whole.tables.precision); };
  const std::size_t room =
      std::max<std::size_t>(call.info().local_memory_bytes,
                            std::min<std::size_t>(assured_local_bytes(call.info()), 64 * core::kKiB));
  while (batch > 1 && bytes() > room) batch /= 2;
  if (bytes() > room) {
    call.note("a ring does not fit in local memory, so the Fourier stage is that of the variant plain");
    return add_plain_fourier(stages, call, whole);
  }
  const std::size_t items =
      std::min(round_up(ceil_div(sphere.nlon * batch, call.parameter("POINTS_PER_ITEM")), 32),
               std::clamp<std::size_t>(call.info().max_group_size / 32 * 32, 32, 512));
  call.require_group(items);
  const Kernel kernel =
      call.kernel("rings", entry("fourier", whole),
                  with_register_defines(call.info(), {{"BATCH", to_string(batch)},
                                                      {"ITEMS", to_string(items)},
                                                      {"NLON", to_string(sphere.nlon)},
                                                      {"ROUGH", to_string(sphere.rough)},
                                                      {"PASSES", to_string(sphere.passes)},
                                                      {"RADICES", to_string(sphere.radices)}}));
  call.require_group(kernel, items);
  const std::size_t shared_bytes = call.info().capabilities().builds_cuda ? bytes() : 0;
  stages.fourier = [&call, kernel, batch, items, shared_bytes](const Task& task) {
    launch_fourier(call, kernel, {batches_in(task, batch) * items, items, shared_bytes}, task);
  };
}

}  // namespace

Stages device_stages(Call& call, const Task& whole) {
  require_short_loops(call, std::size_t{whole.sphere.nlat} * 64 + std::size_t{whole.sphere.rough} * 16);
  Stages stages;
  if (call.variant() == "plain") {
    add_plain_legendre(stages, call, whole);
    add_plain_fourier(stages, call, whole);
  } else if (call.variant() == "cpu") {
    add_cpu_stages(stages, call, whole);
  } else {
    add_tiles(stages, call, whole);
    add_rings(stages, call, whole);
  }
  add_tabulation(stages, call);
  return stages;
}

}  // namespace polykern::workloads::sht
