// `build`, which compiles the user's own files and runs nothing.
#include <polykern/build.hpp>

#include "invocation.hpp"

namespace polykern::cli {
namespace {

Device device_to_build_on(Invocation& invocation, const std::vector<std::string>& files) try {
  return invocation.kernel_device(files);
} catch (const UnsupportedError& error) {
  if (language_of({files.begin(), files.end()}) != Language::cuda) throw;
  throw UnsupportedError(
      fmt::format("{}\nTo build with no GPU, name an architecture, as in --for sm_90", error.what()));
}

BuildReport build_as_asked(Invocation& invocation) {
  const std::vector<std::string> files = invocation.texts("files");
  if (files.empty()) throw InputError("a file to build is needed; see `polykern build --help`");
  if (invocation.has("emit") && (invocation.text("emit").empty() || invocation.text("emit") == "-"))
    throw InputError("`emit` needs a file's name; standard output has the list of kernels");
  BuildJob job{.files = {files.begin(), files.end()},
               .options = invocation.build_options(),
               .emit = invocation.text("emit")};
  job.options.instantiations = invocation.texts("instantiate");
  job.timeout = invocation.real("timeout", job.timeout);
  if (!invocation.has("for")) return build(device_to_build_on(invocation, files), job, invocation.monitor);
  if (invocation.has("device")) throw InputError("give `for` or `device`, not both");
  if (invocation.texts("for").size() > 1)
    throw InputError("`for` takes one architecture: run `polykern build` once for each");
  return build_for(invocation.text("for"), job, invocation.monitor, invocation.runtime_options());
}

ExitStatus run_build(Invocation& invocation) {
  const BuildReport report = build_as_asked(invocation);
  Console& console = invocation.console;
  console.add_json(to_json(report));
  if (!report.warnings.empty()) console.note(fmt::format("{} warns:\n{}", report.compiler, report.warnings));
  console.print(to_text(report));
  if (!report.ok()) {
    std::string reasons;
    for (const auto& [name, reason] : report.refused) reasons += fmt::format("\n{}: {}", name, reason);
    throw UnsupportedError(fmt::format("no kernel can run on {}{}", report.target, reasons));
  }
  for (const auto& [name, reason] : report.refused)
    console.note(fmt::format("warning: {} cannot run on {}: {}", name, report.target, reason));
  const std::size_t count = report.kernels.size();
  console.summary(fmt::format("{} ({}): built in {}, with {} kernel{}", report.target, report.compiler,
                              describe_seconds(report.seconds), count == 0 ? "no" : std::to_string(count),
                              count == 1 ? "" : "s"));
  return kDone;
}

}  // namespace

Command build_command() {
  const std::vector<std::string> targets{"host",  "sm_75",  "sm_80",  "sm_86", "sm_89",
                                         "sm_90", "sm_90a", "sm_100", "sm_120"};
  return {
      "build",
      "Compile your own kernels without running them, even with no GPU",
      "common.cl blur.cl -D RADIUS=3 --for sm_90",
      {{"files", "FILE", "One program, in order: OpenCL C, or CUDA if a name ends in .cu", Kind::repeated,
        true},
       {"for", "ARCH",
        fmt::format("In place of a device: the host's C++ compiler, or an NVIDIA architecture. One of {} (or "
                    "any other)",
                    fmt::join(targets, ", ")),
        Kind::repeated, false, targets},
       {"defines", "NAME[=VALUE]", "Define a macro, as for a C compiler", Kind::repeated},
       {"include_folders", "FOLDER", "Look here for included files", Kind::repeated},
       {"opencl_options", "TEXT", "Options for the OpenCL compiler"},
       {"cuda_options", "TEXT", "Options for NVRTC"},
       {"instantiate", "NAME", "A CUDA kernel template to build, such as 'blur<float>'", Kind::repeated},
       {"emit", "FILE", "Save the source that the compiler is given: for CUDA and the host, the translation"},
       {"timeout", "SECONDS", "Give up on the compiler after this long (default 600)"}},
      run_build};
}

}  // namespace polykern::cli
