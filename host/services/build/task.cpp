// The worker's side: it compiles, and asks the module about each kernel.
#include <fmt/core.h>

#include "host/services/build/json.hpp"
#include "host/services/tasks.hpp"
#include "runtime/core/clock.hpp"
#include "runtime/core/compiler_options.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/user_source.hpp"
#include "runtime/cpu/toolchain.hpp"
#include "runtime/cuda/compile_only.hpp"

namespace polykern::services {
namespace {

constexpr const char* kHost = "host";

struct BuildTarget {
  Device compiler;
  std::string name;
  std::optional<Device> card{};  // which must also load what `compiler` builds
  std::vector<std::string> notes{};
};

BuildTarget build_target(const BuildOrder& order, const RuntimeOptions& options) {
  std::optional<Device> device;
  if (order.is_architecture && core::lower_case(core::trimmed(order.target)) == kHost)
    return {Runtime(options).device("openmp"), kHost};
  if (!order.is_architecture) device = core::Task::device_in(Runtime(options), order.target);
  if (device && !device->info().capabilities().builds_cuda) return {*device, order.target};
  cuda::CompileOnly nvrtc = device ? cuda::compile_only(device->info()) : cuda::compile_only(order.target);
  const auto context = std::make_shared<core::Context>(RuntimeOptions{.cache_folder = "", .tuning_file = ""});
  return {core::Internals::device(std::make_shared<core::DeviceState>(nvrtc.device, context)),
          nvrtc.device.info.id, device, std::move(nvrtc.notes)};
}

std::string compiler_name(const DeviceInfo& info) {
  if (info.capabilities().runs_host_code) return cpu::Toolchain().name();
  return info.capabilities().builds_cuda ? info.name : info.platform + ' ' + info.driver_version;
}

std::string text_for_compiler(core::Driver& driver, const core::BuildRequest& request) {
  try {
    if (std::optional<std::string> translated = driver.translation(request)) return std::move(*translated);
  } catch (const BuildError&) {
    // The translator is then the compiler that fails, and the build reports it.
  }
  return source::define_lines(request.options.defines) + request.text;
}

// Those of the source first, in its order.
std::vector<std::string> names_in_order(const core::Module& module,
                                        const std::vector<source::KernelSignature>& signatures) {
  std::vector<std::string> names = module.kernel_names();
  std::ranges::stable_sort(names, {}, [&](const std::string& name) {
    return std::ranges::find(signatures, name, &source::KernelSignature::name);
  });
  return names;
}

BuiltKernel built_kernel(const core::Entry& entry, const source::KernelSignature* signature) {
  const KernelInfo& info = entry.info;
  BuiltKernel kernel{.name = info.name, .local_memory_bytes = info.local_memory_bytes};
  // Only ptxas counts registers, and then its zeros are counts too.
  if (info.registers != 0) {
    kernel.registers = info.registers;
    kernel.spilled_bytes = info.spilled_bytes;
  }
  if (info.registers != 0 || info.private_memory_bytes != 0)
    kernel.private_memory_bytes = info.private_memory_bytes;
  if (signature == nullptr) return kernel;
  if (!entry.knows_local_bytes) kernel.local_memory_bytes = signature->local_bytes;
  kernel.parameters.emplace();
  for (const source::Parameter& parameter : signature->parameters)
    kernel.parameters->push_back({parameter.name, parameter.type});
  return kernel;
}

void add_kernels(BuildAnswer& answer, const core::Module& module,
                 const std::vector<source::KernelSignature>& signatures, const DeviceInfo& device) {
  for (const std::string& name : names_in_order(module, signatures)) {
    try {
      const std::unique_ptr<core::Entry> entry = module.entry(name);
      if (!entry) continue;
      const auto signature = std::ranges::find(signatures, name, &source::KernelSignature::name);
      answer.report.kernels.push_back(
          built_kernel(*entry, signature == signatures.end() ? nullptr : &*signature));
      if (device.local_memory_bytes != 0 && entry->declared_local_bytes > device.local_memory_bytes) {
        answer.notes.push_back(
            fmt::format("{} cannot be launched: it declares {} of local memory, and {} has {}", name,
                        describe_bytes(entry->declared_local_bytes), device.id,
                        describe_bytes(device.local_memory_bytes)));
      }
    } catch (const UnsupportedError& refusal) {
      answer.report.refused.push_back({name, refusal.what()});
    }
  }
}

}  // namespace

core::Json build_task(const core::Task& task) {
  const auto order = task.input.get<BuildOrder>();
  const BuildTarget target = build_target(order, task.options);
  const DeviceInfo& info = target.compiler.info();
  core::DeviceState& compiler = core::state_of(target.compiler);
  core::Driver& driver = compiler.driver();

  const double start = core::now();
  const core::UserSource text(compiler, order.files, order.options);
  if (order.wants_source)
    task.save_checkpoint(EmittedSource{text_for_compiler(driver, text.request()), text.included_files()});
  auto [request, signatures, why_no_signatures] = text.prepared();
  if (info.has_extension("cl_nv_compiler_options")) request.options.opencl_options += " -cl-nv-verbose";
  const std::unique_ptr<core::Module> module = driver.compile(request);
  const double seconds = core::now() - start;
  if (target.card) core::state_of(*target.card).driver().load(request, module->binary());
  // OpenCL drivers follow -Werror themselves. A translated run does not, since C++ compilers warn of other
  // things.
  if (info.backend != Backend::opencl && !module->warnings().empty() &&
      std::ranges::count(core::other_options(order.options.opencl_options), "-Werror") != 0)
    throw BuildError("-Werror is given, and the compiler warned:\n" + module->warnings());

  BuildAnswer answer{{.target = target.name,
                      .compiler = compiler_name(info),
                      .warnings = module->warnings(),
                      .seconds = seconds},
                     target.notes};
  if (!why_no_signatures.empty())
    answer.notes.push_back("the kernels' declarations could not be read, so the list is not complete: " +
                           why_no_signatures);
  add_kernels(answer, *module, signatures, info);
  return answer;
}

}  // namespace polykern::services
