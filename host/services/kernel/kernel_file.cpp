#include "host/services/kernel/kernel_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/services/kernel/arguments.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

BuildOptions build_options(BuildOptions options, bool twin, const std::string& kernel) {
  if (twin) options.language = Language::cuda;
  if (core::contains(kernel, "<")) options.instantiations = {kernel};
  return options;
}

}  // namespace

KernelFile::KernelFile(const Device& reader, const KernelJob& job, bool twin)
    : device(reader),
      path(twin ? job.cuda : job.file),
      kernel(twin ? job.cuda_kernel : job.kernel),
      options(build_options(job.build, twin, kernel)),
      text(core::UserSource::read(core::state_of(device), {path}, options)) {}

Program KernelFile::build() const {
  try {
    return device.build_file(path, options);
  } catch (const BuildError& error) {
    const std::string log = error.what();
    const bool lacks_f64 =
        !device.info().f64 && (core::contains(log, "fp64") || core::contains(log, "double"));
    if (!lacks_f64 && (device.info().images || !core::contains(log, "image"))) throw;
    throw UnsupportedError(
        fmt::format("{} has no {}: {}", device.info().id, lacks_f64 ? "f64" : "images", log));
  }
}

source::KernelSignature KernelFile::signature() const {
  std::vector<std::string> names;
  const std::vector<source::KernelSignature> all = text.signatures();
  for (const source::KernelSignature& candidate : all) {
    if (candidate.name == kernel || (kernel.empty() && all.size() == 1)) return candidate;
    names.push_back(candidate.name);
  }
  const bool is_cuda = text.request().options.language == Language::cuda;
  if (names.empty())
    throw InputError(
        fmt::format("{} has no kernel{}", path,
                    is_cuda ? ", or only templates: name one with its arguments, as in 'blur<float>'" : ""));
  throw InputError(fmt::format("{} has {}; choose one of {}", path,
                               kernel.empty() ? "several kernels" : "no kernel named \"" + kernel + '"',
                               core::joined(names)));
}

// Decided by the read_image or write_image call on it, or if it is only passed on, by any in the file.
bool KernelFile::reads_as_floats(const std::string& function, const std::string& image) const {
  std::string code = text.request().text;
  std::erase_if(
      code, [](char letter) { return letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r'; });
  std::string_view body =
      std::string_view(code).substr(std::min(code.find("void" + function + '('), code.size()));
  body = body.substr(0, body.find("kernelvoid"));
  const auto first_call = [&](std::string_view suffix) {
    return body.find(fmt::format("_image{}({},", suffix, image));
  };
  const std::size_t as_integers = std::min(first_call("i"), first_call("ui"));
  if (first_call("f") != as_integers) return first_call("f") < as_integers;
  return !core::contains(code, "_imagei(") && !core::contains(code, "_imageui(");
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
