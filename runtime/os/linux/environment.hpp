#pragma once

#include "runtime/os/process.hpp"

// Words and environments, as exec takes them.
namespace polykern::os {

/// This process's, each as NAME=VALUE.
std::vector<std::string> environment_entries();
std::vector<std::string> with_variables(std::vector<std::string> entries, const Variables& variables);
/// Into the texts, and then a null one.
std::vector<char*> pointers_to(const std::vector<std::string>& texts);

}  // namespace polykern::os
