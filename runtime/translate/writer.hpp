#pragma once

#include "runtime/source/lines.hpp"
#include "runtime/source/token.hpp"

namespace polykern::translate {

/// A function's body in C++. Each statement stands at its line in the source, for the compiler's messages.
class Writer {
 public:
  void write(const source::Token& place, std::string_view text) {
    constexpr int kMostBlankLines = 3;
    const int ahead = place.line - line_;
    if (file_ == nullptr || *place.file != *file_ || ahead < 0 || ahead > kMostBlankLines) {
      text_ += '\n' + source::line_directive(place.line, *place.file);
    } else {
      text_.append(ahead, '\n');
    }
    file_ = place.file.get();
    line_ = place.line;
    append(text);
  }
  void append(std::string_view text) {
    text_.append(text_.ends_with('\n') ? 2 * depth_ : 1, ' ').append(text);
    if (text.find('\n') != std::string_view::npos) file_ = nullptr;
  }
  void pragma(std::string_view text) { append("\n#pragma " + std::string(text) + '\n'); }

  void open(const source::Token& place) {
    write(place, "{");
    ++depth_;
  }
  void close() {
    --depth_;
    append("}");
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  const std::string* file_ = nullptr;
  int line_ = 0;
  std::size_t depth_ = 1;
};

}  // namespace polykern::translate
