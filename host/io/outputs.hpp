#pragma once

#include <filesystem>
#include <polykern/array.hpp>
#include <vector>

namespace polykern::io {

struct Output {
  std::filesystem::path path;  ///< Empty if the array is not wanted.
  AnyArray array;
};

/// As `save` for each, but no file is replaced until all are written.
void save_together(const std::vector<Output>& outputs);

}  // namespace polykern::io
