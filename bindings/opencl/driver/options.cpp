#include "options.hpp"

#include <algorithm>
#include <span>

namespace polykern::icd {
namespace {

constexpr std::string_view kMathOptions[] = {"-cl-denorms-are-zero", "-cl-fast-relaxed-math",
                                             "-cl-finite-math-only", "-cl-no-signed-zeros",
                                             "-cl-no-subgroup-ifp",  "-cl-unsafe-math-optimizations"};
constexpr std::string_view kCompilerOptions[] = {"-cl-fp32-correctly-rounded-divide-sqrt",
                                                 "-cl-kernel-arg-info",
                                                 "-cl-mad-enable",
                                                 "-cl-opt-disable",
                                                 "-cl-single-precision-constant",
                                                 "-cl-std=CL1.0",
                                                 "-cl-std=CL1.1",
                                                 "-cl-std=CL1.2",
                                                 "-cl-std=CL2.0",
                                                 "-cl-std=CL3.0",
                                                 "-cl-strict-aliasing",
                                                 "-cl-uniform-work-group-size",
                                                 "-g",
                                                 "-w"};
constexpr std::string_view kLinkerOptions[] = {"-cl-kernel-arg-info", "-cl-no-signed-zeroes",
                                               "-create-library", "-enable-link-options", "-g"};
// After the first three, those that programs pass for the vendor whose name they see. They get a warning.
constexpr std::string_view kOptionStarts[] = {
    "-D", "-I", "-U", "-O", "-W", "-cl-ext=", "-cl-intel-", "-cl-nv-", "-fbin-", "-fno-bin-", "-nv-"};

bool is_among(std::string_view word, std::span<const std::string_view> known) {
  return std::ranges::count(known, word) != 0;
}

}  // namespace

Options::Options(const char* given) : text(given != nullptr ? given : "") {
  bool is_quoted = false;
  words_.emplace_back();
  for (const char letter : text) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted || static_cast<unsigned char>(letter) > ' ') {
      words_.back() += letter;
    } else {
      words_.emplace_back();
    }
  }
  std::erase(words_, "");
}

bool Options::has(std::string_view word) const { return std::ranges::count(words_, word) != 0; }

bool Options::suit_compiler() const {
  for (auto word = words_.begin(); word != words_.end(); ++word) {
    const auto starts = [&](std::string_view start) { return word->starts_with(start); };
    if (!is_among(*word, kMathOptions) && !is_among(*word, kCompilerOptions) &&
        std::ranges::none_of(kOptionStarts, starts))
      return false;
    const bool takes_next = *word == "-D" || *word == "-U" || *word == "-I";
    if (takes_next && ++word == words_.end()) return false;
  }
  return true;
}

// Those about arithmetic only permit, so they may go unused.
bool Options::suit_linker() const {
  const auto is_known = [](const std::string& word) {
    return is_among(word, kMathOptions) || is_among(word, kLinkerOptions);
  };
  return std::ranges::all_of(words_, is_known) && (has("-create-library") || !has("-enable-link-options"));
}

}  // namespace polykern::icd
