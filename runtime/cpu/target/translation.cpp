#include "runtime/cpu/target/translation.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "runtime/core/embedded.hpp"
#include "runtime/core/text.hpp"
#include "runtime/source/lines.hpp"

namespace polykern::cpu {

/// The headers of this folder, and the math for Windows.
std::span<const core::EmbeddedFile> host_target_files();

namespace {

std::string headers(std::initializer_list<std::string> names) {
  std::string header;
  for (const std::string& name : names) {
    const std::filesystem::path path =
        ("runtime/cpu/target" / std::filesystem::path(name)).lexically_normal();
    header += source::line_directive(1, "<prelude>/" + path.filename().string());
    header += core::find_embedded(host_target_files(), path.generic_string()).value();
  }
  return header;
}

// Two functions, since only as parameters can pointers be declared not to overlap. That lets the compiler
// vectorize. It would also keep values across a barrier or a fence.
std::string entry_point(const translate::Kernel& kernel, bool may_overlap) {
  using source::ParameterKind;
  const char* exclusive = may_overlap || kernel.needs.synchronizes || kernel.needs.waits ? "" : "__restrict ";
  std::string parameters;
  std::string values;
  std::string arguments;
  for (std::size_t index = 0; const translate::Kernel::Parameter& parameter : kernel.parameters) {
    const auto value = [&](std::string_view type) {
      return fmt::format("cl::argument<{}>(work, {})", type, index);
    };
    const std::string name = fmt::format("argument{}_cl0", index);
    if (parameter.kind == ParameterKind::image) {
      parameters += fmt::format(", void *{1}{0}, cl::ImageArgument image_{0}", name, exclusive);
      values += fmt::format(", {0}.texels, {0}", value("cl::ImageArgument"));
      arguments += fmt::format(", {1}{{image_{0}.with_texels({0})}}", name, parameter.type);
    } else {
      const bool is_pointer =
          parameter.kind != ParameterKind::value && parameter.kind != ParameterKind::sampler;
      parameters += fmt::format(", cl::Same<{}> {}{}", parameter.type, is_pointer ? exclusive : "", name);
      values += ", " + (parameter.kind == ParameterKind::local
                            ? fmt::format("({})(work.local_memory + {})", parameter.type, value("cl::ulong"))
                            : value(parameter.type));
      arguments += ", " + (parameter.format != 0 ? fmt::format("{:#x}", parameter.format) : name);
    }
    ++index;
  }
  const bool waits = kernel.needs.waits;
  return fmt::format(
      "CL_NOINLINE void {symbol}_items(cl::abi::{runner} &runner_cl0{parameters}) {{\n"
      "  cl::{run}(runner_cl0, cl::first_item<{required}>({work}),\n"
      "    [&](const cl::Item &item_cl0) CL_ALWAYS_INLINE {{ {kernel}(item_cl0{arguments}); }});\n"
      "}}\n"
      "CL_EXPORT void {symbol}(cl::abi::{runner} &runner_cl0) {{\n"
      "  const cl::abi::Work &work = {work};\n"
      "  {symbol}_items(runner_cl0{values});\n"
      "}}\n",
      fmt::arg("symbol", translate::entry_symbol(kernel.name)), fmt::arg("kernel", kernel.symbol),
      fmt::arg("runner", waits ? "Fiber" : "Work"),
      fmt::arg("work", waits ? "*runner_cl0.work" : "runner_cl0"),
      fmt::arg("run", waits ? "run_as_fiber" : fmt::format("run_in_loops<{}>", kernel.needs.sees_group)),
      fmt::arg("required",
               kernel.required_group ? fmt::to_string(fmt::join(*kernel.required_group, ", ")) : ""),
      fmt::arg("parameters", parameters), fmt::arg("values", values), fmt::arg("arguments", arguments));
}

}  // namespace

const translate::Target& translation_target() {
  // Never destroyed, as no table of the translator is: a program may build while it exits.
  static const auto& host = *new translate::Target{
      .name = "the host",
      .header = headers({"../../os/windows/math/system_math.h", "abi.h", "target.h", "fiber_switch.h",
                         "elementary.h", "libm.h", "rounding.h", "items.h"}),
      .overloads = headers({"wide_vectors.h"}),
      .macros = {{"__POLYKERN_HOST__", "1"}},
      .constant_bytes = SIZE_MAX,
      .tracks_places = true};
  return host;
}

translate::Translation translated(const core::BuildRequest& request) {
  translate::Translation translation = translate::translate(request, translation_target());
  const bool is_conservative = request.specialization.is_conservative ||
                               !translation.global_variables.empty() ||
                               request.options.instrumentation != Instrumentation::none;
  std::string& text = translation.text;
  if (is_conservative) text.insert(0, "#define CL_CONSERVATIVE\n");
  if (request.options.instrumentation != Instrumentation::none) text.insert(0, "#define CL_INSTRUMENTED\n");
  if (request.options.instrumentation == Instrumentation::sanitizers)
    text.insert(0, "#define CL_SANITIZED\n");

  text += source::line_directive(1, "<prelude>/entry points") + "namespace program {\n";
  for (const translate::Kernel& kernel : translation.kernels) {
    if (kernel.refusal.empty()) text += entry_point(kernel, is_conservative);
  }
  text += "}\nbool cl::target::is_program_variable(const volatile void *p) {\n  return false";
  for (const std::string& variable : translation.global_variables)
    text += fmt::format(" || holds({{ulong(&program::{0}), sizeof program::{0}}}, p)", variable);
  text += ";\n}\n";
  return translation;
}

source::Defines translation_macros(const BuildOptions& options) {
  return translate::macros_for(options, translation_target());
}

std::string translation_digest() {
  return core::digest(translate::prelude_digest() + translation_target().header +
                      translation_target().overloads);
}

}  // namespace polykern::cpu
