#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace polykern::icd {

/// The options of a build. The library gives them their meaning, and takes any; OpenCL refuses unknown ones.
class Options {
 public:
  explicit Options(const char* given);

  bool has(std::string_view word) const;
  bool suit_compiler() const;
  bool suit_linker() const;

  const std::string text;

 private:
  std::vector<std::string> words_;  // without their quotes
};

}  // namespace polykern::icd
