#include "runtime/cuda/nvrtc.hpp"

#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <charconv>
#include <polykern/error.hpp>

#include "runtime/core/embedded.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cuda/mapping/mapping.hpp"
#include "runtime/os/installation.hpp"
#include "runtime/os/library.hpp"
#include "runtime/os/system.hpp"

namespace polykern::cuda {

/// kernels_cuda/opencl_c and kernels_cuda/system.
std::span<const core::EmbeddedFile> nvrtc_headers();

namespace {

// clang-format off
#define POLYKERN_NVRTC_FUNCTIONS(X)                                                                       \
  X(nvrtcAddNameExpression) X(nvrtcCompileProgram) X(nvrtcCreateProgram) X(nvrtcDestroyProgram)           \
  X(nvrtcGetCUBIN) X(nvrtcGetCUBINSize) X(nvrtcGetErrorString) X(nvrtcGetLoweredName)                     \
  X(nvrtcGetNumSupportedArchs) X(nvrtcGetPTX) X(nvrtcGetPTXSize) X(nvrtcGetProgramLog)                    \
  X(nvrtcGetProgramLogSize) X(nvrtcGetSupportedArchs) X(nvrtcVersion)
// clang-format on

struct Nvrtc {
#define POLYKERN_DECLARE(name) decltype(&::name) name = nullptr;
  POLYKERN_NVRTC_FUNCTIONS(POLYKERN_DECLARE)
  std::string error;
};

const Nvrtc& nvrtc() {
  static const Nvrtc* const loaded = [] {
    const std::string chosen = os::environment("POLYKERN_NVRTC_LIBRARY");
    const os::Library library = chosen.empty() ? os::open_nvrtc() : os::Library{chosen};
    auto* functions = new Nvrtc{.error = library.error()};
    const auto find = [&](const char* name, auto& function) {
      if (!library.find(name, function) && functions->error.empty())
        functions->error = fmt::format("{} lacks {}", library.path().string(), name);
    };
#define POLYKERN_FIND(name) find(#name, functions->name);
    POLYKERN_NVRTC_FUNCTIONS(POLYKERN_FIND)
    return functions;
  }();
  return *loaded;
}

void check(nvrtcResult code, std::string_view call) {
  if (code != NVRTC_SUCCESS)
    throw BuildError(fmt::format("{} failed with {}", call, nvrtc().nvrtcGetErrorString(code)));
}

// Machine code for the very card needs nothing of the driver's compiler, which may be older than NVRTC.
std::string target_for(std::string_view architecture, bool specific) {
  const std::string version = nvrtc_version();
  int card = 0;
  std::from_chars(architecture.data() + 3, architecture.data() + architecture.size(), card);
  int count = 0;
  check(nvrtc().nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
  std::vector<int> known(count);
  check(nvrtc().nvrtcGetSupportedArchs(known.data()), "nvrtcGetSupportedArchs");
  std::erase_if(known, [card](int candidate) { return candidate > card; });
  if (known.empty()) {
    throw UnsupportedError(fmt::format(
        "NVRTC {} no longer supports {}: use this card through OpenCL, or install an older toolkit", version,
        architecture));
  }
  const int nearest = std::ranges::max(known);
  return nearest == card ? fmt::format("sm_{}{}", card, specific ? "a" : "")
                         : fmt::format("compute_{}", nearest);
}

class Compilation {
 public:
  Compilation(const std::string& name, const std::string& text) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const core::EmbeddedFile& header : nvrtc_headers()) {
      constexpr std::string_view kSystem = "kernels_cuda/system/";
      names.push_back(header.path.data() +
                      (header.path.starts_with(kSystem) ? kSystem.size() : header.path.find('/') + 1));
      texts.push_back(header.text.data());
    }
    check(nvrtc().nvrtcCreateProgram(&program_, text.c_str(), name.c_str(), static_cast<int>(names.size()),
                                     texts.data(), names.data()),
          "nvrtcCreateProgram");
  }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation() { nvrtc().nvrtcDestroyProgram(&program_); }

  nvrtcProgram get() const { return program_; }

  template <class Size, class Read>
  std::string output(Size size_of_output, Read read_output) const {
    std::size_t size = 0;
    check(size_of_output(program_, &size), "reading NVRTC's output");
    std::string bytes(size, '\0');
    check(read_output(program_, bytes.data()), "reading NVRTC's output");
    return bytes;
  }

 private:
  nvrtcProgram program_ = nullptr;
};

// Maps the request to CUDA, and records in `image` and `options` what that needs.
std::string mapped_text(const core::BuildRequest& request, Image& image, std::vector<std::string>& options) {
  MappedSource mapped = map_opencl(request.text, request.options.defines);
  image.mapped = true;
  image.uses_work_dim = mapped.uses_work_dim;
  if (!mapped.contract && !request.exact_arithmetic) options.emplace_back("--fmad=false");
  if (!core::contains(request.options.cuda_options, "POLYKERN_WORK_DIM"))
    options.emplace_back("-DPOLYKERN_WORK_DIM=1");
  for (const source::KernelSignature& kernel : mapped.kernels) {
    image.functions[kernel.name] = {mapped_symbol(kernel.name),
                                    kernel.required_group_size.value_or(std::array<std::size_t, 3>{})};
  }
  return std::move(mapped.text);
}

}  // namespace

std::string nvrtc_error() { return nvrtc().error; }

std::string nvrtc_version() {
  if (!nvrtc().error.empty()) {
    throw UnsupportedError(
        fmt::format("CUDA kernels need NVRTC ({}): install NVIDIA's toolkit, or use the card through OpenCL",
                    nvrtc().error));
  }
  int major = 0;
  int minor = 0;
  nvrtc().nvrtcVersion(&major, &minor);
  return fmt::format("{}.{}", major, minor);
}

std::string headers_digest() {
  std::string all;
  for (const core::EmbeddedFile& header : nvrtc_headers()) all.append(header.path).append(header.text);
  return core::digest(all);
}

Image compile_image(const core::BuildRequest& request, std::string_view architecture) {
  const std::string target = target_for(architecture, request.architecture_specific);
  std::vector<std::string> options = core::words(request.options.cuda_options);
  options.push_back("--gpu-architecture=" + target);
  if (!core::contains(request.options.cuda_options, "-std")) options.emplace_back("-std=c++20");
  if (request.exact_arithmetic) options.emplace_back("--fmad=false");
  // Headers that the host compiler reads too do not mark their functions __device__.
  options.emplace_back("-default-device");

  Image image;
  const bool is_opencl = request.options.language == Language::opencl;
  const Compilation compilation(request.name, is_opencl ? mapped_text(request, image, options)
                                                        : core::define_lines(request) + request.text);
  for (const std::string& expression : request.options.instantiations) {
    check(nvrtc().nvrtcAddNameExpression(compilation.get(), expression.c_str()), "nvrtcAddNameExpression");
  }
  std::vector<const char*> arguments;
  for (const std::string& option : options) arguments.push_back(option.c_str());
  const nvrtcResult code =
      nvrtc().nvrtcCompileProgram(compilation.get(), static_cast<int>(arguments.size()), arguments.data());
  const std::string log =
      core::driver_text(compilation.output(nvrtc().nvrtcGetProgramLogSize, nvrtc().nvrtcGetProgramLog));
  if (code != NVRTC_SUCCESS) {
    throw BuildError(fmt::format("{} did not build for CUDA ({}): {}\n{}", request.name, target,
                                 nvrtc().nvrtcGetErrorString(code), log));
  }
  if (!log.empty()) core::log(LogLevel::info, "building {} for CUDA:\n{}", request.name, log);

  for (const std::string& expression : request.options.instantiations) {
    const char* symbol = nullptr;
    check(nvrtc().nvrtcGetLoweredName(compilation.get(), expression.c_str(), &symbol), "nvrtcGetLoweredName");
    image.functions[expression].symbol = symbol;
  }
  image.code = target.starts_with("sm_")
                   ? compilation.output(nvrtc().nvrtcGetCUBINSize, nvrtc().nvrtcGetCUBIN)
                   : compilation.output(nvrtc().nvrtcGetPTXSize, nvrtc().nvrtcGetPTX);
  return image;
}

}  // namespace polykern::cuda
