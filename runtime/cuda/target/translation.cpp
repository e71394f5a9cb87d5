#include "runtime/cuda/target/translation.hpp"

#include <fmt/core.h>

#include "runtime/core/compiler_options.hpp"
#include "runtime/core/embedded.hpp"
#include "runtime/core/text.hpp"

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
std::string entry_point(const translate::Kernel& kernel) {
  using source::ParameterKind;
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
      argument = fmt::format("{}{{{}}}", parameter.type, parameter.name);
    } else if (parameter.format != 0) {
      argument = fmt::format("{:#x}", parameter.format);
    }
    parameters += declaration + ", ";
    arguments += ", " + argument;
  }
  const auto& size = kernel.required_group;
  return fmt::format("{}extern \"C\" __global__ void {}{}({}cl::Item item_cl0) {{{} {}(item_cl0{}); }}\n",
                     kernel.line_directive,
                     size ? fmt::format("__launch_bounds__({}) ", (*size)[0] * (*size)[1] * (*size)[2]) : "",
                     translate::entry_symbol(kernel.name), parameters,
                     size ? group_size_assumptions(*size) : "", kernel.symbol, arguments);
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

const translate::Target& translation_target() {
  static const auto& cuda = *new translate::Target{.name = "CUDA",
                                                   .header = std::string(target_files().front().text),
                                                   .macros = {{"__POLYKERN_CUDA__", "1"},
                                                              {"FP_FAST_FMA", "1"},
                                                              {"FP_FAST_FMAF", "1"},
                                                              {"FP_FAST_FMA_HALF", "1"}},
                                                   .constant_bytes = kConstantBankBytes,
                                                   .is_cuda = true};
  return cuda;
}

TranslatedSource translated(const core::BuildRequest& request) {
  translate::Translation translation = translate::translate(request, translation_target());
  TranslatedSource source{
      std::move(translation.text), nvrtc_options(translation.options, request.options.cuda_options),
      std::move(translation.kernels), translation.global_variable_bytes, std::move(translation.warnings)};
  source.text += "namespace program {\n";
  for (const translate::Kernel& kernel : source.kernels) {
    if (kernel.refusal.empty()) source.text += entry_point(kernel);
  }
  source.text += "}\n";
  return source;
}

std::optional<source::Defines> translation_macros(const BuildOptions& options) {
  if (options.language != Language::opencl) return std::nullopt;
  return translate::macros_for(options, translation_target());
}

std::string translation_digest() {
  return core::digest(translate::prelude_digest().append(target_files().front().text));
}

}  // namespace polykern::cuda
