#include "runtime/translate/program.hpp"

#include <fmt/core.h>

#include <set>

#include "runtime/core/text.hpp"
#include "runtime/source/lines.hpp"
#include "runtime/translate/expression.hpp"
#include "runtime/translate/formats.hpp"

namespace polykern::translate {
namespace {

using Definitions = std::set<const Definition*>;

constexpr std::string_view kReservedNames =
    "alignas alignof and and_eq asm assert bitand bitor bool catch char8_t char16_t char32_t class compl "
    "concept "
    "const_cast consteval constexpr constinit co_await co_return co_yield decltype delete dynamic_cast "
    "explicit export "
    "false friend linux mutable namespace new noexcept not not_eq NULL nullptr offsetof operator or or_eq "
    "protected "
    "public reinterpret_cast requires static_assert static_cast template this thread_local throw true try "
    "typeid "
    "typename unix using va_arg va_copy va_end va_start virtual wchar_t xor xor_eq";

// C++ compilers differ in which other characters they take.
std::string in_ascii(std::string_view name) {
  std::string symbol;
  for (const char letter : name) {
    const bool is_plain = letter != '$' && static_cast<unsigned char>(letter) < 0x80;
    symbol += is_plain ? std::string(1, letter) : fmt::format("_x{:x}", static_cast<unsigned char>(letter));
  }
  return symbol;
}

bool is_function(const Definition& definition) { return definition.type.is(Type::Kind::function); }

std::string directive_at(const source::Node& place) {
  return source::line_directive(place.line, *place.file);
}

bool takes_images(const Definition& function) {
  return std::ranges::any_of(*function.type.parameters,
                             [](const Declared& parameter) { return parameter.type.is(Type::Kind::image); });
}

/// Adds all that `root` needs to `needed`, unless some of it is refused: then returns why.
std::string reach(const Definition& root, Definitions& needed) {
  Definitions found{&root};
  for (std::vector<const Definition*> pending{&root}; !pending.empty();) {
    const Definition& definition = *pending.back();
    pending.pop_back();
    if (!definition.refusal.empty()) return definition.refusal;
    for (const auto& [used, place] : definition.uses) {
      if (!used->text && used->refusal.empty())
        source::fail_at(*place, fmt::format("'{}' is declared, but never defined", used->place->text));
      if (!needed.contains(used) && found.insert(used).second) pending.push_back(used);
    }
  }
  needed.merge(found);
  return {};
}

/// Those that are needed, with each variable after those that its initializer names, perhaps in another unit.
std::vector<const Definition*> in_order_of_use(const std::vector<const Definition*>& all,
                                               Definitions needed) {
  std::vector<const Definition*> ordered;
  const auto add = [&](const auto& add_first, const Definition* definition) -> void {
    if (needed.erase(definition) == 0) return;
    if (!is_function(*definition)) {
      for (const auto& use : definition->uses) add_first(add_first, use.first);
    }
    ordered.push_back(definition);
  };
  for (const Definition* definition : all) add(add, definition);
  return ordered;
}

/// The variables that another's initializer names. NVRTC takes a pointer in constant memory to be to global
/// memory.
Definitions named_by_initializers(const Definitions& needed) {
  Definitions named;
  for (const Definition* definition : needed) {
    if (is_function(*definition) || definition->is_alias) continue;
    for (const auto& [used, place] : definition->uses)
      named.insert(used->is_alias ? used->uses.front().first : used);
  }
  return named;
}

Needs needs_of(const Definition& function) {
  Definitions reached;
  reach(function, reached);
  Needs all;
  for (const Definition* definition : reached) all.add(definition->needs);
  return all;
}

// With `restrict`, a compiler keeps a value across a barrier, and misses what other work-items write.
bool may_restrict(const Definition& function, const Type& pointer) {
  if (!pointer.qualifiers.is_restrict || !pointer.is_pointer()) return false;
  return is_read_only(*pointer.inner) || !needs_of(function).synchronizes;
}

std::string inlining_of(const Definition& function) {
  if (function.is_kernel) return "static CL_INLINE";
  const bool waits = function.may_wait && function.inlining != "CL_NOINLINE" && needs_of(function).waits;
  return (waits ? "CL_WAITS " : "") + std::string(function.inlining);
}

// An image's format is part of its type, so a function that takes images is a template.
std::string function_head(const Definition& function) {
  std::vector<std::string> image_types;
  std::string parameters = fmt::format("const cl::Item &{}", kItem);
  for (std::size_t index = 0; const Declared& parameter : *function.type.parameters) {
    const std::string symbol = parameter_symbol(parameter, index++);
    if (parameter.type.is(Type::Kind::image)) {
      image_types.push_back(fmt::format("class Image{}_cl0", index));
      parameters += fmt::format(", Image{}_cl0 {}", index, symbol);
    } else {
      Type type = parameter.type;
      type.qualifiers.is_restrict = may_restrict(function, type);
      parameters += ", " + spelled(type, symbol);
    }
  }
  return fmt::format(
      "{}{} auto {}({}) -> {}", image_types.empty() ? "" : "template <" + core::joined(image_types) + "> ",
      inlining_of(function), function.symbol, parameters, spelled(unqualified(*function.type.inner)));
}

source::ParameterKind parameter_kind(const Type& type) {
  using enum source::ParameterKind;
  if (type.is(Type::Kind::image)) return image;
  if (type.is(Type::Kind::sampler)) return sampler;
  if (!type.is_pointer()) return value;
  const Space space = innermost(*type.inner).qualifiers.space;
  return space == Space::local ? local : space == Space::constant ? constant_buffer : global_buffer;
}

// Without `formats`, images and samplers are the usual ones.
std::vector<Kernel::Parameter> kernel_parameters(const Definition& kernel,
                                                 std::span<const std::uint32_t> formats,
                                                 bool takes_any_format) {
  const auto next_format = [&](std::uint32_t usual) -> std::uint32_t {
    if (takes_any_format) return 0;
    return formats.empty() ? usual : std::exchange(formats, formats.subspan(1)).front();
  };
  std::vector<Kernel::Parameter> parameters;
  for (const Declared& declared : *kernel.type.parameters) {
    Kernel::Parameter parameter{parameter_kind(declared.type), parameter_symbol(declared, parameters.size())};
    if (parameter.kind == source::ParameterKind::sampler) parameter.format = next_format(kUsualSampler);
    if (parameter.kind == source::ParameterKind::image) {
      parameter.format = next_format(kUsualImageFormat);
      parameter.type = fmt::format("cl::Image<{:#x}, {}>", parameter.format,
                                   declared.type.qualifiers.access != source::Access::read_only);
    } else {
      // Nothing may write to a constant buffer during a launch, so its loads can take a read-only path.
      const bool is_restrict =
          may_restrict(kernel, declared.type) || parameter.kind == source::ParameterKind::constant_buffer;
      parameter.type = spelled(unqualified(declared.type));
      parameter.declaration =
          spelled(qualified(unqualified(declared.type), {.is_restrict = is_restrict}), parameter.name);
    }
    parameters.push_back(std::move(parameter));
  }
  return parameters;
}

}  // namespace

void Needs::add(const Needs& more) {
  collectives |= more.collectives;
  synchronizes |= more.synchronizes;
  waits |= more.waits;
  sees_group |= more.sees_group;
  local_bytes += more.local_bytes;
}

std::string local_symbol(std::string_view name) {
  static const auto& reserved = *new auto([] {
    const std::vector<std::string> words = core::words(kReservedNames);
    return std::set<std::string, std::less<>>(words.begin(), words.end());
  }());
  // Generated names end in _cl and a number.
  const bool looks_generated = name.substr(0, name.find_last_not_of("0123456789") + 1).ends_with("_cl");
  const bool may_be_macro = std::ranges::any_of(std::array{"_", "CL_", "CU", "cuda", "NV"},
                                                [&](const char* start) { return name.starts_with(start); });
  const std::string symbol = in_ascii(name);
  return looks_generated || may_be_macro || reserved.contains(name) || symbol != name ? symbol + "_cl"
                                                                                      : symbol;
}

std::string parameter_symbol(const Declared& parameter, std::size_t index) {
  return parameter.name != nullptr ? local_symbol(parameter.name->text) : fmt::format("_{}_cl0", index);
}

std::string alignment_prefix(const Type& type, std::size_t requested) {
  // Kernels cast arrays of scalars to vectors, and OpenCL compilers happen to align them well enough.
  constexpr std::size_t kWidestAccess = 16;
  const std::size_t customary = type.is_array() ? std::min(std::bit_floor(bytes_in(type)), kWidestAccess) : 0;
  const std::size_t alignment = std::max({requested, customary, alignment_of(type)});
  return alignment > alignment_of(unqualified(type)) ? fmt::format("alignas({}) ", alignment) : "";
}

std::string Program::unique_symbol(std::string_view name) {
  return fmt::format("{}_cl{}", in_ascii(name), ++symbol_count_);
}

Record& Program::add_record(std::string_view tag, bool is_union) {
  const std::string keyword = is_union ? "union" : "struct";
  return records_.emplace_back(Record{fmt::format("{} {}", keyword, tag.empty() ? "{...}" : tag),
                                      unique_symbol(tag.empty() ? keyword : tag), is_union});
}

void Program::complete(Record& record) {
  lay_out(record);
  complete_records_.push_back(&record);
}

Definition& Program::declare(const source::Node& name, Type type) {
  return declared_.emplace_back(
      Definition{.place = &name,
                 .symbol = unique_symbol(name.is_identifier() ? name.text : "literal"),
                 .type = std::move(type),
                 .unit = unit_,
                 .is_internal = !name.is_identifier()});
}

void Program::define(Definition& definition, std::string text) {
  if (!definition.text) defined_.push_back(&definition);
  definition.text = std::move(text);
}

Program::Printed Program::print(const Target& target, const core::Specialization& specialization) const {
  Printed printed;
  Definitions needed;
  std::vector<std::pair<const Definition*, std::string>> kernels;  // with their refusals
  for (const Definition* definition : defined_) {
    const bool is_wanted = specialization.kernel.empty()
                               ? definition->is_kernel || definition->calls_foreign
                               : definition->is_kernel && definition->place->text == specialization.kernel;
    if (!is_wanted) continue;
    std::string refusal = reach(*definition, needed);
    if (definition->is_kernel) kernels.emplace_back(definition, std::move(refusal));
  }

  std::string declarations;
  for (const Record& record : records_)
    declarations += fmt::format("{} {};\n", record.is_union ? "union" : "struct", record.symbol);
  for (const Record* record : complete_records_) declarations += definition_of(*record);
  std::string variables;
  std::string functions;
  std::size_t constant_bytes = 0;
  const Definitions pointed_to = named_by_initializers(needed);
  for (const Definition* definition : in_order_of_use(defined_, needed)) {
    const Type& type = definition->type;
    if (is_function(*definition)) {
      const std::string head = directive_at(*definition->place) + function_head(*definition);
      declarations += head + ";\n";
      functions += head + *definition->text + '\n';
      printed.uses_images |= takes_images(*definition);
      printed.uses_collectives |= definition->needs.collectives;
      continue;
    }
    if (definition->is_alias) {
      declarations += fmt::format("#define {} {}\n", definition->symbol, *definition->text);
      continue;
    }
    const bool is_constant =
        innermost(type).qualifiers.space == Space::constant || innermost(type).qualifiers.is_const;
    const std::size_t bytes =
        bytes_in(type) + std::max({alignment_of(type), definition->alignment, std::size_t{16}});
    const bool fits =
        is_constant && !pointed_to.contains(definition) && constant_bytes + bytes <= target.constant_bytes;
    constant_bytes += fits ? bytes : 0;
    if (!is_constant) {
      printed.translation.global_variables.push_back(definition->symbol);
      printed.translation.global_variable_bytes += bytes_in(type);
    }
    variables += fmt::format(
        "{}{}{} {} = {};\n", directive_at(*definition->place), alignment_prefix(type, definition->alignment),
        fits ? "CL_CONSTANT" : "CL_GLOBAL", spelled(type, definition->symbol), *definition->text);
  }
  printed.translation.text =
      fmt::format("namespace program {{\n{}{}{}}}\n", declarations, variables, functions);

  for (const auto& [definition, refusal] : kernels) {
    const std::string& name = definition->place->text;
    Kernel& kernel = printed.translation.kernels.emplace_back(
        Kernel{name, definition->symbol, directive_at(*definition->place)});
    kernel.required_group = definition->required_group;
    if (refusal.empty()) {
      kernel.parameters = kernel_parameters(*definition, specialization.formats,
                                            !printed.translation.global_variables.empty());
      kernel.needs = needs_of(*definition);
    } else {
      kernel.refusal = fmt::format("{}, which {} lacks; run the kernel '{}' on an OpenCL device", refusal,
                                   target.name, name);
    }
  }
  return printed;
}

}  // namespace polykern::translate
