#pragma once

#include <polykern/kernel.hpp>

#include "runtime/source/preprocess.hpp"

// -D, -U and -I mean the same inside `opencl_options` and `cuda_options` as in the fields of BuildOptions.
namespace polykern::core {

/// The macros that a build starts with: those of the option strings, then `defines`.
source::Defines macros_of(const BuildOptions& options, bool with_cuda_options);

/// The names after -U, which may be those of predefined macros.
std::vector<std::string> undefined_macros(std::string_view text);

/// The words of an option string, without -D, -U and -I.
std::vector<std::string> other_options(std::string_view text);

/// The include search path, after the including file's own folder.
std::vector<std::filesystem::path> include_folders_of(const BuildOptions& options, bool angled);

}  // namespace polykern::core
