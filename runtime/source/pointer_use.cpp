#include "runtime/source/pointer_use.hpp"

#include "runtime/source/kernels.hpp"

namespace polykern::source {
namespace {

constexpr PointerUse kReads{.reads = true};
constexpr PointerUse kWrites{.writes = true};
constexpr PointerUse kUpdates{.reads = true, .writes = true};
constexpr PointerUse kEscapes{.escapes = true};

constexpr std::size_t kDeepestCall = 16;
constexpr std::size_t kMostAliases = 64;

bool is_control_word(const Node& node) {
  return node.is_any({"if", "while", "for", "switch", "return", "else", "do", "case"});
}

bool is_compound_assignment(const Node& node) {
  return node.is_any({"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="});
}

bool is_test(const Node& node) { return node.is_any({"==", "!=", "<", ">", "<=", ">=", "&&", "||", "!"}); }

PointerUse use_by_built_in(std::string_view name, std::size_t position) {
  const auto starts = [&](std::string_view prefix) { return name.starts_with(prefix); };
  if (starts("vload") || name == "__ldg" || name == "prefetch" || name == "printf") return kReads;
  if (starts("vstore")) return kWrites;
  if (starts("atom")) return kUpdates;
  if (starts("async_work_group_")) return position == 0 ? kWrites : kReads;
  return name == "sizeof" ? PointerUse{} : kEscapes;
}

}  // namespace

/// One pass over a body. From each mention of the pointer it works outwards through the expression, to learn
/// what becomes of it.
class PointerTracker::Walk {
 public:
  Walk(PointerTracker& tracker, std::set<std::string>& aliases) : tracker_(tracker), aliases_(aliases) {}

  PointerUse visit(const Node& group) {
    PointerUse use;
    path_.push_back({&group, 0});
    for (std::size_t i = 0; i < group.children.size(); ++i) {
      const Node& node = group.children[i];
      path_.back().index = i;
      const bool is_member = i > 0 && group.children[i - 1].is_any({".", "->"});
      if (node.is_group()) use |= visit(node);
      if (node.is_identifier() && !is_member && aliases_.contains(node.text))
        use |= follow({path_.size() - 1, i, i + 1, 1});
    }
    path_.pop_back();
    return use;
  }

 private:
  struct Step {
    const Node* group;
    std::size_t index;
  };

  /// The nodes [begin, end) of the group at one level of the path.
  struct Expression {
    std::size_t level;
    std::size_t begin;
    std::size_t end;
    std::size_t indirections;  ///< Between it and an element of the buffer: 0 if it is one.
  };

  NodeSpan siblings(const Expression& at) const { return path_[at.level].group->children; }
  const Node& before(const Expression& at, std::size_t distance = 1) const {
    return at.begin >= distance ? siblings(at)[at.begin - distance] : nothing_;
  }
  const Node& after(const Expression& at, std::size_t distance = 0) const {
    return at.end + distance < siblings(at).size() ? siblings(at)[at.end + distance] : nothing_;
  }
  /// The group that holds the expression, as an expression itself.
  Expression enclosing(const Expression& at) const {
    const std::size_t index = path_[at.level - 1].index;
    return {at.level - 1, index, index + 1, at.indirections};
  }
  bool is_in(const Expression& at, std::string_view bracket) const {
    return at.level > 0 && *path_[at.level].group == bracket;
  }
  /// The name of the function whose argument it is; null if its parentheses are no call's.
  const Node* callee(const Expression& at) const {
    if (!is_in(at, "(")) return nullptr;
    const Node& name = before(enclosing(at));
    const bool is_operand_of_asm = name.kind == Token::Kind::string;
    return (name.is_identifier() && !is_control_word(name)) || is_operand_of_asm || name == ">" ? &name
                                                                                                : nullptr;
  }

  PointerUse follow(Expression at) {
    take_postfix_operators(at);
    take_prefix_operators(at);
    const bool fills_parentheses = is_in(at, "(") && at.end - at.begin == siblings(at).size();
    if (fills_parentheses && callee(at) == nullptr) return follow(enclosing(at));
    return at.indirections == 0 ? use_of_element(at) : use_of_address(at);
  }

  void take_postfix_operators(Expression& at) const {
    for (;;) {
      if (after(at) == "[") {
        at.indirections -= at.indirections > 0 ? 1 : 0;
      } else if (after(at).is_any({".", "->"})) {
        const auto member = tracker_.array_members_.find(after(at, 1).text);
        at.indirections = member == tracker_.array_members_.end() ? 0 : member->second;
        ++at.end;
      } else if (at.indirections == 0 || !after(at).is_any({"++", "--"})) {
        return;
      }
      ++at.end;
    }
  }

  void take_prefix_operators(Expression& at) const {
    for (;; --at.begin) {
      // After parentheses `&` may be either operator, and taking an address is the safer guess.
      const Node& left = before(at, 2);
      const bool is_binary = left == "[" || left.kind == Token::Kind::number;
      if (at.indirections == 0) {
        if (before(at) != "&" || is_binary || (left.is_identifier() && !is_control_word(left))) return;
        ++at.indirections;
      } else if (before(at) == "*" && !is_declarator(at)) {
        --at.indirections;
      } else if (!before(at).is_any({"++", "--"}) && !follows_cast(at)) {
        return;
      }
    }
  }

  /// Only a cast's parentheses, or a condition's, can stand right before an operand.
  bool follows_cast(const Expression& at) const {
    return before(at) == "(" && !before(at, 2).is_any({"if", "while", "for", "switch"});
  }

  /// Whether the `*` before it is that of a declaration, as in `float* alias`.
  bool is_declarator(const Expression& at) const {
    return before(at, 2).is_identifier() && !is_control_word(before(at, 2)) &&
           after(at).is_any({"=", ";", ","});
  }

  PointerUse use_of_element(const Expression& at) const {
    if (after(at) == "=") return kWrites;
    if (is_compound_assignment(after(at)) || after(at).is_any({"++", "--"}) ||
        before(at).is_any({"++", "--"}))
      return kUpdates;
    const Node* function = callee(at);
    if (function != nullptr && function->kind == Token::Kind::string) return kEscapes;
    if (tracker_.language_ != Language::cuda) return kReads;
    const bool binds_reference = (before(at) == "=" && before(at, 3).is_any({"&", "&&"})) ||
                                 (function != nullptr && tracker_.takes_reference(function->text));
    return binds_reference || after(at) == "(" || before(at) == "return" ? kEscapes : kReads;
  }

  PointerUse use_of_address(const Expression& at) {
    if (after(at) == "=" || is_compound_assignment(after(at))) {
      if (at.end - at.begin > 1) return kEscapes;
      return is_in(at, "(") ? use_of_enclosing(at) : PointerUse{};  // an assignment has a value too
    }
    if (after(at) == "?" || is_test(after(at)) || is_test(before(at))) return {};
    if (is_in(at, "[")) return at.end - at.begin == siblings(at).size() ? kEscapes : PointerUse{};
    for (Expression item = at; item.begin > 0 && !before(item).is_any({",", ";", "{"}); --item.begin) {
      if (before(item) == "return") return kEscapes;
      if (before(item) != "=") continue;
      if (!before(item, 2).is_identifier() || before(item, 3).is_any({".", "->", "&"}) ||
          at.indirections > 1 ||
          (before(item, 3) == "*" && !before(item, 4).is_identifier() && before(item, 4) != ","))
        return kEscapes;
      aliases_.insert(before(item, 2).text);
      return is_in(at, "(") ? use_of_enclosing(at) : PointerUse{};
    }
    if (is_in(at, "(")) return use_of_enclosing(at);
    return contains(siblings(at), {";"}) ? PointerUse{} : kEscapes;  // a statement, or an initialiser's item
  }

  PointerUse use_of_enclosing(const Expression& at) {
    if (const Node* function = callee(at)) {
      const auto position =
          std::ranges::count_if(siblings(at).first(at.begin), [](const Node& node) { return node == ","; });
      return tracker_.use_as_argument(function->text, static_cast<std::size_t>(position));
    }
    return before(enclosing(at)).is_any({"if", "while", "for"}) ? PointerUse{} : follow(enclosing(at));
  }

  PointerTracker& tracker_;
  std::set<std::string>& aliases_;
  std::vector<Step> path_;
  const Node nothing_;
};

PointerUse& PointerUse::operator|=(const PointerUse& other) {
  reads |= other.reads;
  writes |= other.writes;
  escapes |= other.escapes;
  return *this;
}

PointerTracker::PointerTracker(NodeSpan file, Language language) : language_(language) { index(file, false); }

void PointerTracker::index(NodeSpan nodes, bool in_record) {
  for (const NodeSpan statement : split_statements(nodes)) {
    const bool is_template = statement.size() > 2 && statement[0] == "template";
    const std::optional<Function> function =
        as_function(statement.subspan(is_template ? skip_template_arguments(statement, 1) : 0), language_);
    if (function && function->has_body) {
      functions_.insert({function->name->text, {function->parameters, &statement.back()}});
      continue;
    }
    for (std::size_t i = 0; i < statement.size(); ++i) {
      if (statement[i] == "{") index(statement[i].children, !contains(statement, {"namespace", "extern"}));
      std::size_t axes = 0;
      while (in_record && i + axes + 1 < statement.size() && statement[i + axes + 1] == "[") ++axes;
      if (axes > 0 && statement[i].is_identifier()) {
        std::size_t& most = array_members_[statement[i].text];
        most = std::max(most, axes);
      }
    }
  }
}

PointerUse PointerTracker::use_in(const Node& body, const std::string& pointer) {
  // A recursive call finds this entry.
  const auto [known, is_new] = known_.insert({{&body, pointer}, kEscapes});
  if (!is_new || call_depth_ == kDeepestCall) return known->second;
  ++call_depth_;
  std::set<std::string> aliases{pointer};
  PointerUse use;
  for (std::size_t followed = 0; followed < aliases.size() && aliases.size() <= kMostAliases;) {
    followed = aliases.size();
    use = Walk(*this, aliases).visit(body);
  }
  --call_depth_;
  use.escapes |= aliases.size() > kMostAliases;
  return known->second = use;
}

PointerUse PointerTracker::use_as_argument(const std::string& function, std::size_t position) {
  const auto [first, end] = functions_.equal_range(function);
  if (first == end) return use_by_built_in(function, position);
  PointerUse use;
  for (auto overload = first; overload != end; ++overload) {
    const Definition& definition = overload->second;
    if (position >= definition.parameters.size()) continue;
    const NodeSpan parameter = definition.parameters[position];
    const Node* name = declared_name(parameter.subspan(end_of_specifiers(parameter, language_)), language_);
    use |= name == nullptr ? kEscapes : use_in(*definition.body, name->text);
  }
  return use;
}

bool PointerTracker::takes_reference(const std::string& function) const {
  const auto [first, end] = functions_.equal_range(function);
  if (first == end) return function == "swap" || function == ">";
  return std::any_of(first, end, [](const auto& overload) {
    return std::ranges::any_of(overload.second.parameters, [](NodeSpan parameter) {
      return contains(parameter, {"&", "&&"}) && !contains(parameter, {"const"});
    });
  });
}

}  // namespace polykern::source
