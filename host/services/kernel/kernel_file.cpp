#include "host/services/kernel/kernel_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/services/kernel/arguments.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/user_source.hpp"

namespace polykern::services {
namespace {

BuildOptions build_options(BuildOptions options, bool twin, const std::string& kernel) {
  if (twin) options.language = Language::cuda;
  if (core::contains(kernel, "<")) options.instantiations = {kernel};
  return options;
}

// What a compiler's log complains of, if the device lacks it.
std::string_view lacking_feature(const DeviceInfo& device, const BuildOptions& options,
                                 std::string_view log) {
  // Before OpenCL C 2.0, these two are faults of the program.
  if (core::contains(options.opencl_options, "-cl-std=CL2") ||
      core::contains(options.opencl_options, "-cl-std=CL3")) {
    if (core::contains(log, "must reside in constant address space")) return "program-scope variables";
    if (core::contains(log, "undeclared identifier 'work_group_") ||
        (core::contains(log, "Cannot find symbol") && core::contains(log, "work_group_")))
      return "work-group functions";
  }
  if (!device.f64 && (core::contains(log, "fp64") || core::contains(log, "double"))) return "f64";
  if (!device.f16 &&
      (core::contains(log, "fp16") || core::contains(log, "'half") || core::contains(log, " half'")))
    return "f16";
  if (!device.has_extension("cl_khr_subgroups") && core::contains(log, "sub_group_")) return "sub-groups";
  return !device.images && core::contains(log, "image") ? "images" : "";
}

}  // namespace

KernelFile::KernelFile(const Device& reader, const KernelJob& job, bool twin)
    : device(reader),
      paths(twin ? std::vector{job.cuda} : job.files()),
      kernel(twin ? job.cuda_kernel : job.kernel),
      options(build_options(job.build, twin, kernel)),
      text(core::UserSource::read(core::state_of(device), paths, options)) {}

Program KernelFile::build() const {
  try {
    return device.build_files(paths, options);
  } catch (const BuildError& error) {
    const std::string_view feature = lacking_feature(device.info(), options, error.what());
    if (feature.empty()) throw;
    throw MissingFeature(fmt::format("{} has no {}: {}", device.info().id, feature, error.what()));
  }
}

source::KernelSignature KernelFile::signature() const {
  std::vector<std::string> names;
  const std::vector<source::KernelSignature> all = text.signatures();
  for (const source::KernelSignature& candidate : all) {
    if (candidate.name == kernel || (kernel.empty() && all.size() == 1)) return candidate;
    names.push_back(candidate.name);
  }
  const std::string& name = text.request().name;
  const bool is_cuda = text.request().options.language == Language::cuda;
  if (names.empty())
    throw InputError(
        fmt::format("{} has no kernel{}", name,
                    is_cuda ? ", or only templates: name one with its arguments, as in 'blur<float>'" : ""));
  throw InputError(fmt::format("{} has {}; choose one of {}", name,
                               kernel.empty() ? "several kernels" : "no kernel named \"" + kernel + '"',
                               core::joined(names)));
}

std::string KernelFile::digest() const {
  std::string code;
  for (const std::string& line : core::split(text.request().text, '\n')) {
    if (!line.starts_with("#line ")) code += line + '\n';
  }
  return core::digest(code);
}

std::string program_name(const KernelJob& job) {
  const std::vector<std::filesystem::path> files = job.files();
  return core::joined_paths(files, " + ");
}

std::vector<MissingArguments::Usage> usage_if_needed(const Device& device, const KernelJob& job) {
  if (!job.arguments.empty()) return {};
  const KernelFile file(device, job, false);
  file.build();
  std::vector<source::KernelSignature> kernels = file.text.signatures();
  if (kernels.size() < 2 || !file.kernel.empty()) kernels = {file.signature()};
  if (kernels.size() == 1 && kernels[0].parameters.empty() && !job.global.empty()) return {};
  std::vector<MissingArguments::Usage> usage;
  for (const source::KernelSignature& kernel : kernels)
    usage.push_back({kernel.name, describe(kernel), blank_arguments(kernel)});
  return usage;
}

}  // namespace polykern::services
