#pragma once

#include <fmt/core.h>

#include "runtime/translate/type.hpp"

namespace polykern::translate {

/// Reads a file's nodes, or those between one pair of brackets.
class Cursor {
 public:
  /// `place` follows the last node taken, which is where a Mistake is reported.
  Cursor(source::NodeSpan nodes, const source::Node*& place) : rest_(nodes), place_(&place) {}
  Cursor inside(const source::Node& group) const { return {group.children, *place_}; }

  bool done() const { return rest_.empty(); }
  source::NodeSpan rest() const { return rest_; }
  /// Past the end, a node that equals nothing.
  const source::Node& peek(std::size_t ahead = 0) const {
    static const auto& nothing = *new source::Node();
    return ahead < rest_.size() ? rest_[ahead] : nothing;
  }

  const source::Node& next() {
    if (done()) expected("more");
    *place_ = &rest_.front();
    rest_ = rest_.subspan(1);
    return **place_;
  }
  bool accept(std::string_view text) {
    const bool found = !done() && peek() == text;
    if (found) next();
    return found;
  }
  const source::Node& expect(std::string_view text) {
    if (peek() != text) expected(fmt::format("'{}'", text));
    return next();
  }
  const source::Node& expect_name() {
    if (!peek().is_identifier()) expected("a name");
    return next();
  }
  /// Takes the brackets that open with `opening`.
  Cursor enter(std::string_view opening) { return inside(expect(opening)); }
  void expect_end() const {
    if (done()) return;
    *place_ = &peek();
    throw Mistake(fmt::format("'{:.80}' is not expected here", peek().text));
  }

  [[noreturn]] void expected(std::string_view what) const {
    throw Mistake(done() ? fmt::format("expected {}", what)
                         : fmt::format("expected {} before '{:.80}'", what, peek().text));
  }

 private:
  source::NodeSpan rest_;
  const source::Node** place_;
};

}  // namespace polykern::translate
