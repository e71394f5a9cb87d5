#pragma once

#include <map>
#include <set>

#include "runtime/source/syntax.hpp"

namespace polykern::source {

/// Follows an image through the calls that it is passed to.
class ImageTracker {
 public:
  explicit ImageTracker(NodeSpan file);

  /// Whether the kernel takes that image's elements as floats. The first read_image or write_image call on it
  /// decides, in the kernel or in a function that it is passed to.
  bool reads_as_floats(const std::string& kernel, std::size_t parameter);

 private:
  // Nothing if the function neither reads nor writes its parameter.
  std::optional<bool> takes_floats(const std::string& function, std::size_t parameter, int depth);
  std::optional<bool> first_use(NodeSpan nodes, const std::string& image, int depth);

  bool has_integer_access_;
  std::map<std::string, std::pair<std::vector<NodeSpan>, const Node*>> functions_;
  std::set<std::pair<std::string, std::size_t>> seen_;
};

}  // namespace polykern::source
