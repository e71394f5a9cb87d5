#include "runtime/core/user_source.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "runtime/core/compiler_options.hpp"
#include "runtime/core/device_state.hpp"
#include "runtime/core/encoding.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"

namespace polykern::core {
namespace {

constexpr std::size_t kLargestSource = 64 * kMiB;

source::File read_source(const std::filesystem::path& path) {
  const std::string name = path.lexically_normal().string();
  return {name, TextDecoder(name).to_utf8(os::read_file(path, kLargestSource))};
}

std::optional<source::File> find_include(const std::filesystem::path& folder, std::string_view requested) {
  std::error_code error;
  const std::filesystem::path path = (folder / requested).lexically_normal();
  if (!std::filesystem::is_regular_file(path, error)) return std::nullopt;
  return read_source(path);
}

std::string program_name(const std::vector<source::File>& files) {
  if (files.empty()) throw InputError("a program needs at least one file");
  std::vector<std::string> names;
  for (const source::File& file : files) names.push_back(file.name);
  return joined(names, " + ");
}

}  // namespace

UserSource::UserSource(DeviceState& device, const std::vector<source::File>& files, BuildOptions options)
    : device_(device),
      request_{.name = program_name(files), .options = std::move(options), .describes_parameters = true} {
  for (const auto& [name, value] : request_.options.defines) {
    if (name.empty() || (name + value).find_first_of("\r\n") != std::string::npos) {
      throw InputError(fmt::format("the macro \"{}\" needs a name and a value on one line", name));
    }
  }
  device.driver();  // throws on `openmp` and `serial`
  if (language() == Language::cuda && !device.info().capabilities().builds_cuda) {
    throw UnsupportedError(fmt::format("{} is CUDA, which {} cannot build: choose a cuda device",
                                       request_.name, device.label()));
  }
  const auto resolve = [&](std::string_view requested, std::string_view includer, bool angled) {
    std::optional<source::File> found;
    if (!angled) found = find_include(std::filesystem::path(includer).parent_path(), requested);
    for (const std::filesystem::path& folder : include_folders_of(request_.options, angled)) {
      if (!found) found = find_include(folder, requested);
    }
    return found;
  };
  request_.text =
      source::expand_includes(files, resolve, [&](std::string_view text) { return preprocessed(text); });
}

UserSource UserSource::read(DeviceState& device, const std::vector<std::filesystem::path>& paths,
                            BuildOptions options) {
  std::vector<source::File> files;
  for (const std::filesystem::path& path : paths) {
    if (lower_case(path.extension().string()) == ".cu") options.language = Language::cuda;
    files.push_back(read_source(path));
  }
  return {device, files, std::move(options)};
}

std::vector<source::KernelSignature> UserSource::signatures() const {
  const std::optional<source::Branches> branches = branches_of(request_.text);
  std::vector<source::KernelSignature> signatures =
      source::parse_signatures(request_.text, macros(), language(), branches);
  if (language() == Language::opencl) return signatures;
  std::erase_if(signatures, [](const source::KernelSignature& signature) { return signature.is_template; });
  for (const std::string& expression : request_.options.instantiations) {
    signatures.push_back(source::resolve_signature(request_.text, macros(), expression, branches));
    signatures.back().name = expression;
  }
  return signatures;
}

source::Defines UserSource::macros() const {
  if (auto macros = device_.driver().translation_macros(request_.options)) return std::move(*macros);
  const DeviceInfo& info = device_.info();
  source::Defines macros;
  if (language() == Language::opencl) {
    for (const std::string& extension : info.extensions) macros.emplace_back(extension, "1");
    if (info.images) macros.emplace_back("__IMAGE_SUPPORT__", "1");
  }
  const source::Defines chosen = macros_of(request_.options, info.capabilities().builds_cuda);
  macros.insert(macros.end(), chosen.begin(), chosen.end());
  return macros;
}

std::optional<source::Branches> UserSource::branches_of(std::string_view text) const {
  const source::Defines chosen = macros_of(request_.options, device_.info().capabilities().builds_cuda);
  if (device_.driver().translation_macros(request_.options) ||
      !source::branches_depend_on_compiler(text, chosen, language()))
    return std::nullopt;
  return branches_taken(device_, request_, source::branch_probe(text, language()));
}

std::vector<source::Token> UserSource::preprocessed(std::string_view text) const {
  return source::preprocess(text, macros(), language(), branches_of(text));
}

}  // namespace polykern::core
