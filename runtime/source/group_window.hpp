#pragma once

#include "runtime/source/preprocess.hpp"

namespace polykern::source {

/// Preprocessed OpenCL C in which one kernel takes three more parameters, `uint axis, ulong first, ulong
/// end`, and its work-groups outside [first, end) along that axis return at once.
///
/// Launching that over the whole range does part of the work, with every work-item function unchanged, on any
/// driver. Throws InputError if there is no such kernel.
std::string with_group_window(std::vector<Token> tokens, std::string_view kernel);

}  // namespace polykern::source
