#include "runtime/translate/translate.hpp"

#include "runtime/core/embedded.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/text.hpp"
#include "runtime/source/lines.hpp"
#include "runtime/translate/parser.hpp"

namespace polykern::translate {

/// runtime/translate/prelude.
std::span<const core::EmbeddedFile> prelude_files();

namespace {

std::string prelude_part(const std::string& name) {
  return source::line_directive(1, "<prelude>/" + name)
      .append(core::find_embedded(prelude_files(), "runtime/translate/prelude/" + name).value());
}

}  // namespace

Translation translate(const core::BuildRequest& request, const Target& target) {
  CompilerOptions options = compiler_options(request.options.opencl_options);
  if (request.exact_arithmetic) options.contracts = options.contracts_freely = false;
  std::string warnings;
  for (const std::string& option : options.ignored) {
    const std::string warning = fmt::format("the OpenCL option {} has no effect on {}", option, target.name);
    core::log(LogLevel::warning, "{}", warning);
    warnings += fmt::format("warning: {}\n", warning);
  }
  const source::Nodes file = source::group_brackets(with_known_pragmas(source::preprocess(
      request.text, macros_for(request.options, target), Language::opencl, {}, &warnings)));
  Program program;
  Parser parser(program, options, target, request.options.instrumentation);
  parser.parse(file);
  Program::Printed printed = program.print(target, request.specialization);
  if (parser.forbids_contraction()) options.contracts_freely = false;
  printed.translation.options = options;
  printed.translation.warnings = std::move(warnings);

  std::string prelude =
      prelude_part("base.h") + source::line_directive(1, "<prelude>/target").append(target.header);
  for (const char* part : {"half.h", "vectors.h", "integer.h", "math.h", "conversions.h", "relational.h",
                           "geometric.h", "memory.h", "atomics.h", "work_items.h"})
    prelude += prelude_part(part);
  prelude += target.overloads;
  if (printed.uses_images) prelude += prelude_part("texels.h") + prelude_part("images.h");
  if (printed.uses_collectives) prelude += prelude_part("collectives.h");
  printed.translation.text.insert(0, prelude);
  return std::move(printed.translation);
}

std::string entry_symbol(std::string_view kernel_name) {
  // PTX takes only ASCII.
  const bool is_ascii =
      std::ranges::all_of(kernel_name, [](char letter) { return static_cast<unsigned char>(letter) < 0x80; });
  return fmt::format("cl_{}_kernel", is_ascii ? std::string(kernel_name) : core::digest(kernel_name));
}

std::string prelude_digest() {
  std::string all;
  for (const core::EmbeddedFile& file : prelude_files()) all.append(file.text);
  return core::digest(all);
}

}  // namespace polykern::translate
