#pragma once

#include <string>

#include "host/io/settings.hpp"
#include "runtime/core/user_source.hpp"

namespace polykern::cli::kernel {

/// A user's file as the flags describe it and one device reads it, and the kernel that is wanted from it.
struct KernelFile {
  /// With `twin`, the file of --cuda.
  KernelFile(const Device& reader, const io::Settings& flags, bool twin);

  /// Throws UnsupportedError where the build fails for want of f64 or images.
  Program build() const;
  /// Throws InputError, listing the kernels, unless the flags single one out.
  source::KernelSignature signature() const;
  /// Whether that kernel takes the elements of that image as floats.
  bool reads_as_floats(const std::string& function, const std::string& image) const;

  Device device;
  std::string path;
  std::string kernel;  ///< Empty if none was named.
  BuildOptions options;
  core::UserSource text;
};

/// If the flags give a kernel none of the arguments it needs: its signature, and a command line to fill in.
std::string usage_if_needed(const Device& device, const io::Settings& flags);

}  // namespace polykern::cli::kernel
