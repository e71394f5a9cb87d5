#pragma once

#include <map>
#include <set>

#include "runtime/translate/cursor.hpp"
#include "runtime/translate/initializer.hpp"
#include "runtime/translate/scopes.hpp"
#include "runtime/translate/writer.hpp"

namespace polykern::translate {

/// Drops the pragmas that mean nothing to a target, since they may stand anywhere.
std::vector<source::Token> with_known_pragmas(std::vector<source::Token> tokens);

/// Reads OpenCL C in one pass, by recursive descent, and writes C++ as it goes. There is no syntax tree: C
/// declares every name before its use, so each expression's type and text are known when it ends.
class Parser {
 public:
  Parser(Program& program, const CompilerOptions& options, const Target& target,
         Instrumentation instrumentation)
      : program_(program),
        options_(options),
        target_(target),
        instrumentation_(instrumentation),
        contracts_(options.contracts) {}

  /// The nodes must outlive the program. Throws BuildError, with the first mistake in each function.
  void parse(source::NodeSpan file);
  bool forbids_contraction() const { return forbids_contraction_; }
  /// Whether any token, at any depth, holds the text.
  static bool mentions(source::NodeSpan nodes, std::string_view part);

 private:
  using Node = source::Node;

  struct Attributes {
    std::size_t alignment = 0;
    bool is_packed = false;
    bool is_overloadable = false;
    std::size_t vector_lanes = 0;
    std::size_t vector_bytes = 0;
    std::string_view inlining{};
    std::optional<std::string> unrolling{};
    std::optional<std::array<std::size_t, 3>> required_group{};
    std::string refusal{};
  };

  struct Specifiers {
    Type type;
    bool is_typedef = false;
    bool is_static = false;
    bool is_extern = false;
    bool is_inline = false;
    bool is_kernel = false;
    Attributes attributes{};
  };

  /// The function whose body is being read.
  struct Body {
    Definition* function;
    bool has_goto = false;
    Writer writer{};
    std::string temporaries{};  ///< Declarations for compound literals and saved values.
    std::map<std::string, const Node*> wanted_labels{};
    std::set<std::string> labels{};
    std::vector<Type> switches{};
    int loops = 0;
    std::string turns{};  ///< For `marked`: each loop around, as its site and its counter.
    bool is_in_expression = false;
  };

  /// Gives a member another value for as long as it lives.
  template <class T>
  class Changed {
   public:
    Changed(T& member, T value) : member_(member), saved_(std::exchange(member, std::move(value))) {}
    Changed(const Changed&) = delete;
    Changed& operator=(const Changed&) = delete;
    ~Changed() { member_ = std::move(saved_); }

   private:
    T& member_;
    T saved_;
  };
  /// Bounds the recursion, and with it the stack.
  [[nodiscard]] Changed<int> nested();

  // parser.cpp
  void external_declaration(Cursor& in);
  void pragma(const Node& node, Cursor& in);
  void pack_pragma(Cursor arguments);
  std::string refusal_here(std::string_view what) const;

  // specifiers.cpp
  bool starts_type(const Cursor& in);
  Specifiers specifiers(Cursor& in);
  std::optional<Type> named_type(Cursor& in);
  Type record_type(Cursor& in);
  void members(Cursor in, Record& record, const Attributes& attributes);
  Type enum_type(Cursor& in);
  void attributes(Cursor& in, Attributes& found);
  void attribute(std::string_view name, Cursor arguments, Attributes& found);
  static bool is_keyword(const Node& node);
  static bool take_qualifier(Cursor& in, Qualifiers& qualifiers);

  // declarators.cpp
  Declared declarator(Cursor& in, Type type, Attributes& found);
  Type with_suffixes(Cursor& in, Type type);
  std::vector<Declared> parameters(Cursor in);
  Type type_name(Cursor& in);
  /// The operand of sizeof or typeof, which is a type or an expression.
  Type type_of_operand(Cursor in);

  // declarations.cpp
  void declaration(Cursor& in);
  void static_assertion(Cursor& in);
  void declare_type(const Declared& declared, const Attributes& attributes);
  Definition& declare_function(const Declared& declared, const Specifiers& specifiers,
                               const Attributes& attributes);
  Definition& declare(const Declared& declared);
  void define_function(Definition& function, const Declared& declared, Cursor body);
  void declare_local(Cursor& in, Declared declared, const Attributes& attributes);
  void declare_static(Cursor& in, Declared declared, const Specifiers& specifiers,
                      const Attributes& attributes);
  /// Completes the type, if it is an array of unknown length.
  Initializer initializer(Cursor& in, Type& type);
  Initializer braced_list(Cursor in, Type& type);

  // statements.cpp
  void block_items(Cursor in);
  void statement(Cursor& in);
  void substatement(Cursor& in);
  bool label(Cursor& in);
  void if_statement(Cursor& in);
  void loop(Cursor& in, const std::optional<std::string>& unrolling);
  void switch_statement(Cursor& in);
  void jump(Cursor& in);
  void assembly(Cursor& in);
  Expression statement_expression(Cursor in);

  // expressions.cpp
  Expression whole_expression(Cursor in);
  Expression expression(Cursor& in);
  Expression assignment_expression(Cursor& in);
  /// Replaces `value` by a variable, which may be read later or twice, and returns its assignment.
  Expression saved(Expression& value);
  Expression conditional_expression(Cursor& in);
  Expression binary_expression(Cursor& in, Precedence lowest);
  Expression unary_expression(Cursor& in);
  Expression cast_expression(Cursor& in);
  Expression compound_literal(Cursor& in, Type type);
  Expression size_expression(Cursor& in);
  Expression postfix_expression(Cursor& in, Expression operand);
  Expression primary_expression(Cursor& in);
  Expression named_value(const Node& name);
  Expressions expression_list(Cursor in);
  std::int64_t integer_constant(Cursor& in);
  bool may_fuse() const { return contracts_ && !in_static_initializer_; }

  // calls.cpp
  Expression call(const Node& name, Cursor arguments);
  Expression call_defined(Definition& function, Expressions arguments);
  std::optional<Expression> compiler_builtin(const Node& name, Cursor arguments);
  std::optional<Expression> special_builtin(const std::string& name, const Expressions& arguments);
  Expression offset_of(Cursor in);
  /// A call that may wait, with its place for a target that tracks them: the turn of each loop, then its
  /// site.
  Expression marked(Expression call);

  Program& program_;
  const CompilerOptions& options_;
  const Target& target_;
  Instrumentation instrumentation_;
  Scopes scopes_;
  std::set<std::string> defined_functions_;  // anywhere in the file
  bool converts_addresses_ = false;          // anywhere in the file, in the way that PTX needs
  bool marks_places_ = false;
  std::vector<std::string> errors_;

  const Node* place_ = nullptr;
  Definition* current_ = nullptr;  // what is being defined
  Body* body_ = nullptr;
  bool contracts_;
  bool forbids_contraction_ = false;
  bool in_static_initializer_ = false;
  bool takes_address_ = false;           // within the operand of &
  std::vector<std::size_t> packing_{0};  // the stack of #pragma pack
  int nesting_ = 0;
};

}  // namespace polykern::translate
