#pragma once

#include "command.hpp"

namespace polykern::cli {

/// `polykern complete WORD...`, for the scripts in completions/. The last word is the one being typed.
///
/// Prints each word that could replace it, on a line of its own, and perhaps a tab and what it means. Where
/// none fits but a file might, it prints the one line ":files".
[[noreturn]] void complete(const std::vector<Command>& commands, std::vector<std::string> words);

}  // namespace polykern::cli
