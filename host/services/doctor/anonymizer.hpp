#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace polykern::services {

/// Takes out of a text what would identify a person, a machine or a card.
class Anonymizer {
 public:
  /// Knows the names of this user and this machine.
  Anonymizer();

  std::string operator()(std::string_view text) const;

 private:
  struct Secret {
    std::string text;  ///< As `folded` gives it.
    std::string_view replacement;
  };

  void add(std::string_view text, std::string_view replacement);
  Secret secret_at(std::string_view text, std::size_t at) const;

  std::vector<Secret> secrets_;  // the longest first
};

}  // namespace polykern::services
