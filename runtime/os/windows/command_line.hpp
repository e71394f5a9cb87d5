#pragma once

#include "runtime/os/process.hpp"

// Words and environments, as CreateProcess takes them.
namespace polykern::os {

/// In quotes, such that the C runtime reads the text back as one word.
std::string quoted_word(std::string_view text);
std::wstring command_line(const std::vector<std::string>& words);
/// This process's variables with those changes.
std::wstring environment_block(const Variables& variables);

}  // namespace polykern::os
