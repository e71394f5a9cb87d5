#include "host/dispatch/sources.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <charconv>
#include <polykern/error.hpp>

#include "runtime/core/text.hpp"
#include "runtime/source/includes.hpp"

namespace polykern::dispatch {
namespace {

// Spelled so that OpenCL C and CUDA both read them, in the order of DType. An f16 is only ever stored.
constexpr std::array kKernelTypes{"char", "uchar", "short",  "ushort", "int",   "uint",
                                  "long", "ulong", "ushort", "float",  "double"};

std::optional<source::File> find_include(std::string_view requested, std::string_view includer,
                                         bool /*angled*/) {
  const std::filesystem::path beside = std::filesystem::path(includer).parent_path();
  for (const std::filesystem::path& folder :
       {beside, std::filesystem::path("kernels_cl"), std::filesystem::path("kernels_cuda"),
        std::filesystem::path()}) {
    const std::string path = (folder / requested).lexically_normal();
    if (const auto text = core::find_embedded(workload_files(), path))
      return source::File{path, std::string(*text)};
  }
  return std::nullopt;
}

}  // namespace

int nvidia_architecture(const DeviceInfo& device) {
  int number = 0;
  const std::string& name = device.architecture;
  if (name.starts_with("sm_")) std::from_chars(name.data() + 3, name.data() + name.size(), number);
  return number;
}

std::size_t cpu_vector_bytes(const DeviceInfo& device) {
  return std::clamp(std::bit_floor(device.vector_bytes), 16U, 64U);
}

std::string_view embedded_text(std::string_view path) {
  if (const auto text = core::find_embedded(workload_files(), path)) return *text;
  throw BuildError(fmt::format("{} is not among the embedded files", path));
}

bool builds_native_cuda(const DeviceInfo& device, std::string_view stem) {
  return device.backend == Backend::cuda &&
         core::find_embedded(workload_files(), fmt::format("kernels_cuda/{}.cu", stem));
}

source::Defines standard_defines(const DeviceInfo& device, DType type) {
  const auto flag = [](bool value) { return value ? "1" : "0"; };
  return {{"T", kKernelTypes.at(static_cast<std::size_t>(type))},
          {"T_BYTES", std::to_string(size_of(type))},
          {"T_IS_FLOAT", flag(type >= DType::f16)},
          {"VECTOR_BYTES", std::to_string(device.type == DeviceType::cpu ? cpu_vector_bytes(device) : 16)},
          {"DEVICE_IS_CPU", flag(device.type == DeviceType::cpu)},
          {"NVIDIA_SM", std::to_string(nvidia_architecture(device))}};
}

core::BuildRequest builtin_request(const DeviceInfo& device, std::string_view stem, source::Defines defines) {
  const bool native = builds_native_cuda(device, stem);
  const std::string path =
      native ? fmt::format("kernels_cuda/{}.cu", stem) : fmt::format("kernels_cl/{}.cl", stem);
  defines.emplace_back("NATIVE_CUDA", native ? "1" : "0");
  defines.emplace_back("ON_CUDA", device.backend == Backend::cuda ? "1" : "0");
  std::string text = source::expand_includes({path, std::string(embedded_text(path))}, find_include);
  const bool specific = core::contains(text, "#define NEEDS_SPECIFIC_ARCHITECTURE");
  return {.name = path,
          .text = std::move(text),
          .options = {.defines = std::move(defines), .language = native ? Language::cuda : Language::opencl},
          .exact_arithmetic = true,
          .architecture_specific = specific};
}

}  // namespace polykern::dispatch
