#pragma once

#include "runtime/translate/translate.hpp"

// The host as a target of the translator: the headers here, and an entry point for each kernel.
namespace polykern::cpu {

const translate::Target& translation_target();

/// The entry point of a kernel that waits takes an `abi::Fiber*`, and any other's an `abi::Work*`.
/// Throws BuildError, naming the file and line, if the source is not valid.
translate::Translation translated(const core::BuildRequest& request);

source::Defines translation_macros(const BuildOptions& options);

/// Changes whenever these headers or the prelude do.
std::string translation_digest();

}  // namespace polykern::cpu
