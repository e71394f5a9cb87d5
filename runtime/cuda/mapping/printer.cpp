#include "runtime/cuda/mapping/passes.hpp"
#include "runtime/source/lines.hpp"

namespace polykern::cuda {
namespace {

class Printer {
 public:
  std::string run(NodeSpan file) {
    write(file);
    return std::move(text_);
  }

 private:
  void write(NodeSpan nodes) {
    for (const Node& node : nodes) {
      if (node.text.empty()) continue;
      if (node.kind == Node::Kind::pragma) {
        if (!text_.ends_with('\n')) text_ += '\n';
        text_ += source::line_directive(node.line, *node.file) + "#pragma " + node.text + '\n';
        file_ = *node.file;
        line_ = node.line + 1;
        continue;
      }
      move_to(node);
      if (needs_space(node)) text_ += ' ';
      text_ += node.text;
      write(node.children);
      if (node.is_group()) text_ += source::closing_bracket(node);
    }
  }

  /// Compilers quote the mapped line in their messages, so it should stay readable.
  bool needs_space(const Node& node) const {
    const char last = text_.back();
    if (last == '\n' || last == '(' || last == '[' || node.is_any({",", ";", "["})) return false;
    const bool after_name = (last >= 'a' && last <= 'z') || last == '>' || last == ']';
    return !(after_name && node.is_any({"(", "."})) && !(last == '.' && node.is_identifier());
  }

  void move_to(const Node& node) {
    constexpr int kMostBlankLines = 8;
    if (*node.file == file_ && node.line >= line_ && node.line <= line_ + kMostBlankLines) {
      text_.append(node.line - line_, '\n');
    } else {
      text_ += '\n' + source::line_directive(node.line, *node.file);
      file_ = *node.file;
    }
    line_ = node.line;
  }

  std::string text_;
  std::string file_;
  int line_ = INT32_MAX;
};

}  // namespace

std::string print(NodeSpan file) { return Printer().run(file); }

}  // namespace polykern::cuda
