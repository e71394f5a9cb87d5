#pragma once

#include <map>
#include <set>
#include <string>

#include "runtime/source/syntax.hpp"

namespace polykern::source {

/// What a function does with the memory behind a pointer.
struct PointerUse {
  bool reads = false;
  bool writes = false;
  bool escapes = false;  ///< The pointer goes where it cannot be followed, so anything may happen.

  PointerUse& operator|=(const PointerUse& other);
};

/// Follows pointers through a file's functions, by syntax alone. In doubt, a pointer escapes.
class PointerTracker {
 public:
  PointerTracker(NodeSpan file, Language language);

  /// `pointer` names a parameter of the function that has this body.
  PointerUse use_in(const Node& body, const std::string& pointer);

 private:
  struct Definition {
    std::vector<NodeSpan> parameters;
    const Node* body;
  };
  class Walk;

  void index(NodeSpan nodes, bool in_record);
  PointerUse use_as_argument(const std::string& function, std::size_t position);
  bool takes_reference(const std::string& function) const;

  Language language_;
  std::multimap<std::string, Definition> functions_;
  std::map<std::string, std::size_t> array_members_;  // and how many axes each has
  std::map<std::pair<const Node*, std::string>, PointerUse> known_;
  std::size_t call_depth_ = 0;
};

}  // namespace polykern::source
