#include <fmt/core.h>

#include <array>
#include <bit>
#include <charconv>

#include "host/routine/state.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/embedded.hpp"
#include "runtime/core/internals.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/user_source.hpp"
#include "runtime/os/files.hpp"
#include "runtime/source/includes.hpp"

namespace polykern {

int nvidia_architecture(const DeviceInfo& device) {
  int number = 0;
  const std::string& name = device.architecture;
  if (name.starts_with("sm_")) std::from_chars(name.data() + 3, name.data() + name.size(), number);
  return number;
}

std::size_t cpu_vector_bytes(const DeviceInfo& device) {
  return std::clamp(std::bit_floor(device.vector_bytes), 16U, 64U);
}

Defines standard_defines(const DeviceInfo& device, std::optional<DType> type, bool native_cuda) {
  // Valid in both OpenCL C and CUDA, in the order of DType. An f16 is only loaded and stored.
  constexpr std::array kTypes{"char",  "uchar",  "short", "ushort", "int",    "uint",   "long",
                              "ulong", "ushort", "float", "double", "float2", "double2"};
  const auto flag = [](bool value) { return value ? "1" : "0"; };
  const bool is_cpu = device.type == DeviceType::cpu;
  Defines defines{{"VECTOR_BYTES", std::to_string(is_cpu ? cpu_vector_bytes(device) : 16)},
                  {"DEVICE_IS_CPU", flag(is_cpu)},
                  {"NVIDIA_SM", std::to_string(nvidia_architecture(device))},
                  {"NATIVE_CUDA", flag(native_cuda)},
                  {"ON_CUDA", flag(device.capabilities().builds_cuda)}};
  if (!type || *type == DType::opaque) return defines;
  const DType stored = core::stored_as(*type);
  std::string name = kTypes.at(static_cast<std::size_t>(stored));
  if (native_cuda && sizeof(long) < 8 && name.ends_with("long"))
    name += "long";  // NVRTC's long is the host's
  defines.insert(
      defines.end(),
      {{"T", name}, {"T_BYTES", std::to_string(size_of(*type))}, {"T_IS_FLOAT", flag(stored >= DType::f16)}});
  return defines;
}

std::optional<std::string> Routine::State::find(const std::string& file) const {
  for (const std::filesystem::path& place : files.folders) {
    const std::string path = (place / file).lexically_normal().generic_string();
    std::error_code ignored;
    if (files.embedded.empty() ? std::filesystem::exists(path, ignored)
                               : core::find_embedded(files.embedded, path).has_value())
      return path;
  }
  return std::nullopt;
}

std::string Routine::State::text_of(const std::string& path) const {
  const auto text = core::find_embedded(files.embedded, path);
  return text ? std::string(*text) : os::read_file(path, 64 * core::kMiB);
}

const std::string& Routine::State::kernel_path(const DeviceInfo& device, std::string_view file) {
  const bool builds_cuda = device.capabilities().builds_cuda;
  const std::scoped_lock lock(mutex);
  std::string& path = kernel_paths[{std::string(file), builds_cuda}];
  if (path.empty() && builds_cuda) path = find(fmt::format("{}.cu", file)).value_or("");
  if (path.empty()) path = find(fmt::format("{}.cl", file)).value_or("");
  if (!path.empty()) return path;
  throw InputError(fmt::format("there is no file {}.cl in the routine's folders ({})", file,
                               core::joined_paths(files.folders)));
}

std::shared_ptr<core::BuiltProgram> Routine::State::build(const Device& device, const std::string& path,
                                                          Defines defines,
                                                          const std::string& prologue) const {
  BuildOptions options{.defines = std::move(defines),
                       .include_folders = files.embedded.empty() ? files.folders : Files().folders,
                       .language = language_of({path})};
  if (files.embedded.empty()) {
    const Program program = prologue.empty()
                                ? device.build_file(path, options)
                                : device.build(fmt::format("{}\n#include \"{}\"\n", prologue, path), options);
    return core::Internals::state(program)->program;
  }

  const auto find_include = [&](std::string_view requested, std::string_view includer, bool /*angled*/) {
    std::optional<std::string> found =
        (std::filesystem::path(includer).parent_path() / requested).lexically_normal().generic_string();
    if (!core::find_embedded(files.embedded, *found)) found = find(std::string(requested));
    return found ? std::optional(source::File{*found, text_of(*found)}) : std::nullopt;
  };
  std::vector<source::File> roots{{path, text_of(path)}};
  if (!prologue.empty()) roots.insert(roots.begin(), {"generated", prologue});
  core::BuildRequest request{.name = path,
                             .text = source::expand_includes(roots, find_include),
                             .options = std::move(options),
                             .exact_arithmetic = true};
  request.architecture_specific = core::contains(request.text, "#define NEEDS_SPECIFIC_ARCHITECTURE");
  return std::make_shared<core::BuiltProgram>(*core::Internals::state(device), std::move(request));
}

}  // namespace polykern
