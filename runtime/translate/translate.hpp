#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/source/signature.hpp"

// OpenCL C to C++17. A target adds a header with what is its own,
// and an entry point for each kernel.
namespace polykern::translate {

/// What an OpenCL compiler's options ask for, apart from macros and include folders.
struct CompilerOptions {
  int language_version = 120;
  bool contracts = true;          ///< Within an expression, unless a pragma forbids it.
  bool contracts_freely = false;  ///< Across statements too.
  bool fast_math = false;
  bool flushes_denormals = false;
  bool single_precision_constants = false;
  int most_registers = 0;  ///< 0 for no limit.
  /// One set of options serves every device, so it may hold some that are a vendor's own.
  std::vector<std::string> ignored{};
};

/// Throws BuildError for an unknown version of the language.
CompilerOptions compiler_options(std::string_view text);

/// The OpenCL extensions that translated code may use.
std::vector<std::string> extensions();
/// The macros that translated code starts with, beyond those of every OpenCL compiler.
source::Defines macros_for(const CompilerOptions& options);

struct Kernel {
  struct Parameter {
    source::ParameterKind kind;
    std::string name;
    std::string type{};  ///< In C++, as is `declaration`. An image has neither.
    std::string declaration{};
    bool is_writable_image = false;
  };

  std::string name;
  std::string symbol;  ///< In namespace `program`. It takes a `const cl::Item&`, then the parameters.
  std::string line_directive;
  std::vector<Parameter> parameters{};
  std::optional<std::array<std::size_t, 3>> required_group{};
  std::string refusal{};  ///< What it needs that no target has, with the file and line. It then has no code.
};

struct Translation {
  std::string text;  ///< The prelude, the target's header and the program.
  std::vector<Kernel> kernels;
  bool has_global_variables = false;  ///< Which each build of the program has its own copy of.
  bool forbids_contraction = false;   ///< Somewhere, by a pragma.
};

struct Target {
  std::string_view name;       ///< For messages.
  std::string_view header;     ///< Defines what prelude/base.h lists.
  std::size_t constant_bytes;  ///< Constants past this many go to global memory.
};

/// Translates the kernels of preprocessed source, or only the one named, with all that they use.
/// Throws BuildError, naming the file and line, if the source is not valid.
Translation translate(std::vector<source::Token> tokens, const CompilerOptions& options, const Target& target,
                      std::string_view only_kernel = {});

/// Changes whenever the prelude does.
std::string prelude_digest();

}  // namespace polykern::translate
