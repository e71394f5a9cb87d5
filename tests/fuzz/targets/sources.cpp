// Kernels' sources. Each stage is fed alone, which is quicker and gets past the earlier ones' refusals.
// Only `kernel` runs them all.
#include "runtime/core/encoding.hpp"
#include "runtime/core/text.hpp"
#include "runtime/cpu/target/translation.hpp"
#include "runtime/cuda/target/translation.hpp"
#include "runtime/source/branches.hpp"
#include "runtime/source/group_window.hpp"
#include "runtime/source/includes.hpp"
#include "runtime/source/join.hpp"
#include "runtime/source/kernels.hpp"
#include "runtime/source/lexer.hpp"
#include "runtime/source/private_arrays.hpp"
#include "runtime/translate/parser.hpp"
#include "tests/fuzz/targets.hpp"

namespace polykern::test::fuzz {
namespace {

// Parts the files of a program, or its units.
constexpr char kNextFile = '\f';

// The files are 0.h, 1.h and so on. The first is the one built.
std::string expanded(std::string_view bytes) {
  const std::vector<std::string> files = core::split(bytes, kNextFile);
  const auto resolve = [&](std::string_view name, std::string_view, bool) -> std::optional<source::File> {
    const std::size_t number = name.empty() ? files.size() : static_cast<std::size_t>(name[0] - '0');
    if (number >= files.size()) return std::nullopt;
    return source::File{std::to_string(number) + ".h", files[number]};
  };
  return source::expand_includes({"0.h", files[0]}, resolve);
}

std::vector<source::Token> tokens_of(std::string_view text, Language language = Language::opencl) {
  return source::tokenize(text, language, std::make_shared<const std::string>("0.h"), 1);
}

Language language_in(std::string_view text) {
  return core::contains(text, "__global__") ? Language::cuda : Language::opencl;
}

void includes(std::string_view bytes) {
  source::branch_probe(expanded(core::TextDecoder("0.h").to_utf8(bytes)), Language::opencl);
}

void macros(std::string_view bytes) {
  source::preprocess(bytes, {}, language_in(bytes));
  source::branches_depend_on_compiler(bytes, {}, language_in(bytes));
}

void signature(std::string_view bytes) {
  const Language language = language_in(bytes);
  source::parse_signatures(source::group_brackets(tokens_of(bytes, language)), language);
}

// What rewrites a program for a driver.
void rewriter(std::string_view bytes) {
  std::vector<source::Nodes> units;
  for (const std::string& unit : core::split(bytes, kNextFile))
    units.push_back(source::group_brackets(tokens_of(unit)));
  const std::vector<source::Token> whole = tokens_of(source::join_units(std::move(units)));
  source::largest_private_array(whole);
  source::with_group_window(whole, "k");
}

void translator(std::string_view bytes) {
  const translate::Target& target =
      bytes.size() % 2 == 0 ? cpu::translation_target() : cuda::translation_target();
  const translate::CompilerOptions options{.language_version = 300};
  std::vector<source::Nodes> units;
  for (const std::string& unit : core::split(bytes, kNextFile))
    units.push_back(source::group_brackets(tokens_of(unit)));
  translate::Program program;
  for (const source::Nodes& unit : units) {
    program.start_unit();
    translate::Parser(program, options, target, Instrumentation::none).parse(unit);
  }
  program.link();
  program.print(target, {});
}

void kernel(std::string_view bytes) {
  const std::string text = expanded(bytes);
  const Language language = language_in(bytes);
  for (const source::KernelSignature& found : source::parse_signatures(text, {}, language)) {
    if (found.is_template) accepted([&] { source::resolve_signature(text, {}, found.name + "<float, 3>"); });
  }
  if (language == Language::opencl) cuda::translated({.text = text});
}

const Registration kSources{{"includes", includes}, {"kernel", kernel},       {"macros", macros},
                            {"rewriter", rewriter}, {"signature", signature}, {"translator", translator}};

}  // namespace
}  // namespace polykern::test::fuzz
