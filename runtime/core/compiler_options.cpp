#include "runtime/core/compiler_options.hpp"

#include <algorithm>

namespace polykern::core {
namespace {

struct PreprocessorOption {
  char letter;
  std::string value;
};

// As drivers do it: quotes hold a word together, and stay in it if it has no space, as in -DNAME="text".
std::vector<std::string> option_words(std::string_view text) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (const char letter : text) {
    quoted = quoted != (letter == '"');
    if (quoted || static_cast<unsigned char>(letter) > ' ') {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  for (std::string& word : words) {
    if (word.find(' ') != std::string::npos) std::erase(word, '"');
  }
  return words;
}

struct SortedOptions {
  std::vector<PreprocessorOption> preprocessor;
  std::vector<std::string> others;
};

SortedOptions sorted_options(std::string_view text) {
  constexpr std::pair<std::string_view, char> kSpellings[] = {{"-D", 'D'},
                                                              {"-U", 'U'},
                                                              {"-I", 'I'},
                                                              {"--define-macro", 'D'},
                                                              {"--undefine-macro", 'U'},
                                                              {"--include-path", 'I'}};
  const std::vector<std::string> words = option_words(text);
  SortedOptions options;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto known = std::ranges::find_if(
        kSpellings, [&](const auto& entry) { return words[i].starts_with(entry.first); });
    if (known == std::end(kSpellings)) {
      if (!words[i].empty()) options.others.push_back(words[i]);
      continue;
    }
    std::string value = words[i].substr(known->first.size());
    if (value.starts_with('=')) value.erase(0, 1);
    if (value.empty() && i + 1 < words.size()) value = words[++i];
    if (!value.empty()) options.preprocessor.push_back({known->second, value});
  }
  return options;
}

}  // namespace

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
  for (auto [letter, value] :
       sorted_options(is_cuda ? options.cuda_options : options.opencl_options).preprocessor) {
    std::erase(value, '"');
    if (letter == 'I') folders.emplace_back(value);
  }
  return folders;
}

}  // namespace polykern::core
