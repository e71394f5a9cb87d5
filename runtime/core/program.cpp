#include "runtime/core/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "runtime/core/clock.hpp"
#include "runtime/core/context.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/text.hpp"
#include "runtime/source/types.hpp"

namespace polykern {
namespace core {
namespace {

std::string cache_key(DeviceState& device, const BuildRequest& request) {
  const BuildOptions& options = request.options;
  std::string text = request.text;
  for (const ProgramUnit& unit : request.linked_units) text += '\0' + unit.opencl_options + '\0' + unit.text;
  return digest(joined(
      {std::string(version()), device.driver().compiler_identity(), source::define_lines(options.defines),
       text, options.opencl_options, options.cuda_options, joined(options.instantiations),
       fmt::format("{} {} {} {} {} {} {} {}", static_cast<int>(options.language),
                   static_cast<int>(options.instrumentation), request.specialization.is_conservative,
                   request.exact_arithmetic, request.architecture_specific, request.describes_parameters,
                   request.specialization.kernel, fmt::join(request.specialization.formats, ","))},
      std::string_view("\0", 1)));
}

std::unique_ptr<Module> load_cached(DeviceState& device, const BuildRequest& request,
                                    const std::string& key) {
  const ProgramCache& cache = device.context().cache;
  const std::optional<ProgramCache::Entry> entry =
      device.driver().loads_libraries() ? cache.find_private(key) : cache.find(key);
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
  ++device.programs_built;
  device.count([&](Activity& activity) {
    activity.compilations += compiled ? 1 : 0;
    activity.build_seconds += now() - start;
  });
  device.context().trace.add(device.info().id, Trace::Track::build,
                             (compiled ? "compile " : "load ") + request.name, start);
  return module;
}

// Whether the driver's name for a parameter's type, such as "uint4*", contradicts the parsed signature.
bool contradicts(std::string_view name, const source::Parameter& parameter) {
  const bool is_pointer = name.ends_with('*');
  const auto type =
      source::built_in_type(trimmed(name.substr(0, name.size() - (is_pointer ? 1 : 0))), Language::opencl);
  if (!type || parameter.element == DType::opaque) return false;
  return is_pointer == (parameter.kind == source::ParameterKind::value) || type->bytes != parameter.bytes ||
         is_integer(type->element) != is_integer(parameter.element);
}

Access access_through(const source::Parameter& parameter) {
  if (parameter.kind == source::ParameterKind::image) {
    if (parameter.access == source::Access::read_write) return Access::inout;
    return parameter.access == source::Access::write_only ? Access::out : Access::in;
  }
  const bool is_buffer = parameter.kind == source::ParameterKind::global_buffer ||
                         parameter.kind == source::ParameterKind::constant_buffer;
  return is_buffer && parameter.may_write ? Access::inout : Access::in;
}

void check_against_driver(const source::KernelSignature& signature, const Entry& entry) {
  const auto refuse = [&](const std::string& ours, const std::string& theirs) {
    throw UnsupportedError(fmt::format(
        "polykern reads {} as taking {}, but the device's compiler made it take {}: write that parameter "
        "without the compiler's own macros or types",
        signature.name, ours, theirs));
  };
  const std::size_t count = signature.parameters.size();
  if (entry.parameter_count.value_or(count) != count)
    refuse(fmt::format("{} arguments", count), std::to_string(entry.parameter_count.value_or(0)));
  for (std::size_t index = 0; index < entry.parameter_types.size(); ++index) {
    const source::Parameter& parameter = signature.parameters.at(index);
    if (contradicts(entry.parameter_types[index], parameter))
      refuse(parameter.type + ' ' + parameter.name, entry.parameter_types[index]);
  }
}

}  // namespace

std::optional<source::Branches> branches_taken(DeviceState& device, const BuildRequest& request,
                                               const source::BranchProbe& probe) {
  BuildRequest question{
      .name = "the conditions of " + request.name, .text = probe.text, .options = request.options};
  question.options.instantiations.clear();
  const ProgramCache& cache = device.context().cache;
  const std::string key = cache_key(device, question);
  std::string answer = cache.find(key).value_or(ProgramCache::Entry{}).binary;  // a digit for each branch
  if (answer.size() != probe.kernels.size()) {
    const double start = now();
    answer.clear();
    try {
      const std::unique_ptr<Module> module = device.driver().compile(question);
      for (const std::string& kernel : probe.kernels) answer += module->entry(kernel) ? '1' : '0';
    } catch (const BuildError& error) {
      log(LogLevel::debug, "{}", error.what());
      return std::nullopt;
    }
    cache.store({key, fmt::format("{} for {}", question.name, device.info().name), answer});
    device.count([&](Activity& activity) { activity.build_seconds += now() - start; });
  }
  source::Branches branches;
  for (const char digit : answer) branches.push_back(digit == '1');
  return branches;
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
  if (entry) return *entry;
  entry = module_->entry(name);
  if (!entry) {
    const std::vector<std::string> names = kernel_names();
    throw InputError(fmt::format("{} has no kernel named \"{}\"; it has {}", request_.name, name,
                                 names.empty() ? "none" : joined(names)));
  }
  if (const source::KernelSignature* source = signature(name); source != nullptr && !entry->knows_local_bytes)
    entry->info.local_memory_bytes = entry->declared_local_bytes = source->local_bytes;
  return *entry;
}

const source::KernelSignature* BuiltProgram::signature(std::string_view name) const {
  const auto found = std::ranges::find(signatures_, name, &source::KernelSignature::name);
  return found == signatures_.end() ? nullptr : &*found;
}

Entry& BuiltProgram::specialized(DeviceState& device, const Specialization& specialization) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<BuiltProgram>& program = specializations_[specialization];
  if (!program) {
    BuildRequest request = request_;
    request.specialization = specialization;
    program = std::make_unique<BuiltProgram>(device, std::move(request));
  }
  return program->entry(specialization.kernel);
}

}  // namespace core

Kernel Program::kernel(std::string_view name) const {
  core::BuiltProgram& program = *state_->program;
  const core::KernelState kernel{state_->device, state_->program, &program.entry(std::string(name)),
                                 program.signature(name)};
  if (kernel.signature != nullptr) core::check_against_driver(*kernel.signature, *kernel.entry);
  return core::Internals::kernel(std::make_shared<core::KernelState>(kernel));
}

KernelDeclaration Kernel::declaration() const {
  if (state_->signature == nullptr)
    throw UnsupportedError(fmt::format("polykern could not read the parameters of {}", info().name));
  KernelDeclaration declared{.required_group = state_->entry->required_group,
                             .attributes = state_->signature->attributes};
  for (const source::Parameter& parameter : state_->signature->parameters) {
    const bool is_pointer = parameter.kind <= source::ParameterKind::local;
    declared.parameters.push_back({parameter.name, parameter.type, parameter.kind,
                                   core::access_through(parameter), parameter.bytes, parameter.image,
                                   is_pointer && parameter.access == source::Access::read_only,
                                   parameter.element, static_cast<std::size_t>(parameter.lanes)});
  }
  return declared;
}

std::size_t Program::global_variable_bytes() const { return state_->program->global_variable_bytes(); }

std::vector<std::string> Program::kernel_names() const { return state_->program->kernel_names(); }

}  // namespace polykern
