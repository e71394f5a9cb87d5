#include "runtime/translate/parser.hpp"

#include <polykern/error.hpp>

#include "runtime/core/text.hpp"
#include "runtime/source/lexer.hpp"

namespace polykern::translate {
namespace {

constexpr int kDeepestNesting = 400;
constexpr std::size_t kMostErrors = 20;

/// Whether the braces at `index` are a function's body, and if so its name.
const source::Node* function_before(source::NodeSpan file, std::size_t index) {
  while (index >= 2 && file[index - 1] == "(" && source::is_attribute(file[index - 2])) index -= 2;
  if (index < 2 || file[index - 1] != "(") return nullptr;
  const source::Node* name = &file[index - 2];
  while (*name == "(" && !name->children.empty()) name = &name->children.back();
  return name->is_identifier() ? name : nullptr;
}

}  // namespace

std::vector<source::Token> with_known_pragmas(std::vector<source::Token> tokens) {
  std::erase_if(tokens, [](const source::Token& token) {
    const std::string_view name = source::leading_identifier(token.text);
    return token.kind == source::Token::Kind::pragma && name != "unroll" && name != "nounroll" &&
           name != "pack" && !core::contains(token.text, "FP_CONTRACT");
  });
  return tokens;
}

void Parser::parse(source::NodeSpan file) {
  for (std::size_t index = 0; index < file.size(); ++index) {
    if (const Node* name = file[index] == "{" ? function_before(file, index) : nullptr)
      defined_functions_.insert(name->text);
  }
  converts_addresses_ = mentions(file, "cvta");
  marks_places_ =
      target_.tracks_places && (instrumentation_ == Instrumentation::sanitizers || program_.has_sub_groups);
  try {
    for (Cursor in(file, place_); !in.done() && errors_.size() < kMostErrors;) external_declaration(in);
  } catch (const Mistake& mistake) {
    errors_.push_back(
        fmt::format("{}: error: {}", (place_ != nullptr ? *place_ : file.front()).where(), mistake.what()));
  }
  if (!errors_.empty()) throw BuildError(core::joined(errors_, "\n"));
}

void Parser::external_declaration(Cursor& in) {
  if (in.peek().kind == Node::Kind::pragma) return pragma(in.next(), in);
  if (in.accept(";")) return;
  try {
    declaration(in);
  } catch (const Refusal& refusal) {  // outside every function and variable, so no kernel is spared
    throw Mistake(fmt::format("{} is not supported", refusal.what()));
  }
}

void Parser::pragma(const Node& node, Cursor& in) {
  const source::Nodes words =
      source::group_brackets(source::tokenize(node.text, Language::opencl, node.file, node.line));
  std::optional<std::string> unrolling;
  {
    const Changed place(place_, &node);  // the words do not last
    Cursor rest(words, place_);
    if (rest.accept("pack")) {
      pack_pragma(rest.enter("("));
    } else if (rest.accept("nounroll")) {
      unrolling = "1";
    } else if (rest.accept("unroll")) {
      unrolling = rest.done() ? "" : std::to_string(std::max<std::int64_t>(integer_constant(rest), 1));
    } else {
      contracts_ = options_.contracts && words.back() != "OFF";
      forbids_contraction_ |= !contracts_;
    }
  }
  if (unrolling && body_ != nullptr && in.peek().is_any({"for", "while", "do"})) loop(in, unrolling);
}

void Parser::pack_pragma(Cursor arguments) {
  if (arguments.accept("pop")) {
    if (packing_.size() > 1) packing_.pop_back();
    return;
  }
  if (arguments.accept("push")) {
    packing_.push_back(packing_.back());
    if (arguments.peek(1).is_identifier()) {  // a label
      arguments.next();
      arguments.next();
    }
    if (!arguments.accept(",")) return;
  }
  const std::int64_t bytes = arguments.done() ? 0 : integer_constant(arguments);
  if (bytes < 0 || std::popcount(static_cast<std::uint64_t>(bytes)) > 1)
    throw Mistake("#pragma pack needs a power of two");
  packing_.back() = bytes;
}

Parser::Changed<int> Parser::nested() {
  if (nesting_ == kDeepestNesting)
    throw Mistake(fmt::format("this is nested more than {} deep", kDeepestNesting));
  return {nesting_, nesting_ + 1};
}

bool Parser::mentions(source::NodeSpan nodes, std::string_view part) {
  return std::ranges::any_of(nodes, [&](const source::Node& node) {
    return core::contains(node.text, part) || mentions(node.children, part);
  });
}

std::string Parser::refusal_here(std::string_view what) const {
  return fmt::format("{}: this needs {}", place_->where(), what);
}

}  // namespace polykern::translate
