#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

// Reads a compiler's option string. It is all inline, for the recorder, which links nothing of polykern's.
namespace polykern::core {

struct PreprocessorOption {
  char letter;
  std::string value;
};

/// As drivers do it: quotes hold a word together, and stay in it if it has no space, as in -DNAME="text".
inline std::vector<std::string> option_words(std::string_view text) {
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

inline SortedOptions sorted_options(std::string_view text) {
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

/// The folders after -I, in order.
inline std::vector<std::string> included_folders(std::string_view text) {
  std::vector<std::string> folders;
  for (auto [letter, value] : sorted_options(text).preprocessor) {
    std::erase(value, '"');
    if (letter == 'I') folders.push_back(value);
  }
  return folders;
}

}  // namespace polykern::core
