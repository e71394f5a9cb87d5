#pragma once

#include "host/services/capture/staging.hpp"
#include "runtime/source/signature.hpp"

namespace polykern::services {

/// A program as one text that needs no other file.
struct WholeSource {
  /// Throws InputError or BuildError, with the reason, if polykern cannot read it or find the kernel in it.
  explicit WholeSource(const recording::SeenLaunch& launch);

  std::string text;
  source::Defines defines;
  std::string options;  ///< All but -D, -U and -I.
  source::KernelSignature kernel;
};

}  // namespace polykern::services
