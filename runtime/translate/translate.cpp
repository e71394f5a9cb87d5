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

/// One unit of a program, preprocessed.
struct Unit {
  Unit(std::string_view text, const BuildOptions& given, const Target& target)
      : options(compiler_options(given.opencl_options)) {
    for (const std::string& option : options.ignored)
      warnings += fmt::format("warning: the OpenCL option {} has no effect on {}\n", option, target.name);
    file = source::group_brackets(with_known_pragmas(
        source::preprocess(text, macros_for(given, target), Language::opencl, {}, &warnings)));
  }

  CompilerOptions options;
  std::string warnings;
  source::Nodes file;
};

// The units are compiled together, so each liberty must be granted by all.
void restrict_to(CompilerOptions& whole, const CompilerOptions& unit) {
  whole.contracts &= unit.contracts;
  whole.contracts_freely &= unit.contracts_freely;
  whole.fast_math &= unit.fast_math;
  whole.flushes_denormals &= unit.flushes_denormals;
}

}  // namespace

std::string check_unit(const core::BuildRequest& request, const Target& target) {
  const Unit unit(request.text, request.options, target);
  Program program;
  Parser(program, unit.options, target, Instrumentation::none).parse(unit.file);
  return unit.warnings;
}

Translation translate(const core::BuildRequest& request, const Target& target) {
  std::vector<Unit> units;
  units.emplace_back(request.text, request.options, target);
  for (const ProgramUnit& unit : request.linked_units)
    units.emplace_back(unit.text, BuildOptions{.opencl_options = unit.opencl_options}, target);
  Program program;
  program.has_sub_groups =
      std::ranges::any_of(units, [](const Unit& unit) { return Parser::mentions(unit.file, "sub_group"); });
  CompilerOptions options = units.front().options;
  std::string warnings;
  for (Unit& unit : units) {
    for (const std::string& option : unit.options.ignored)
      core::log(LogLevel::warning, "the OpenCL option {} has no effect on {}", option, target.name);
    if (request.exact_arithmetic) unit.options.contracts = unit.options.contracts_freely = false;
    program.start_unit();
    Parser parser(program, unit.options, target, request.options.instrumentation);
    parser.parse(unit.file);
    if (parser.forbids_contraction()) unit.options.contracts_freely = false;
    restrict_to(options, unit.options);
    warnings += unit.warnings;
  }
  program.link();
  Program::Printed printed = program.print(target, request.specialization);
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
