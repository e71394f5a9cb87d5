#include "runtime/cpu/toolchain.hpp"

#include <fmt/core.h>

#include <limits>
#include <polykern/error.hpp>

#include "runtime/core/text.hpp"
#include "runtime/os/advice.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/process.hpp"
#include "runtime/os/system.hpp"

namespace polykern::cpu {
namespace {

[[noreturn]] void refuse_toolchain(std::string_view why) {
  throw UnsupportedError(
      fmt::format("kernels on openmp and serial need a C++ compiler, and {}: install g++ ({}) "
                  "or clang, name one in CXX, or use an OpenCL or CUDA device",
                  why, os::advice::kInstallCompiler));
}

// CXX is one path, or as in make, a command with options.
std::vector<std::string> compiler_command() {
  const std::string chosen = os::environment("CXX");
  std::vector<std::string> words =
      os::find_program(chosen).empty() ? core::words(chosen) : std::vector{chosen};
  for (const std::string& name :
       words.empty() ? std::vector<std::string>{"c++", "g++", "clang++"} : std::vector{words[0]}) {
    const std::filesystem::path program = os::find_program(name);
    if (program.empty()) continue;
    words.resize(std::max<std::size_t>(words.size(), 1));
    words[0] = program.string();
    return words;
  }
  refuse_toolchain(words.empty() ? "there is no c++ on the PATH"
                                 : fmt::format("CXX names {}, which is not there", words[0]));
}

}  // namespace

Toolchain::Toolchain() : command_(compiler_command()) {
  // The macros name the compiler's version and each instruction set that it will use.
  const Output output = run({"-E", "-dM", "-x", "c++", "-"});
  macros_ = output.printed;
  std::erase(macros_, '\r');
  if (!output.failure.empty() || !defines("__GNUC__")) {
    refuse_toolchain(output.failure.empty() ? command_[0] + " is neither g++ nor clang"
                                            : core::trimmed(fmt::format("{} {} {}", command_[0],
                                                                        output.failure, output.errors)));
  }
  name_ = is_clang() ? fmt::format("clang {}.{}.{}", value_of("__clang_major__"), value_of("__clang_minor__"),
                                   value_of("__clang_patchlevel__"))
                     : fmt::format("g++ {}.{}.{}", value_of("__GNUC__"), value_of("__GNUC_MINOR__"),
                                   value_of("__GNUC_PATCHLEVEL__"));
  std::vector<std::string> parts = core::split(macros_, '\n');
  std::ranges::sort(parts);
  parts.insert(parts.end(), {core::joined(command_), os::file_identity(command_[0]), os::processor().name});
  identity_ = core::digest(core::joined(parts));
}

std::filesystem::path Toolchain::sanitizer_library() const {
  if (!os::kHasSanitizers) throw UnsupportedError("this system has no sanitizers");
  const std::string clangs =
      fmt::format("libclang_rt.asan-{}.so", defines("__x86_64__") ? "x86_64" : "aarch64");
  for (const std::string& name : is_clang() ? std::vector<std::string>{clangs, "libclang_rt.asan.so"}
                                            : std::vector<std::string>{"libasan.so"}) {
    std::error_code missing;
    const std::filesystem::path found =
        std::filesystem::canonical(core::trimmed(run({"-print-file-name=" + name}).printed), missing);
    if (!missing) return found;
  }
  throw UnsupportedError(
      fmt::format("the sanitizers of {} are not installed: the package is {}", name_,
                  is_clang() ? "libclang-rt-dev or compiler-rt" : "libasan, with libubsan"));
}

Toolchain::Output Toolchain::run(const std::vector<std::string>& arguments) const {
  const os::ScratchFolder folder;
  // The user's options come last, so that they win. A sanitizer that this process preloads is not for the
  // compiler.
  os::Process process{
      .words = command_,
      .variables = {{"LD_PRELOAD", ""}, {"LC_ALL", "C"}, {os::kTemporaryVariable, folder.path().string()}},
      .output = folder.path() / "output",
      .errors = folder.path() / "errors",
      .seconds = std::numeric_limits<double>::infinity()};
  const auto options = std::find_if(process.words.begin() + 1, process.words.end(),
                                    [](const std::string& word) { return word.starts_with('-'); });
  process.words.insert(process.words.insert(options, "-march=native") + 1, arguments.begin(),
                       arguments.end());
  const std::string failure = os::Child(process).wait([] { return false; }).value();
  return {failure, os::read_file(process.output), os::read_file(process.errors)};
}

std::string Toolchain::value_of(std::string_view macro) const {
  const std::string definition = fmt::format("#define {} ", macro);
  const std::size_t found = macros_.find(definition);
  if (found == std::string::npos) return {};
  const std::size_t start = found + definition.size();
  return macros_.substr(start, macros_.find('\n', start) - start);
}

}  // namespace polykern::cpu
