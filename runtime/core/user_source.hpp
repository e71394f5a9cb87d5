#pragma once

#include <filesystem>

#include "runtime/core/driver.hpp"
#include "runtime/source/includes.hpp"
#include "runtime/source/signature.hpp"

namespace polykern::core {

class DeviceState;

/// A user's source as one device's compiler reads it: the same includes, macros and branches.
class UserSource {
 public:
  /// Throws UnsupportedError if the device cannot build that language.
  UserSource(DeviceState& device, const std::vector<source::File>& files, BuildOptions options);
  /// From files that are one program, in order. An extension may say that it is CUDA.
  static UserSource read(DeviceState& device, const std::vector<std::filesystem::path>& paths,
                         BuildOptions options);

  /// With its includes found on disk and expanded.
  const BuildRequest& request() const { return request_; }

  // These throw BuildError if the source cannot be preprocessed.
  std::vector<source::Token> tokens() const { return preprocessed(request_.text); }
  /// Of its kernels, and of the templates that it instantiates.
  std::vector<source::KernelSignature> signatures() const;

 private:
  Language language() const { return request_.options.language; }
  source::Defines macros() const;
  std::optional<source::Branches> branches_of(std::string_view text) const;
  std::vector<source::Token> preprocessed(std::string_view text) const;

  DeviceState& device_;
  BuildRequest request_;
};

}  // namespace polykern::core
