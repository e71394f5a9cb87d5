#include "runtime/cpu/library.hpp"

#include <fmt/core.h>

#include <polykern/error.hpp>

#include "runtime/core/json.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cpu/target/translation.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/process.hpp"

namespace polykern::cpu {

POLYKERN_JSON(KernelLibrary::Function, parameters, required_group, waits, local_bytes, frame_bytes,
              stack_bytes, refusal)
POLYKERN_JSON(KernelLibrary, code, functions, global_variable_bytes, flushes_denormals)

namespace {

std::vector<std::string> compiler_flags(const translate::CompilerOptions& options,
                                        Instrumentation instrumentation, const Toolchain& toolchain) {
  // Kernels cast pointers freely, and OpenCL has neither errno nor floating-point traps.
  std::string flags =
      "-std=c++20 -shared -pipe -fvisibility=hidden -fno-exceptions -fno-rtti -fsigned-char "
      "-fno-strict-aliasing -fno-math-errno -fno-trapping-math -fno-finite-loops -fno-stack-protector "
      "-fstack-usage -U_FORTIFY_SOURCE -Wl,--as-needed "
      "-Wno-psabi -Wno-attributes -Wno-format-security -Wno-overflow";
  // On Windows the library may need none of the compiler's DLLs, and g++ does not align the vectors that it
  // spills.
  flags += toolchain.is_for_windows() ? " -static" : " -fPIC";
  if (toolchain.is_for_windows() && !toolchain.is_clang()) flags += " -Wa,-muse-unaligned-vector-move";
  // The translator fuses what OpenCL C allows. The compiler would fuse across statements too.
  flags += options.contracts_freely ? " -ffp-contract=fast" : " -ffp-contract=off";
  flags += toolchain.is_clang()
               ? " -fno-caret-diagnostics -fno-show-column -fbracket-depth=2048 -Wno-unused-value "
                 "-Wno-parentheses -Wno-pass-failed -Wno-c++11-narrowing"
               : " -fno-diagnostics-show-caret -fno-show-column";
  // From an overflow in one work-item, g++ would conclude that the loop over them ends sooner.
  if (!toolchain.is_clang()) flags += " -fno-aggressive-loop-optimizations";
  if (toolchain.defines("__AVX512F__")) flags += " -mprefer-vector-width=512";
  switch (instrumentation) {
    case Instrumentation::none:
      // A call stops the loop over work-items from being vectorized.
      flags += toolchain.is_clang() ? " -O3 -s -mllvm -inline-threshold=1000" : " -O3 -s -finline-limit=2000";
      // g++ ignores `#pragma unroll`, and by default leaves a private array of a few vectors in memory.
      if (!toolchain.is_clang())
        flags += " --param=max-completely-peeled-insns=1000 --param=sra-max-scalarization-size-Ospeed=1024";
      break;
    case Instrumentation::debugger:
      flags += " -O0 -g";
      break;
    case Instrumentation::sanitizers:
      // An optimizer would move a bad load under a later guard, or drop it. A conversion that is out of range
      // gives some value in OpenCL C. AddressSanitizer says more than object-size.
      flags +=
          " -O0 -g -fsanitize=address,undefined "
          "-fno-sanitize=float-cast-overflow,object-size,vptr -fno-sanitize-recover=all";
      if (toolchain.is_clang()) flags += " -shared-libasan";
  }
  return core::words(flags);
}

// The kernel whose entry point a line names, if any. The longest name wins, since one may contain another.
KernelLibrary::Function* owner_of_frame(KernelLibrary& library, std::string_view line) {
  KernelLibrary::Function* owner = nullptr;
  std::size_t longest = 0;
  for (auto& [name, function] : library.functions) {
    const std::string symbol = translate::entry_symbol(name) + "_items";
    if (symbol.size() <= longest || !core::contains(line, symbol)) continue;
    owner = &function;
    longest = symbol.size();
  }
  return owner;
}

// From the compiler's list of frames, in which a line is a function, a tab and its bytes. OpenCL C has no
// recursion, so no call needs more than their sum.
void add_stack_usage(KernelLibrary& library, std::string_view frames) {
  std::size_t shared_bytes = 0;
  for (const std::string& line : core::split(frames, '\n')) {
    const std::vector<std::string> fields = core::split(line, '\t');
    if (fields.size() < 3) continue;
    KernelLibrary::Function* const owner = owner_of_frame(library, line);
    (owner != nullptr ? owner->frame_bytes : shared_bytes) += std::stoull(fields[fields.size() - 2]);
  }
  for (auto& [name, function] : library.functions) function.stack_bytes = function.frame_bytes + shared_bytes;
}

}  // namespace

std::string KernelLibrary::serialized() const {
  std::string bytes;
  core::Json::to_cbor(*this, bytes);
  return bytes;
}

KernelLibrary KernelLibrary::deserialized(std::string_view bytes) try {
  return core::Json::from_cbor(bytes);
} catch (const core::Json::exception&) {
  throw BuildError("a cached library is in another format");
}

KernelLibrary compile_library(const core::BuildRequest& request, const Toolchain& toolchain) {
  translate::Translation translation;
  try {
    translation = translated(request);
  } catch (const BuildError& error) {
    throw BuildError(fmt::format("{} did not build for the host:\n{}", request.name, error.what()));
  }
  const os::ScratchFolder folder;
  const std::filesystem::path source = folder.path() / "program.cpp";
  const std::filesystem::path object = folder.path() / "program.so";
  os::write_file(source, translation.text);
  std::vector<std::string> arguments =
      compiler_flags(translation.options, request.options.instrumentation, toolchain);
  arguments.insert(arguments.end(), {source.string(), "-o", object.string()});
  const Toolchain::Output output = toolchain.run(arguments);
  const std::string_view log = core::trimmed(output.errors);
  if (!output.failure.empty()) {
    throw BuildError(fmt::format("{} did not build for the host: {} {}\n{}", request.name, toolchain.name(),
                                 core::contains(log, "error") ? "found errors" : output.failure, log));
  }
  if (!log.empty()) core::log(LogLevel::info, "building {} for the host:\n{}", request.name, log);

  KernelLibrary library{.code = os::read_file(object),
                        .global_variable_bytes = translation.global_variable_bytes,
                        .flushes_denormals = translation.options.flushes_denormals,
                        .warnings = translation.warnings.append(log)};
  for (translate::Kernel& kernel : translation.kernels) {
    KernelLibrary::Function& function =
        library.functions[kernel.name] = {.required_group = kernel.required_group,
                                          .waits = kernel.needs.waits,
                                          .local_bytes = kernel.needs.local_bytes,
                                          .refusal = std::move(kernel.refusal)};
    for (const translate::Kernel::Parameter& parameter : kernel.parameters)
      function.parameters.push_back(parameter.name);
  }
  const std::vector<std::filesystem::path> made = os::entries_of(folder.path());
  const auto frames = std::ranges::find(made, ".su", &std::filesystem::path::extension);
  if (frames == made.end())
    throw BuildError(fmt::format("{} did not say how much stack {} needs (-fstack-usage)", toolchain.name(),
                                 request.name));
  add_stack_usage(library, os::read_file(*frames));
  return library;
}

}  // namespace polykern::cpu
