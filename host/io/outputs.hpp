#pragma once

#include <filesystem>
#include <polykern/array.hpp>
#include <string>
#include <vector>

#include "host/io/formats.hpp"

namespace polykern::io {

struct Output {
  std::filesystem::path path;  ///< Empty if the array is not wanted.
  AnyArray array;
  /// If not empty, `array` is the `Records::bytes` of records that this describes, and is saved as those.
  std::string descr{};
};

/// As `save` for each, but no file is replaced until all are written.
void save_together(const std::vector<Output>& outputs, const Extensions& allowed = array_extensions());

}  // namespace polykern::io
