#include "runtime/core/compiler_options.hpp"

#include "runtime/core/option_words.hpp"

namespace polykern::core {

source::Defines macros_of(const BuildOptions& options, bool with_cuda_options) {
  const std::string text = (options.language == Language::opencl ? options.opencl_options : "") + ' ' +
                           (with_cuda_options ? options.cuda_options : "");
  source::Defines macros;
  for (const auto& [letter, value] : sorted_options(text).preprocessor) {
    if (letter == 'I') continue;
    const std::size_t equals = value.find('=');
    const std::string name = value.substr(0, equals);
    std::erase_if(macros, [&](const auto& macro) { return macro.first == name; });
    if (letter == 'D')
      macros.emplace_back(name, equals == std::string::npos ? "1" : value.substr(equals + 1));
  }
  macros.insert(macros.end(), options.defines.begin(), options.defines.end());
  return macros;
}

std::vector<std::string> undefined_macros(std::string_view text) {
  std::vector<std::string> names;
  for (const auto& [letter, value] : sorted_options(text).preprocessor) {
    if (letter == 'U') names.push_back(value);
  }
  return names;
}

std::vector<std::string> other_options(std::string_view text) { return sorted_options(text).others; }

std::vector<std::filesystem::path> include_folders_of(const BuildOptions& options, bool angled) {
  std::vector<std::filesystem::path> folders = options.include_folders;
  const bool is_cuda = options.language == Language::cuda;
  if (is_cuda && angled) return folders;  // NVRTC reads the toolkit's large headers itself
  for (const std::string& folder : included_folders(is_cuda ? options.cuda_options : options.opencl_options))
    folders.emplace_back(folder);
  return folders;
}

}  // namespace polykern::core
