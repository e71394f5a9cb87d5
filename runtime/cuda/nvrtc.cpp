#include "runtime/cuda/nvrtc.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "runtime/core/embedded.hpp"
#include "runtime/core/idle_launch.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cuda/target/shared_arrays.hpp"
#include "runtime/cuda/target/translation.hpp"

namespace polykern::cuda {

/// kernels_cuda/system.
std::span<const core::EmbeddedFile> nvrtc_headers();

namespace {

class Compilation {
 public:
  Compilation(const Nvrtc& nvrtc, const std::string& name, const std::string& text) : nvrtc_(nvrtc) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const core::EmbeddedFile& header : nvrtc_headers()) {
      constexpr std::string_view kSystem = "kernels_cuda/system/";
      names.push_back(header.path.substr(kSystem.size()).data());
      texts.push_back(header.text.data());
    }
    check(nvrtc_.nvrtcCreateProgram(&program_, text.c_str(), name.c_str(), static_cast<int>(names.size()),
                                    texts.data(), names.data()),
          "nvrtcCreateProgram");
  }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation() { nvrtc_.nvrtcDestroyProgram(&program_); }

  void instantiate(const std::string& expression) {
    check(nvrtc_.nvrtcAddNameExpression(program_, expression.c_str()), "nvrtcAddNameExpression");
  }

  nvrtcResult compile(const std::vector<std::string>& options) {
    std::vector<const char*> arguments;
    for (const std::string& option : options) arguments.push_back(option.c_str());
    return nvrtc_.nvrtcCompileProgram(program_, static_cast<int>(arguments.size()), arguments.data());
  }

  std::string log() const {
    return core::driver_text(output(nvrtc_.nvrtcGetProgramLogSize, nvrtc_.nvrtcGetProgramLog));
  }
  std::string ptx() const {
    return core::driver_text(output(nvrtc_.nvrtcGetPTXSize, nvrtc_.nvrtcGetPTX)) + '\n';
  }
  std::string machine_code() const { return output(nvrtc_.nvrtcGetCUBINSize, nvrtc_.nvrtcGetCUBIN); }

  std::string symbol_of(const std::string& expression) const {
    const char* symbol = nullptr;
    check(nvrtc_.nvrtcGetLoweredName(program_, expression.c_str(), &symbol), "nvrtcGetLoweredName");
    return symbol;
  }

 private:
  void check(nvrtcResult code, std::string_view call) const {
    if (code != NVRTC_SUCCESS)
      throw BuildError(fmt::format("{} failed with {}", call, nvrtc_.nvrtcGetErrorString(code)));
  }

  template <class Size, class Read>
  std::string output(Size size_of_output, Read read_output) const {
    std::size_t size = 0;
    check(size_of_output(program_, &size), "reading NVRTC's output");
    std::string bytes(size, '\0');
    check(read_output(program_, bytes.data()), "reading NVRTC's output");
    return bytes;
  }

  const Nvrtc& nvrtc_;
  nvrtcProgram program_ = nullptr;
};

/// What NVRTC is given, and what is known of the result beforehand.
struct Input {
  std::string text;
  std::vector<std::string> options;
  Image image{};
};

Input cuda_input(const core::BuildRequest& request, int version) {
  Input input{source::define_lines(request.options.defines) + request.text,
              core::words(request.options.cuda_options)};
  if (!core::contains(request.options.cuda_options, "-std"))
    input.options.emplace_back(version < 12000 ? "-std=c++17" : "-std=c++20");
  if (request.exact_arithmetic) input.options.emplace_back("--fmad=false");
  return input;
}

Input opencl_input(const core::BuildRequest& request, int version) {
  TranslatedSource source;
  try {
    source = translated(request);
  } catch (const BuildError& error) {
    throw BuildError(fmt::format("{} did not build for CUDA:\n{}", request.name, error.what()));
  }
  Input input{std::move(source.text),
              std::move(source.options),
              {.translated = true, .global_variable_bytes = source.global_variable_bytes}};
  input.image.warnings = std::move(source.warnings);
  for (translate::Kernel& kernel : source.kernels) {
    input.image.functions[kernel.name] = {
        .symbol = translate::entry_symbol(kernel.name),
        .required_group = kernel.required_group.value_or(std::array<std::size_t, 3>{}),
        .refusal = std::move(kernel.refusal)};
  }
  // Declaring the texture functions and the device runtime takes longer than compiling most kernels.
  if (version >= 12040) input.options.emplace_back("-minimal");
  return input;
}

// Nothing if translated code exceeds the static shared memory limit of a cubin.
std::optional<Image> compile_with(const core::BuildRequest& request, const Input& input,
                                  const Toolchain& toolchain) {
  const std::string target =
      fmt::format("{}_{}{}", toolchain.makes_ptx ? "compute" : "sm", toolchain.architecture,
                  request.architecture_specific && !toolchain.makes_ptx ? "a" : "");
  std::vector<std::string> options = input.options;
  options.push_back("--gpu-architecture=" + target);
  if (!toolchain.makes_ptx) options.emplace_back("-Xptxas=-v");
  // A result from NVRTC's own cache skips ptxas and its report, and opening that cache starts the driver.
  if (toolchain.nvrtc->version >= 12090 && !core::contains(request.options.cuda_options, "-no-cache"))
    options.emplace_back("--no-cache");
  // Lambdas, and headers that the host compiler reads too, do not mark their functions __device__.
  options.emplace_back("-default-device");

  Image image = input.image;
  Compilation compilation(*toolchain.nvrtc, request.name, input.text);
  for (const std::string& expression : request.options.instantiations) compilation.instantiate(expression);
  nvrtcResult code = compilation.compile(options);
  // When ptxas fails, its report takes the place of its errors in the log.
  if (code != NVRTC_SUCCESS && core::contains(compilation.log(), "ptxas info")) {
    std::erase(options, "-Xptxas=-v");
    code = compilation.compile(options);
  }
  core::PtxasReport report = core::read_ptxas_report(compilation.log());
  const std::string& log = report.messages;
  if (code == NVRTC_ERROR_OUT_OF_MEMORY)
    throw OutOfMemoryError(fmt::format("NVRTC ran out of memory building {}", request.name));
  if (code != NVRTC_SUCCESS) {
    if (image.translated && !toolchain.makes_ptx && core::contains(log, "uses too much shared data"))
      return std::nullopt;
    throw BuildError(fmt::format("{} did not build for CUDA ({}): {}\n{}", request.name, target,
                                 toolchain.nvrtc->nvrtcGetErrorString(code), log));
  }
  if (!log.empty()) core::log(LogLevel::info, "building {} for CUDA:\n{}", request.name, log);

  for (const std::string& expression : request.options.instantiations)
    image.functions[expression].symbol = compilation.symbol_of(expression);
  for (auto& [name, function] : image.functions) function.resources = report.kernels[function.symbol];
  image.warnings += log;
  image.code = toolchain.makes_ptx ? compilation.ptx() : compilation.machine_code();
  if (image.translated && toolchain.makes_ptx) {
    std::map<std::string, std::size_t> moved = move_shared_arrays(image.code);
    for (auto& [name, function] : image.functions) function.moved_shared_bytes = moved[function.symbol];
  }
  return image;
}

}  // namespace

std::string headers_digest() {
  std::string all = translation_digest();
  for (const core::EmbeddedFile& header : nvrtc_headers()) all.append(header.path).append(header.text);
  return core::digest(all);
}

Image compile_image(const core::BuildRequest& request, const Card& card) {
  Toolchain toolchain = toolchain_for(card);
  const int version = toolchain.nvrtc->version;
  Input input = request.options.language == Language::opencl ? opencl_input(request, version)
                                                             : cuda_input(request, version);
  if (core::gets_idle_kernel(request))
    input.text += fmt::format("\nextern \"C\" __global__ void {}() {{}}\n", core::kIdleKernel);
  for (;; toolchain.makes_ptx = true) {
    if (std::optional<Image> image = compile_with(request, input, toolchain)) return std::move(*image);
  }
}

}  // namespace polykern::cuda
