#pragma once

#include <polykern/results.hpp>

// Compiling your own files without running them. The compiler runs in a worker process, so its crash or hang
// is an error here, and it always runs: no cached program hides a warning. See docs/guides/build.md.

namespace polykern {

struct BuildJob {
  std::vector<std::filesystem::path> files;  ///< One program, in order. It is CUDA if one ends in .cu.
  BuildOptions options{};
  /// Where to save the source that the compiler is given, even if it then fails. It may not be an input.
  std::filesystem::path emit{};
  double timeout = 600;  ///< Seconds.
};

/// What is not known is empty.
struct BuiltKernel {
  struct Parameter {
    std::string name;
    std::string type;  ///< As written, after macros: "__global const real*".
  };

  std::string name;
  std::optional<std::vector<Parameter>> parameters{};
  std::optional<unsigned> registers{};
  std::size_t local_memory_bytes = 0;  ///< What it declares, without that of `__local` parameters.
  std::optional<std::size_t> private_memory_bytes{};
  std::optional<std::size_t> spilled_bytes{};
};

struct BuildReport {
  /// A kernel that needs what the target lacks. The program's other kernels are not affected.
  struct Refusal {
    std::string name;
    std::string reason;
  };

  std::string target;                  ///< The device's id, or the architecture.
  std::string compiler;                ///< Such as "NVRTC 13.0".
  std::vector<BuiltKernel> kernels{};  ///< In the order of the source.
  std::vector<Refusal> refused{};
  std::string warnings{};  ///< The compiler's.
  double seconds = 0;

  /// False if the program has kernels, and every one was refused.
  bool ok() const { return !kernels.empty() || refused.empty(); }
};

/// Throws BuildError, with the compiler's message, if the program does not compile.
POLYKERN_API BuildReport build(const Device& device, const BuildJob& job, const Monitor& monitor = {});

/// As `build`, for one of NVIDIA's architectures, such as "sm_90". It needs NVRTC, and no GPU or driver.
/// "host" is this machine's C++ compiler, as `openmp` and `serial` use it.
POLYKERN_API BuildReport build_for(std::string_view architecture, const BuildJob& job,
                                   const Monitor& monitor = {}, const RuntimeOptions& options = {});

/// A table of the kernels that were built, and a list of those refused.
POLYKERN_API std::string to_text(const BuildReport& report);
POLYKERN_API std::string to_json(const BuildReport& report);

}  // namespace polykern
