#include "runtime/source/join.hpp"

#include <fmt/core.h>

#include <set>

namespace polykern::source {
namespace {

using Names = std::set<std::string>;

bool opens_type_body(NodeSpan nodes, std::size_t index) {
  return nodes[index] == "{" && index < end_of_specifiers(nodes, Language::opencl) &&
         contains(nodes.first(index), {"struct", "union", "enum"});
}

/// What a declaration at file scope introduces.
struct Declaration {
  explicit Declaration(NodeSpan statement) : nodes(statement) {
    const std::size_t split = end_of_specifiers(nodes, Language::opencl);
    const NodeSpan specifiers = nodes.first(split);
    add_tags(specifiers);
    for (const NodeSpan declarator : split_list(nodes.subspan(split))) {
      if (const Node* name = declared_name(declarator, Language::opencl))
        (contains(specifiers, {"typedef"}) ? types : objects).insert(name->text);
    }
    is_static = contains(specifiers, {"static"});
    is_definition = contains(nodes.subspan(split), {"=", "{"});
    may_repeat = contains(specifiers, {"inline", "__inline", "__inline__", "sampler_t"});
  }

  void add_tags(NodeSpan specifiers) {
    for (std::size_t index = 1; index < specifiers.size(); ++index) {
      const Node& body = specifiers[index];
      if (body != "{") continue;
      const Node& before = specifiers[index - 1];
      if (before.is_identifier() && !before.is_any({"struct", "union", "enum"})) types.insert(before.text);
      if (contains(specifiers.first(index), {"enum"})) {
        for (const NodeSpan item : split_list(body.children)) {
          if (!item.empty()) types.insert(item.front().text);
        }
      } else {
        for (const NodeSpan member : split_statements(body.children)) add_tags(member);
      }
    }
  }

  NodeSpan nodes;
  Names types;    ///< Typedefs, tags and enumerators.
  Names objects;  ///< Functions and variables.
  bool is_static = false;
  bool is_definition = false;
  bool may_repeat = false;  ///< Several units may define it, as they do from a header.
};

std::vector<Declaration> declarations_in(const Nodes& unit) {
  const std::vector<NodeSpan> statements = split_statements(unit);
  return {statements.begin(), statements.end()};
}

/// Members keep their names, since other units see the same structs.
void rename(Nodes& nodes, const Names& names, std::size_t unit, bool names_types) {
  for (std::size_t index = 0, start = 0; index < nodes.size(); ++index) {
    Node& node = nodes[index];
    const bool is_member = index > 0 && nodes[index - 1].is_any({".", "->"});
    if (node.is_identifier() && !is_member && names.contains(node.text))
      node.text += fmt::format("_unit{}", unit + 1);
    const bool has_members = opens_type_body(NodeSpan(nodes).subspan(start), index - start);
    if (names_types || !has_members) rename(node.children, names, unit, names_types);
    if (node == ";" || node.kind == Token::Kind::pragma || (node == "{" && !has_members)) start = index + 1;
  }
}

void rename_own_objects(std::vector<Nodes>& units) {
  std::multiset<std::string> declarers, definers;
  for (const Nodes& unit : units) {
    Names declared, defined;
    for (const Declaration& declaration : declarations_in(unit)) {
      declared.insert(declaration.types.begin(), declaration.types.end());
      declared.insert(declaration.objects.begin(), declaration.objects.end());
      if (declaration.is_definition) defined.insert(declaration.objects.begin(), declaration.objects.end());
    }
    declarers.merge(declared);
    definers.merge(defined);
  }
  // From the last, so that of several inline definitions the first stays for units that only declare it.
  for (std::size_t unit = units.size(); unit-- > 0;) {
    Names own;
    for (const Declaration& declaration : declarations_in(units[unit])) {
      for (const std::string& name : declaration.objects) {
        const bool is_repeated =
            declaration.may_repeat && declaration.is_definition && definers.count(name) > 1;
        if (!is_repeated && !(declaration.is_static && declarers.count(name) > 1)) continue;
        if (own.insert(name).second && definers.contains(name)) definers.erase(definers.find(name));
      }
    }
    rename(units[unit], own, unit, false);
  }
}

/// The types of the units so far.
class KnownTypes {
 public:
  /// Renames the unit's types that differ from known ones, and removes those that do not.
  void reconcile(Nodes& nodes, std::size_t unit) {
    // A type that is built from a renamed one differs too.
    for (Names differing; !(differing = differing_in(nodes)).empty();) rename(nodes, differing, unit, true);
    std::set<const Node*> repeated;
    for (const Declaration& declaration : declarations_in(nodes)) {
      if (declaration.types.empty()) continue;
      names_.insert(declaration.types.begin(), declaration.types.end());
      if (texts_.insert(spell(declaration.nodes)).second) continue;
      for (const Node& node : declaration.nodes) repeated.insert(&node);
      repeated.insert(std::to_address(declaration.nodes.end()));  // its semicolon
    }
    Nodes kept;
    for (Node& node : nodes) {
      if (!repeated.contains(&node)) kept.push_back(std::move(node));
    }
    nodes = std::move(kept);
  }

 private:
  Names differing_in(const Nodes& nodes) const {
    Names differing;
    for (const Declaration& declaration : declarations_in(nodes)) {
      if (texts_.contains(spell(declaration.nodes))) continue;
      std::ranges::set_intersection(declaration.types, names_, std::inserter(differing, differing.end()));
    }
    return differing;
  }

  Names names_;
  std::set<std::string> texts_;
};

/// Keeps the lines of the source, and indents them by their depth in brackets.
void print(NodeSpan nodes, std::size_t depth, const Token*& last, std::string& text) {
  constexpr std::string_view kSeparators = "()[]{},;";
  for (const Node& node : nodes) {
    if (node.kind == Token::Kind::pragma) {
      text += "\n#pragma " + node.text;
      last = nullptr;
      continue;
    }
    if (last == nullptr || last->line != node.line || last->file != node.file) {
      text.append("\n").append(2 * depth, ' ');
    } else if (node.follows_space || (kSeparators.find(text.back()) == std::string_view::npos &&
                                      kSeparators.find(node.text.front()) == std::string_view::npos)) {
      text += ' ';
    }
    text += node.text;
    last = &node;
    if (!node.is_group()) continue;
    print(node.children, depth + 1, last, text);
    if (last == nullptr || (node == "{" && last->line != node.line)) text.append("\n").append(2 * depth, ' ');
    text += closing_bracket(node);
  }
}

}  // namespace

std::string join_units(std::vector<Nodes> units) {
  rename_own_objects(units);
  KnownTypes types;
  std::string text;
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    types.reconcile(units[unit], unit);
    text += fmt::format("// Unit {}", unit + 1);
    const Token* last = nullptr;
    print(units[unit], 0, last, text);
    text += '\n';
  }
  return text;
}

}  // namespace polykern::source
