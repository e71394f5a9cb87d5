#pragma once

#include <filesystem>

#include "runtime/core/driver.hpp"
#include "runtime/source/includes.hpp"
#include "runtime/source/signature.hpp"

namespace polykern::core {

class DeviceState;

/// The files' texts, as UTF-8.
std::vector<source::File> read_sources(const std::vector<std::filesystem::path>& paths);
/// For messages.
std::string joined_paths(const std::vector<std::filesystem::path>& paths, std::string_view separator = ", ");
/// The options, with CUDA as the language if a file's extension says so.
BuildOptions with_language_of(const std::vector<std::filesystem::path>& paths, BuildOptions options);

/// A user's source as one device's compiler reads it: the same includes, macros and branches.
class UserSource {
 public:
  /// Throws UnsupportedError if the device cannot build that language. `headers` hide files of their names.
  UserSource(DeviceState& device, const std::vector<source::File>& files, BuildOptions options,
             const std::map<std::string, std::string>& headers = {});
  /// From files that are one program, in order. An extension may say that it is CUDA.
  static UserSource read(DeviceState& device, const std::vector<std::filesystem::path>& paths,
                         BuildOptions options);

  /// With its includes found on disk and expanded.
  const BuildRequest& request() const { return request_; }
  /// The files that its #include lines found, in live branches or not.
  const std::vector<std::string>& included_files() const { return included_files_; }

  struct Prepared {
    BuildRequest request;  ///< It asks for every kernel of `signatures`.
    std::vector<source::KernelSignature> signatures{};
    std::string why_no_signatures{};
  };
  /// What to compile. If polykern cannot read the source, the device's compiler still decides whether it is
  /// valid, and gives the better message.
  Prepared prepared() const;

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
  std::vector<std::string> included_files_;
};

}  // namespace polykern::core
