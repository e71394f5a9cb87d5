#pragma once

#include <filesystem>
#include <polykern/runtime.hpp>

#include "host/bench/result.hpp"

namespace polykern::report {

/// What one run of `bench`, `study` or `compare` found on one machine. docs/formats.md describes its file.
struct Document {
  io::Value machine;
  std::vector<bench::Result> results;
  std::string study;
  std::vector<std::string> findings;
  /// The parameters in which a study's arms differ, rather than its problems.
  std::vector<std::string> varies;
  std::string version{polykern::version()};  ///< Of the polykern that measured.

  std::string host() const { return machine["host"].text(); }
};

io::Record to_record(const Document& document);

/// Throws InputError, naming the file, if it is damaged or from a newer schema.
Document read_document(const std::filesystem::path& path);

}  // namespace polykern::report
