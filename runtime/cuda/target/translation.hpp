#pragma once

#include "runtime/core/driver.hpp"
#include "runtime/translate/translate.hpp"

// CUDA as a target of the translator: target.cuh, an entry point for each kernel, and what a launch passes
// it.
namespace polykern::cuda {

/// An entry point has its kernel's parameters, in order and with their layout, and then a `Launch`. But a
/// `__local` pointer is an `unsigned` offset into dynamic shared memory, which must suit the type (128 suits
/// all); an image is an `ImageArgument`; and a sampler is its `sampler_bits`.
struct TranslatedSource {
  std::string text;
  std::vector<std::string> options;  ///< For NVRTC.
  std::vector<translate::Kernel> kernels;
  /// With any, a second build would have its own, so this one must take images and samplers of any format.
  std::size_t global_variable_bytes = 0;
  std::string warnings;
};

/// `cl::Item` in target.cuh.
struct Launch {
  std::array<std::uint64_t, 3> offsets{};
  std::array<std::uint32_t, 2> first_groups{};
  std::array<std::uint32_t, 2> group_counts{};
  std::uint32_t work_dim = 1;
};

const translate::Target& translation_target();

/// Throws BuildError, naming the file and line, if the source is not valid.
TranslatedSource translated(const core::BuildRequest& request);

/// Every macro that a source starts with, if it is to be translated.
std::optional<source::Defines> translation_macros(const BuildOptions& options);

/// Changes whenever target.cuh or the prelude does.
std::string translation_digest();

}  // namespace polykern::cuda
