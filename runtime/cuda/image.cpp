#include <fmt/format.h>

#include <polykern/error.hpp>

#include "runtime/core/text.hpp"
#include "runtime/cuda/nvrtc.hpp"

namespace polykern::cuda {

// Two flags, a line of tab-separated fields for each function, a NUL, and the code.
std::string Image::serialized() const {
  std::string header = fmt::format("{:d}{:d}", mapped, uses_work_dim);
  for (const auto& [name, function] : functions) {
    header += fmt::format("\n{}\t{}\t{}\t{}", name, function.symbol, fmt::join(function.required_group, "\t"),
                          function.moved_shared_bytes);
  }
  return header + '\0' + code;
}

Image Image::deserialized(std::string_view bytes) {
  const std::size_t end = bytes.find('\0');
  if (end == std::string_view::npos || end < 2) throw BuildError("a cached CUDA program has no header");
  Image image{.code = std::string(bytes.substr(end + 1)),
              .mapped = bytes[0] == '1',
              .uses_work_dim = bytes[1] == '1'};
  for (const std::string& line : core::split(bytes.substr(0, end), '\n')) {
    const std::vector<std::string> fields = core::split(line, '\t');
    if (fields.size() != 6) continue;
    Function& function = image.functions[fields[0]];
    function.symbol = fields[1];
    for (std::size_t axis = 0; axis < 3; ++axis)
      function.required_group[axis] = std::strtoull(fields[2 + axis].c_str(), nullptr, 10);
    function.moved_shared_bytes = std::strtoull(fields[5].c_str(), nullptr, 10);
  }
  return image;
}

}  // namespace polykern::cuda
