#include "runtime/cuda/target/translation.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "runtime/core/compiler_options.hpp"
#include "runtime/core/embedded.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cuda/target/formats.hpp"

namespace polykern::cuda {

/// target.cuh.
std::span<const core::EmbeddedFile> target_files();

namespace {

constexpr std::size_t kConstantBankBytes = 64 << 10;

/// OpenCL compilers know a required work-group size and the range of the ids in it; so should NVRTC.
std::string group_size_assumptions(const std::array<std::size_t, 3>& size) {
  std::string text;
  for (std::size_t axis = 0; axis < size.size(); ++axis)
    text += fmt::format(" __builtin_assume(::blockDim.{0} == {1}); __builtin_assume(::threadIdx.{0} < {1});",
                        "xyz"[axis], size[axis]);
  return text;
}

// A kernel is a function like any other, so that kernels can call one another. This is what is launched.
std::string entry_point(const translate::Kernel& kernel, std::span<const std::uint32_t> formats,
                        bool takes_any_format) {
  using source::ParameterKind;
  const auto next_format = [&](std::uint32_t usual) {
    if (formats.empty()) return usual;
    return std::exchange(formats, formats.subspan(1)).front();
  };
  std::string parameters;
  std::string arguments;
  for (const translate::Kernel::Parameter& parameter : kernel.parameters) {
    std::string declaration = parameter.declaration;
    std::string argument = parameter.name;
    if (parameter.kind == ParameterKind::local) {
      declaration = "unsigned " + parameter.name;
      argument = fmt::format("({})(cl::target::local_arguments + {})", parameter.type, parameter.name);
    } else if (parameter.kind == ParameterKind::image) {
      declaration = "cl::ImageArgument " + parameter.name;
      argument =
          fmt::format("cl::Image<{:#x}, {}>{{{}}}", takes_any_format ? 0 : next_format(kUsualImageFormat),
                      parameter.is_writable_image, parameter.name);
    } else if (parameter.kind == ParameterKind::sampler && !takes_any_format) {
      argument = fmt::format("{:#x}", next_format(kUsualSampler));
    }
    parameters += declaration + ", ";
    arguments += ", " + argument;
  }
  const auto& size = kernel.required_group;
  return fmt::format("{}extern \"C\" __global__ void {}{}({}cl::Item item_cl0) {{{} {}(item_cl0{}); }}\n",
                     kernel.line_directive,
                     size ? fmt::format("__launch_bounds__({}) ", (*size)[0] * (*size)[1] * (*size)[2]) : "",
                     entry_symbol(kernel.name), parameters, size ? group_size_assumptions(*size) : "",
                     kernel.symbol, arguments);
}

std::vector<std::string> nvrtc_options(const translate::CompilerOptions& wanted, const std::string& given) {
  std::vector<std::string> options = core::other_options(given);  // the macros are applied already
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!core::contains(given, name)) options.push_back(fmt::format("-{}{}", name, value));
  };
  add("-std", "=c++17");
  // The translator fuses what OpenCL C allows. NVRTC would fuse across statements too.
  if (!wanted.contracts_freely) add("-fmad", "=false");
  if (wanted.fast_math) add("-use_fast_math", "");
  if (wanted.flushes_denormals) add("-ftz", "=true");
  if (wanted.most_registers > 0) add("-maxrregcount", fmt::format("={}", wanted.most_registers));
  return options;
}

}  // namespace

TranslatedSource translated(const core::BuildRequest& request) {
  translate::CompilerOptions options = translate::compiler_options(request.options.opencl_options);
  std::string warnings;
  for (const std::string& option : options.ignored) {
    const std::string warning = fmt::format("the OpenCL option {} has no effect on CUDA", option);
    core::log(LogLevel::warning, "{}", warning);
    warnings += fmt::format("warning: {}\n", warning);
  }
  if (request.exact_arithmetic) options.contracts = options.contracts_freely = false;
  const translate::Target target{"CUDA", target_files().front().text, kConstantBankBytes};
  translate::Translation translation =
      translate::translate(source::preprocess(request.text, translation_macros(request.options).value(),
                                              Language::opencl, {}, &warnings),
                           options, target, request.specialization.kernel);
  if (translation.forbids_contraction) options.contracts_freely = false;

  TranslatedSource source{std::move(translation.text), nvrtc_options(options, request.options.cuda_options),
                          std::move(translation.kernels), translation.has_global_variables,
                          std::move(warnings)};
  source.text += "namespace program {\n";
  for (const translate::Kernel& kernel : source.kernels) {
    if (kernel.refusal.empty())
      source.text += entry_point(kernel, request.specialization.formats, source.takes_any_format);
  }
  source.text += "}\n";
  return source;
}

std::optional<source::Defines> translation_macros(const BuildOptions& options) {
  if (options.language != Language::opencl) return std::nullopt;
  source::Defines macros = translate::macros_for(translate::compiler_options(options.opencl_options));
  macros.insert(
      macros.end(),
      {{"__POLYKERN_CUDA__", "1"}, {"FP_FAST_FMA", "1"}, {"FP_FAST_FMAF", "1"}, {"FP_FAST_FMA_HALF", "1"}});
  const source::Defines chosen = core::macros_of(options, /*with_cuda_options=*/true);
  macros.insert(macros.end(), chosen.begin(), chosen.end());
  return macros;
}

std::string translation_digest() {
  return core::digest(translate::prelude_digest().append(target_files().front().text));
}

std::string entry_symbol(std::string_view kernel_name) {
  // PTX takes only ASCII.
  const bool is_ascii =
      std::ranges::all_of(kernel_name, [](char letter) { return static_cast<unsigned char>(letter) < 0x80; });
  return fmt::format("cl_{}_kernel", is_ascii ? std::string(kernel_name) : core::digest(kernel_name));
}

}  // namespace polykern::cuda
