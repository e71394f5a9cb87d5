#pragma once

#include <filesystem>
#include <polykern/runtime.hpp>

#include "runtime/core/program_cache.hpp"

namespace polykern::services {

/// Where the recorder keeps the source of each binary that a program asks for, so that a later capture can
/// trace that binary. It is part of the cache.
class KnownSources {
 public:
  explicit KnownSources(const RuntimeOptions& options);

  /// The folder, made if need be; `otherwise` if there is no cache that is the user's alone.
  std::filesystem::path prepare(const std::filesystem::path& otherwise) const;
  /// Keeps the newest, up to that many bytes.
  void trim(std::uintmax_t bytes) const;

 private:
  core::ProgramCache cache_;
};

}  // namespace polykern::services
