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

#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/os/pages.hpp"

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
  explicit DryDriver(std::function<void(const core::BuildRequest&)> compile) : compile_(std::move(compile)) {}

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
  std::function<void(const core::BuildRequest&)> compile_;
};

// Each workload's usual size, and the settings that reach its other kernels and tuned values, in f32 and f64.
std::vector<Settings> settings_for(const Workload& workload) {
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
  for (Settings settings : std::vector(all)) {
    settings.set("precision", {"f64"});
    all.push_back(settings);
  }
  if (workload.name != "matmul") return all;
  all.insert(all.end(), {{{"size", "129"}, {"precision", "f16"}},
                         {{"size", "128"}, {"math", "tf32"}},
                         {{"size", "128"}, {"math", "tf32x3"}}});
  return all;
}

}  // namespace

std::set<std::string> build_every_kernel(DeviceInfo info, bool every_variant,
                                         const std::function<void(const core::BuildRequest&)>& compile) {
  info.compute_units = 100;
  info.memory_bytes = info.max_allocation_bytes = 16 * core::kGiB;
  info.max_group_extents = {info.max_group_size, info.max_group_size, 64};
  info.f64 = info.f32_denormals = info.f32_exact_division = info.f32_fused_multiply_add = true;
  std::set<std::string> built;
  const auto compile_and_record = [&](const core::BuildRequest& request) {
    INFO(request.name, " for ", info.architecture);
    CHECK_NOTHROW(compile(request));
    built.insert(request.name);
  };
  const auto context = std::make_shared<core::Context>(RuntimeOptions{.cache_folder = "", .tuning_file = ""});
  const Device device = core::Internals::device(std::make_shared<core::DeviceState>(
      core::Discovery::Found{info, [&] { return std::make_unique<DryDriver>(compile_and_record); }},
      context));

  for (const Workload& workload : builtin_workloads()) {
    for (const Settings& settings : settings_for(workload)) {
      const Case one = workload.make(settings);
      one.run(device, {});
      for (const Variant& variant : workload.routine.variants(info, one.traits)) {
        try {
          if (every_variant) one.run(device, {.variant = variant.name});
        } catch (const UnsupportedError&) {
          // A variant that is tried out first gets no right answer here, but it has been built by then.
        }
      }
    }
  }
  fractal_picture(device, {{"size", "64"}});
  Array<std::uint8_t> keys({100000});
  sort_into(device, keys, keys);  // one pass in place, which copies the keys first
  evaluate(device, argsort(AnyArray(DType::f32, {2, 100})));
  return built;
}

}  // namespace polykern::test
