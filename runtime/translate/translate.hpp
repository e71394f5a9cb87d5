#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/driver.hpp"
#include "runtime/source/signature.hpp"

// OpenCL C to C++17. A target adds a header with what is its own, and an entry point for each kernel.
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

struct Target {
  std::string_view name;       ///< For messages.
  std::string header;          ///< Defines what prelude/base.h lists.
  std::string overloads{};     ///< Follows the prelude.
  source::Defines macros;      ///< Its own.
  std::size_t constant_bytes;  ///< Constants past this many go to global memory.
  bool is_cuda = false;        ///< Then inline PTX and `cuda_options` apply.
  /// Its work-items take turns, so it must be told which of a sub-group's are at the same place.
  bool tracks_places = false;
};

/// Every macro that a source starts with, beyond those of every OpenCL compiler.
source::Defines macros_for(const BuildOptions& options, const Target& target);

/// What a function, or a kernel with all that it calls, asks of its target.
struct Needs {
  bool collectives = false;   ///< Sub-group or work-group functions.
  bool synchronizes = false;  ///< It calls a barrier, a fence or the like.
  bool waits = false;         ///< For other work-items.
  bool sees_group = false;    ///< It can tell which work-group it is in.
  std::size_t local_bytes = 0;

  void add(const Needs& more);
};

struct Kernel {
  struct Parameter {
    source::ParameterKind kind;
    std::string name;
    std::string type{};         ///< In C++. An image's is made from a `cl::ImageArgument`.
    std::string declaration{};  ///< Of any but an image.
    std::uint32_t format = 0;   ///< What an image or a sampler is built for; 0 for any.
  };

  std::string name;
  std::string symbol;  ///< In namespace `program`. It takes a `const cl::Item&`, then the parameters.
  std::string line_directive;
  std::vector<Parameter> parameters{};
  std::optional<std::array<std::size_t, 3>> required_group{};
  Needs needs{};
  std::string
      refusal{};  ///< What it needs that the target lacks, with the file and line. It then has no code.
};

struct Translation {
  std::string text;  ///< The prelude, the target's header and the program.
  std::vector<Kernel> kernels;
  /// The symbols of those that may be written. A second build would have its own, so a program with any is
  /// never specialized.
  std::vector<std::string> global_variables;
  std::size_t global_variable_bytes = 0;
  CompilerOptions options;  ///< As the request and the source's pragmas leave them.
  std::string warnings;
};

/// Translates a request's kernels, or the one that it is specialized for, with all that they use.
/// Throws BuildError, naming the file and line, if the source is not valid.
Translation translate(const core::BuildRequest& request, const Target& target);

/// Reads a request's text alone, in which what other units define may be missing. Returns the warnings, and
/// throws as `translate` does.
std::string check_unit(const core::BuildRequest& request, const Target& target);

/// The `extern "C"` name of a kernel's entry point.
std::string entry_symbol(std::string_view kernel_name);

/// Changes whenever the prelude does.
std::string prelude_digest();

}  // namespace polykern::translate
