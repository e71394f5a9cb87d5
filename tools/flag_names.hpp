#pragma once

#include <algorithm>
#include <map>
#include <string>

namespace polykern::cli {

/// A setting's flags, as in "-o,--output". A flag is the setting's name with dashes, except for these
/// released spellings and short forms. Messages use the last.
inline std::string flags_of(std::string name) {
  static const std::map<std::string, std::string> aliases{{"arguments", "--arg"},
                                                          {"compare_by_sum", "--compare-by"},
                                                          {"cuda_arguments", "--cuda-arg"},
                                                          {"defines", "-D"},
                                                          {"device", "-d,--device"},
                                                          {"include_folders", "-I"},
                                                          {"k", "-k"},
                                                          {"defines_to_try", "--try"},
                                                          {"opencl_options", "--cl-options"},
                                                          {"output", "-o,--output"},
                                                          {"parameters", "--set"},
                                                          {"quiet", "-q,--quiet"},
                                                          {"verbose", "-v,--verbose"}};
  if (aliases.contains(name)) return aliases.at(name);
  std::ranges::replace(name, '_', '-');
  return "--" + name;
}

inline std::string flag_of(const std::string& name) {
  return flags_of(name).substr(flags_of(name).find(',') + 1);
}

}  // namespace polykern::cli
