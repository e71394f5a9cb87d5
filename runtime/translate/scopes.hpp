#pragma once

#include <unordered_map>

#include "runtime/translate/expression.hpp"
#include "runtime/translate/program.hpp"

namespace polykern::translate {

struct Symbol {
  enum class Kind : std::uint8_t { type, value, functions };

  Kind kind;
  Expression expression{};                 ///< What a use of it gives. Of a type, only the type.
  std::vector<Definition*> definitions{};  ///< A function's overloads, or a variable that is not local.
  std::string initializer{};  ///< Of a const vector or struct, which C++ does not take as constant.
};

/// What the names mean at a point in the source.
class Scopes {
 public:
  /// Starts with the built-in types and constants, in a scope around the file's, so that a file may hide
  /// them.
  Scopes();

  /// A block's scope, for as long as this lives.
  class Block {
   public:
    explicit Block(Scopes& scopes) : scopes_(scopes) { scopes_.open_.emplace_back(); }
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block() { scopes_.open_.pop_back(); }

   private:
    Scopes& scopes_;
  };

  enum class Where : std::uint8_t { anywhere, here, file };
  Symbol* find(const std::string& name, Where where = Where::anywhere);
  Symbol& add(const std::string& name, Symbol symbol, Where where = Where::here);
  /// Structs, unions and enums have names of their own.
  Symbol* find_tag(const std::string& name, Where where) { return find(' ' + name, where); }
  void add_tag(const std::string& name, const Type& type) {
    add(' ' + name, {Symbol::Kind::type, {type, {}}});
  }

  bool is_file_scope() const { return open_.size() == 2; }

 private:
  std::deque<std::unordered_map<std::string, Symbol>> open_;
};

}  // namespace polykern::translate
