#include "tests/kernels/dry_device.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <polykern/algorithms.hpp>
#include <polykern/error.hpp>
#include <polykern/fractal.hpp>
#include <polykern/sort.hpp>
#include <polykern/workload.hpp>

#include "host/workloads/builtin.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/pages.hpp"
#include "runtime/os/process.hpp"

namespace polykern::test {
namespace {

struct Bytes final : core::Memory, core::PinnedMemory {
  explicit Bytes(std::size_t size) : pages(size) {}
  void* native() const override { return pages.data(); }
  std::byte* data() const override { return pages.data(); }
  os::Pages pages;
};

struct Instant final : core::Signal {
  void wait() override {}
  bool done() override { return true; }
  std::optional<double> seconds_until(const Signal&) const override { return 1e-6; }
};

struct AnyKernel final : core::Module {
  std::vector<std::string> kernel_names() const override { return {}; }
  std::string binary() const override { return {}; }
  std::unique_ptr<core::Entry> entry(const std::string& name) const override {
    auto entry = std::make_unique<core::Entry>();
    entry->info = {.name = name, .max_group_size = 1024};
    return entry;
  }
};

class DryDriver final : public core::Driver {
 public:
  explicit DryDriver(Compile compile) : compile_(std::move(compile)) {}

  std::unique_ptr<core::Module> compile(const core::BuildRequest& request) override {
    compile_(request);
    return std::make_unique<AnyKernel>();
  }
  std::unique_ptr<core::Memory> allocate(std::size_t bytes) override {
    return std::make_unique<Bytes>(bytes);
  }
  std::unique_ptr<core::PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<Bytes>(bytes);
  }
  std::unique_ptr<core::Memory> adopt(std::byte*, std::size_t, bool) override { return nullptr; }
  std::unique_ptr<core::Memory> slice(core::Memory&, std::size_t, std::size_t) override { return nullptr; }
  std::unique_ptr<core::Module> load(const core::BuildRequest&, std::string_view) override { return nullptr; }
  std::string compiler_identity() override { return {}; }
  std::shared_ptr<core::Signal> upload(core::Memory&, std::size_t, const std::byte*, std::size_t) override {
    return mark();
  }
  std::shared_ptr<core::Signal> download(std::byte* to, core::Memory&, std::size_t,
                                         std::size_t bytes) override {
    std::memset(to, 0, bytes);
    return mark();
  }
  void fill(core::Memory&, std::size_t, std::size_t, std::byte) override {}
  void copy(core::Memory&, std::size_t, core::Memory&, std::size_t, std::size_t) override {}
  std::shared_ptr<core::Signal> launch(core::Entry&, const Range&, std::span<const core::BoundArgument>,
                                       core::Timing) override {
    return mark();
  }
  std::shared_ptr<core::Signal> mark() override { return std::make_shared<Instant>(); }
  void launch_bare(core::Entry&, core::Memory&, std::size_t) override {}
  void finish() override {}
  void with_native_queue(const std::function<void(void*)>&) override {}

 private:
  Compile compile_;
};

// Each workload's usual size, and the settings that reach its other kernels and tuned values, in f32 and f64.
std::vector<Settings> settings_for(const Workload& workload, bool has_f64) {
  static const std::map<std::string, std::vector<Settings>> others{
      {"arrays",
       {{{"size", "64"}, {"work", "fused"}},
        {{"size", "64"}, {"work", "transposed"}},
        {{"size", "64"}, {"work", "argmin"}},
        {{"size", "64"}, {"work", "column-sums"}},
        {{"size", "64"}, {"work", "scan"}},
        {{"size", "64"}, {"work", "select"}},
        {{"size", "64"}, {"work", "bincount"}}}},
      {"flame", {{{"size", "64"}, {"system", "lorenz"}}, {{"size", "64"}, {"system", "buddhabrot"}}}},
      {"solid", {{{"size", "64"}, {"shape", "mandelbulb"}}}},
      {"fractal",
       {{{"size", "64"}, {"samples", "1"}},
        {{"size", "64"}, {"name", "julia-sine"}},
        {{"size", "64"}, {"name", "julia-rational"}},
        {{"size", "64"}, {"name", "julia-reciprocal"}}}},
      {"knn",
       {{{"size", "4096"}, {"dimensions", "128"}, {"k", "100"}},
        {{"size", "4096"}, {"queries", "1"}, {"metric", "cosine"}},
        {{"size", "4096"}, {"metric", "dot"}}}},
      {"life", {{{"size", "1000"}, {"generations", "1"}, {"edges", "dead"}}}},
      {"matmul",
       {{{"size", "2048x2048x64"}},
        {{"size", "2049x2049x65"}, {"transpose", "a"}},
        {{"size", "512x1x512"}},
        {{"size", "65x67x4099"}, {"transpose", "both"}}}},
      {"sht", {{{"size", "42"}, {"levels", "1"}}, {{"size", "511"}, {"levels", "2"}}}},
      {"sort", {{{"size", "100000"}, {"indices", "yes"}}, {{"size", "1000"}, {"indices", "yes"}}}}};
  std::vector<Settings> all{{{"size", workload.routine.name() == "vector" ? "100" : workload.cpu_size}}};
  if (others.contains(workload.name)) std::ranges::copy(others.at(workload.name), std::back_inserter(all));
  if (workload.name == "sht" && !has_f64) {
    for (Settings& settings : all) settings.set("precision", {"f32"});
  }
  for (Settings settings : has_f64 ? all : std::vector<Settings>()) {
    settings.set("precision", {"f64"});
    all.push_back(settings);
  }
  if (workload.name != "matmul") return all;
  all.insert(all.end(), {{{"size", "129"}, {"precision", "f16"}},
                         {{"size", "128"}, {"math", "tf32"}},
                         {{"size", "128"}, {"math", "tf32x3"}}});
  return all;
}

std::vector<Settings> rarer_settings_for(const Workload& workload, bool has_f64) {
  static const std::map<std::string, std::vector<Settings>> rarer{
      {"knn",
       {{{"size", "100000"}, {"queries", "64"}, {"k", "1000"}, {"metric", "cosine"}},
        {{"size", "100000"}, {"queries", "64"}, {"metric", "dot"}}}},
      {"life", {{{"size", "8192"}, {"generations", "1"}}}},
      {"matmul",
       {{{"size", "1024x1024x64"}},
        {{"size", "64x4096x64"}},
        {{"size", "64x64x65536"}},
        {{"size", "2048x2048x64"}, {"transpose", "b"}},
        {{"size", "2048x2048x64"}, {"precision", "f16"}},
        {{"size", "512x1x512"}, {"precision", "f16"}},
        {{"size", "129"}, {"math", "tf32"}, {"transpose", "a"}},
        {{"size", "129"}, {"math", "tf32x3"}, {"transpose", "b"}}}},
      {"sht", {{{"size", "255"}, {"levels", "32"}, {"precision", "f32"}}}},
      {"sort",
       {{{"size", "100000"}, {"precision", "u16"}},
        {{"size", "100000"}, {"precision", "i64"}, {"indices", "yes"}}}}};
  std::vector<Settings> all =
      rarer.contains(workload.name) ? rarer.at(workload.name) : std::vector<Settings>();
  if (workload.name == "knn" && has_f64)
    all.push_back({{"size", "100000"}, {"queries", "64"}, {"metric", "cosine"}, {"precision", "f64"}});
  // A ring of 4096 complex f64 is 64 KiB.
  if (workload.name == "sht" && has_f64) all.push_back({{"size", "1365"}, {"levels", "1"}});
  return all;
}

void run_workload(const Device& device, const Workload& workload, Coverage coverage) {
  if (workload.name == "zoom" && !device.info().f64) return;
  std::vector<Settings> all = settings_for(workload, device.info().f64);
  if (coverage == Coverage::every_shape)
    std::ranges::copy(rarer_settings_for(workload, device.info().f64), std::back_inserter(all));
  for (const Settings& settings : all) {
    INFO(workload.name, " ", settings.text("size"));
    const Case one = workload.make(settings);
    Report report;
    one.run(device, {.report = &report});
    const std::string notes = core::joined(report.notes);
    CHECK_MESSAGE(!core::contains(notes, "fell back"), notes);
    if (coverage == Coverage::defaults) continue;
    for (const Variant& variant : workload.routine.variants(device.info(), one.traits)) {
      // NVIDIA's own are tuned only for the cards that choose them.
      const bool is_portable = variant.name != "cpu" && variant.needs == DeviceMatch();
      if (coverage == Coverage::every_shape && !is_portable) continue;
      try {
        one.run(device, {.variant = variant.name});
      } catch (const UnsupportedError&) {
        // A variant may refuse a device or a shape.
      }
    }
  }
}

}  // namespace

Device dry_device(DeviceInfo info, Compile compile) {
  info.compute_units = 100;
  info.memory_bytes = info.max_allocation_bytes = 16 * core::kGiB;
  info.max_group_extents = {info.max_group_size, info.max_group_size, 64};
  info.f32_denormals = info.f32_exact_division = info.f32_fused_multiply_add = true;
  const auto open = [compile = std::move(compile)] { return std::make_unique<DryDriver>(compile); };
  return core::Internals::device(std::make_shared<core::DeviceState>(
      core::Discovery::Found{info, open},
      std::make_shared<core::Context>(RuntimeOptions{.cache_folder = "", .tuning_file = ""})));
}

std::set<std::string> build_every_kernel(const DeviceInfo& info, Coverage coverage, const Compile& compile) {
  const os::ScopedVariables nothing_to_verify(os::Variables{{"POLYKERN_TRIAL_SECONDS", "0"}});
  std::set<std::string> built;
  const Device device = dry_device(info, [&](const core::BuildRequest& request) {
    INFO(request.name, " for ", info.architecture);
    CHECK_NOTHROW(compile(request));
    built.insert(request.name);
  });
  for (const Workload& workload : builtin_workloads()) run_workload(device, workload, coverage);
  fractal_picture(device, {{"size", "64"}});
  Array<std::uint8_t> keys({100000});
  sort_into(device, keys, keys);  // one pass in place, which copies the keys first
  evaluate(device, argsort(AnyArray(DType::f32, {2, 100})));
  return built;
}

std::set<std::string> build_without_spills(
    const DeviceInfo& gpu, Coverage coverage,
    const std::function<std::string(const core::BuildRequest&)>& spills_of) {
  const auto compile = [&](const core::BuildRequest& request) {
    const std::string spills = spills_of(request);
    if (request.name.ends_with("/cpu.cl")) return;
    CHECK_MESSAGE(spills.empty(), spills,
                  core::joined(core::split(source::define_lines(request.options.defines), '\n')));
  };
  std::set<std::string> built = build_every_kernel(gpu, coverage, compile);
  const std::string peak = "kernels_cl/peak/peak.cl";  // which is no workload
  const char* const real = gpu.f64 ? "double" : "float";
  for (const source::Defines& defines :
       {source::Defines{{"V", "uint4"}, {"RUN", "2"}},
        {{"T", real}, {"V", real}, {"CHAINS", "8"}, {"UNROLL", "32"}, {"IS_FLOAT", "1"}}})
    compile({peak, std::string(embedded_text(peak)), {.defines = defines}});
  built.insert(peak);
  return built;
}

void check_has_every_portable_kernel(const std::set<std::string>& built,
                                     const std::set<std::string>& excused) {
  for (const core::EmbeddedFile& file : workload_files()) {
    const std::string path(file.path);
    const auto has = [&](std::string_view part) { return core::contains(path, part); };
    const bool for_other_hardware =
        has("/cpu.") || has("/cached.") || has("/warp.") || has("/chained.") || has("mma") || has("/repack.");
    if (path.ends_with(".cl") && !for_other_hardware && !excused.contains(path))
      CHECK_MESSAGE(built.contains(path), path, " was never built");
  }
}

}  // namespace polykern::test
