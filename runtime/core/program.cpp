#include "runtime/core/program.hpp"

#include <algorithm>
#include <polykern/error.hpp>

#include "runtime/core/clock.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/text.hpp"

namespace polykern {
namespace core {
namespace {

std::string cache_key(DeviceState& device, const BuildRequest& request) {
  const BuildOptions& options = request.options;
  return digest(
      joined({std::string(version()), device.driver().compiler_identity(), define_lines(request),
              request.text, options.opencl_options, options.cuda_options, joined(options.instantiations),
              fmt::format("{} {} {}", static_cast<int>(options.language), request.exact_arithmetic,
                          request.architecture_specific)},
             std::string_view("\0", 1)));
}

std::unique_ptr<Module> load_cached(DeviceState& device, const BuildRequest& request,
                                    const std::string& key) {
  const ProgramCache& cache = device.context().cache;
  const std::optional<ProgramCache::Entry> entry = cache.find(key);
  if (!entry) return nullptr;
  try {
    return device.driver().load(request, entry->binary);
  } catch (const Error& error) {
    log(LogLevel::info, "the driver refused a cached program: {}", error.what());
    cache.evict(key);
    return nullptr;
  }
}

std::unique_ptr<Module> build_module(DeviceState& device, const BuildRequest& request) {
  const std::string key = cache_key(device, request);
  const double start = now();
  std::unique_ptr<Module> module = load_cached(device, request, key);
  const bool compiled = module == nullptr;
  if (compiled) {
    log(LogLevel::info, "compiling {} for {}", request.name, device.label());
    module = device.driver().compile(request);
    if (const ProgramCache& cache = device.context().cache; !cache.folder().empty()) {
      const ProgramCache::Entry entry{key, fmt::format("{} for {}", request.name, device.info().name),
                                      module->binary()};
      if (!entry.binary.empty()) cache.store(entry);
    }
  } else {
    log(LogLevel::debug, "found {} for {} in the cache", request.name, device.label());
  }
  device.count([&](Activity& activity) {
    activity.compilations += compiled ? 1 : 0;
    activity.build_seconds += now() - start;
  });
  device.context().trace.add(device.info().id, Trace::Track::build,
                             (compiled ? "compile " : "load ") + request.name, start);
  return module;
}

}  // namespace

std::string define_lines(const BuildRequest& request) {
  std::string lines;
  for (const auto& [name, value] : request.options.defines)
    lines += fmt::format("#define {} {}\n", name, value);
  return lines;
}

BuiltProgram::BuiltProgram(DeviceState& device, BuildRequest request,
                           std::vector<source::KernelSignature> signatures)
    : request_(std::move(request)),
      signatures_(std::move(signatures)),
      module_(build_module(device, request_)) {}

std::vector<std::string> BuiltProgram::kernel_names() const { return module_->kernel_names(); }

Entry& BuiltProgram::entry(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Entry>& entry = entries_[name];
  if (!entry) entry = module_->entry(name);
  if (!entry) {
    const std::vector<std::string> names = kernel_names();
    throw InputError(fmt::format("{} has no kernel named \"{}\"; it has {}", request_.name, name,
                                 names.empty() ? "none" : joined(names)));
  }
  return *entry;
}

const source::KernelSignature* BuiltProgram::signature(std::string_view name) const {
  const auto found = std::ranges::find(signatures_, name, &source::KernelSignature::name);
  return found == signatures_.end() ? nullptr : &*found;
}

BuiltProgram& BuiltProgram::rebuilt_with(DeviceState& device, const std::string& cuda_options) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<BuiltProgram>& rebuilt = rebuilds_[cuda_options];
  if (!rebuilt) {
    BuildRequest request = request_;
    request.options.cuda_options += ' ' + cuda_options;
    rebuilt = std::make_unique<BuiltProgram>(device, std::move(request));
  }
  return *rebuilt;
}

}  // namespace core

Kernel Program::kernel(std::string_view name) const {
  core::BuiltProgram& program = *state_->program;
  return core::Internals::kernel(std::make_shared<core::KernelState>(core::KernelState{
      state_->device, state_->program, &program.entry(std::string(name)), program.signature(name)}));
}

std::vector<std::string> Program::kernel_names() const { return state_->program->kernel_names(); }

}  // namespace polykern
