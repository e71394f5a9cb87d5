#include "runtime/core/user_source.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/os/files.hpp"

namespace polykern::core {
namespace {

constexpr std::size_t kLargestSource = 64 * kMiB;

std::optional<source::File> find_include(const std::filesystem::path& folder, std::string_view requested) {
  std::error_code error;
  const std::filesystem::path path = (folder / requested).lexically_normal();
  if (!std::filesystem::is_regular_file(path, error)) return std::nullopt;
  return source::File{path.string(), os::read_file(path, kLargestSource)};
}

}  // namespace

BuildRequest request_for(const source::File& file, BuildOptions options) {
  for (const auto& [name, value] : options.defines) {
    if (name.empty() || (name + value).find_first_of("\r\n") != std::string::npos) {
      throw InputError(fmt::format("the macro \"{}\" needs a name and a value on one line", name));
    }
  }
  const auto resolve = [&](std::string_view requested, std::string_view includer, bool angled) {
    std::optional<source::File> found;
    if (!angled) found = find_include(std::filesystem::path(includer).parent_path(), requested);
    for (const std::filesystem::path& folder : options.include_folders) {
      if (!found) found = find_include(folder, requested);
    }
    return found;
  };
  std::string text = source::expand_includes(file, resolve);
  return {.name = file.name, .text = std::move(text), .options = std::move(options)};
}

BuildRequest request_for_file(const std::filesystem::path& path, BuildOptions options) {
  if (lower_case(path.extension().string()) == ".cu") options.language = Language::cuda;
  return request_for({path.lexically_normal().string(), os::read_file(path, kLargestSource)},
                     std::move(options));
}

source::Defines defines_seen_by(const BuildRequest& request, const DeviceInfo& device) {
  source::Defines defines = request.options.defines;
  if (request.options.language == Language::cuda) return defines;
  for (const std::string& extension : device.extensions) defines.emplace_back(extension, "1");
  if (device.images) defines.emplace_back("__IMAGE_SUPPORT__", "1");
  return defines;
}

std::vector<source::KernelSignature> signatures_of(const BuildRequest& request, const DeviceInfo& device) {
  const source::Defines defines = defines_seen_by(request, device);
  if (request.options.language == Language::opencl)
    return source::parse_signatures(request.text, defines, source::Language::opencl);
  std::vector<source::KernelSignature> signatures =
      source::parse_signatures(request.text, defines, source::Language::cuda);
  std::erase_if(signatures, [](const source::KernelSignature& signature) { return signature.is_template; });
  for (const std::string& expression : request.options.instantiations) {
    signatures.push_back(source::resolve_signature(request.text, defines, expression));
    signatures.back().name = expression;
  }
  return signatures;
}

}  // namespace polykern::core
