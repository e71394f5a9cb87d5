#include "runtime/translate/translate.hpp"

#include "runtime/core/embedded.hpp"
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

Translation translate(std::vector<source::Token> tokens, const CompilerOptions& options, const Target& target,
                      std::string_view only_kernel) {
  const source::Nodes file = source::group_brackets(with_known_pragmas(std::move(tokens)));
  Program program;
  Parser parser(program, options);
  parser.parse(file);
  Program::Printed printed = program.print(target, only_kernel);
  printed.translation.forbids_contraction = parser.forbids_contraction();

  std::string prelude =
      prelude_part("base.h") + source::line_directive(1, "<prelude>/target").append(target.header);
  for (const char* part : {"half.h", "vectors.h", "integer.h", "math.h", "conversions.h", "relational.h",
                           "geometric.h", "memory.h", "atomics.h", "work_items.h"})
    prelude += prelude_part(part);
  if (printed.uses_images) prelude += prelude_part("texels.h") + prelude_part("images.h");
  if (printed.uses_collectives) prelude += prelude_part("collectives.h");
  printed.translation.text.insert(0, prelude);
  return std::move(printed.translation);
}

std::string prelude_digest() {
  std::string all;
  for (const core::EmbeddedFile& file : prelude_files()) all.append(file.text);
  return core::digest(all);
}

}  // namespace polykern::translate
