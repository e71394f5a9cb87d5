#include "tools/kernel/kernel_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "runtime/core/device_state.hpp"
#include "runtime/core/text.hpp"
#include "tools/kernel/arguments.hpp"

namespace polykern::cli::kernel {
namespace {

BuildOptions build_options(const io::Settings& flags, bool twin, const std::string& kernel) {
  BuildOptions options{.opencl_options = flags.text("--cl-options"),
                       .cuda_options = flags.text("--cuda-options"),
                       .language = twin ? Language::cuda : Language::opencl};
  for (const std::string& definition : flags.texts("-D")) {
    const std::size_t equals = definition.find('=');
    options.defines.emplace_back(definition.substr(0, equals),
                                 equals == std::string::npos ? "1" : definition.substr(equals + 1));
  }
  for (const std::string& folder : flags.texts("-I")) options.include_folders.emplace_back(folder);
  if (core::contains(kernel, "<")) options.instantiations = {kernel};
  return options;
}

}  // namespace

KernelFile::KernelFile(const Device& reader, const io::Settings& flags, bool twin)
    : device(reader),
      path(flags.text(twin ? "--cuda" : "file")),
      kernel(flags.text(twin ? "--cuda-kernel" : "--kernel")),
      options(build_options(flags, twin, kernel)),
      text(core::UserSource::read(core::state_of(device), path, options)) {}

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

// By the image function that is called on it; if it is only passed on, by those that the file calls at all.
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

std::string usage_if_needed(const Device& device, const io::Settings& flags) {
  if (flags.has("--arg")) return {};
  const KernelFile file(device, flags, false);
  file.build();
  std::vector<source::KernelSignature> kernels = file.text.signatures();
  if (kernels.size() < 2 || !file.kernel.empty()) kernels = {file.signature()};
  if (kernels.size() == 1 && kernels[0].parameters.empty() && flags.has("--global")) return {};
  std::string start = "polykern run " + core::shell_word(file.path);
  for (const char* flag : {"-D", "-I"}) {
    for (const std::string& value : flags.texts(flag))
      start += fmt::format(" {} {}", flag, core::shell_word(value));
  }
  for (const char* flag : {"--cl-options", "--cuda-options"}) {
    if (flags.has(flag)) start += fmt::format(" {}={}", flag, core::shell_word(flags.text(flag)));
  }
  std::string usage;
  for (const source::KernelSignature& kernel : kernels)
    usage += fmt::format("{}\n  {} --kernel {} {}\n", describe(kernel), start, core::shell_word(kernel.name),
                         blank_arguments(kernel));
  return usage;
}

}  // namespace polykern::cli::kernel
