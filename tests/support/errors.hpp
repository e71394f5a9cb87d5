#pragma once

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>
#include <string_view>

namespace polykern::test {

inline void check_mentions(const std::string& text, std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    CHECK_MESSAGE(text.find(part) != std::string::npos, "\"", std::string(part),
                  "\" is missing from: ", text);
  }
}

/// Checks that `action` throws `Expected`, with every one of `parts` in its message.
template <class Expected, class Action>
void check_refuses(Action&& action, std::initializer_list<std::string_view> parts) {
  try {
    action();
    FAIL_CHECK("nothing was thrown; expected a message with \"", std::string(*parts.begin()), "\"");
  } catch (const Expected& error) {
    check_mentions(error.what(), parts);
  }
}

}  // namespace polykern::test
