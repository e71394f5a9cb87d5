#include "runtime/translate/initializer.hpp"

#include <fmt/core.h>

#include <cmath>

#include "runtime/core/text.hpp"
#include "runtime/translate/components.hpp"
#include "runtime/translate/constants.hpp"
#include "runtime/translate/conversions.hpp"

namespace polykern::translate {
namespace {

/// The elements before a designated one are spelled out.
constexpr std::size_t kMostInitializedElements = std::size_t{1} << 22;

bool is_aggregate(const Type& type) { return type.is_array() || type.is(Type::Kind::record); }

std::size_t part_count(const Type& type) {
  return type.is_array() ? type.length.value_or(SIZE_MAX) : type.record->members.size();
}

const Type& part_type(const Type& type, std::size_t index) {
  return type.is_array() ? *type.inner : type.record->members[index].type;
}

bool is_all_zero(const Initializer& initializer) {
  if (!initializer.value)
    return std::ranges::all_of(initializer.parts, [](const auto& part) { return is_all_zero(part.second); });
  const std::optional<Constant>& value = initializer.value->value;
  return value && !is_true(*value) && !initializer.value->text.starts_with('-') &&
         initializer.value->type.element != DType::f16;
}

const Initializer& part_of(const Initializer& initializer, std::size_t index) {
  static const auto& zero = *new Initializer();
  const auto found = initializer.parts.find(index);
  return found == initializer.parts.end() ? zero : found->second;
}

// A constructor cannot take an array, so it takes the elements, up to the last that is given.
void add_leaves(const Initializer& initializer, const Type& type, bool is_last,
                std::vector<std::string>& leaves) {
  if (leaves.size() > kMostInitializedElements) throw Mistake("this union is too large to initialize");
  if (!type.is_array())
    return leaves.push_back(
        fmt::format("cl::Same<{}>({})", spelled(unqualified(type)), initializer_text(initializer, type)));
  const std::size_t count = is_last ? initializer.extent() : part_count(type);
  for (std::size_t index = 0; index < count; ++index)
    add_leaves(part_of(initializer, index), *type.inner, is_last && index + 1 == count, leaves);
}

std::string union_text(const Initializer& initializer, Record& record) {
  const auto& [index, part] = *initializer.parts.begin();
  record.members[index].is_initialized = true;
  std::vector<std::string> leaves;
  add_leaves(part, record.members[index].type, true, leaves);
  return fmt::format("{}{{cl::Member<{}>(), {}}}", record.symbol, index, core::joined(leaves));
}

}  // namespace

void ListFiller::designate_element(std::int64_t index, bool is_first) {
  is_first ? path_.resize(1) : descend();
  Level& level = path_.back();
  if (!level.type.is_array() || index < 0 ||
      std::cmp_greater_equal(index, std::min(part_count(level.type), kMostInitializedElements)))
    throw Mistake(fmt::format("{} has no element [{}] to initialize", described(level.type), index));
  level.index = index;
}

void ListFiller::designate_member(const std::string& name, bool is_first) {
  is_first ? path_.resize(1) : descend();
  const std::vector<std::size_t> indices = path_to_member(path_.back().type, name);
  for (std::size_t step = 0; step < indices.size(); ++step) {
    if (step > 0) descend();
    path_.back().index = indices[step];
  }
}

Type ListFiller::next_type() const {
  const Level& level = path_.back();
  if (level.index >= part_count(level.type))
    throw Mistake(fmt::format("there are too many initializers for {}", described(level.type)));
  return part_type(level.type, level.index);
}

Initializer& ListFiller::next_part() {
  const Level& level = path_.back();
  std::map<std::size_t, Initializer>& parts = level.initializer->parts;
  if (level.type.is(Type::Kind::record) && level.type.record->is_union && !parts.contains(level.index))
    parts.clear();
  level.initializer->value.reset();
  return parts[level.index];
}

void ListFiller::descend() {
  const Type type = next_type();
  if (!is_aggregate(type)) throw Mistake(fmt::format("{} has no parts to initialize", described(type)));
  path_.push_back({type, &next_part()});
}

void ListFiller::add(Initializer braced) {
  next_part() = std::move(braced);
  for (;; path_.pop_back()) {
    Level& level = path_.back();
    const bool is_union = level.type.is(Type::Kind::record) && level.type.record->is_union;
    level.index = is_union ? part_count(level.type) : level.index + 1;
    if (level.index < part_count(level.type) || path_.size() == 1) return;
  }
}

void ListFiller::add(Expression value) {
  // C compilers warn of excess values, and drop them.
  if (path_.size() == 1 && path_[0].index >= part_count(path_[0].type)) return;
  while (is_aggregate(next_type()) && !is_string_for(value, next_type()) &&
         (value.type.is_array() || !same(value.type, next_type())))
    descend();
  add(plain_initializer(std::move(value), next_type()));
}

bool is_string_for(const Expression& value, const Type& type) {
  return value.characters && value.type.is_array() && !value.is_lvalue && type.is_array() &&
         type.inner->is_integer() && bytes_in(*type.inner) == 1;
}

Initializer plain_initializer(Expression value, const Type& type) {
  if (!is_string_for(value, type)) return {converted(std::move(value), type)};
  Initializer letters;
  const std::string text = *value.characters + '\0';
  for (std::size_t index = 0; index < std::min(text.size(), part_count(type)); ++index)
    letters.parts[index] = {converted(int_constant(text[index]), *type.inner)};
  return letters;
}

std::string initializer_text(const Initializer& initializer, const Type& type) {
  if (initializer.value) return initializer.value->operand(Precedence::assignment);
  if (!is_aggregate(type)) return fmt::format("cl::Same<{}>()", spelled(unqualified(type)));
  std::string text = type.is_array() ? "{" : type.record->symbol + '{';
  if (is_all_zero(initializer)) return text + '}';
  if (!type.is_array() && type.record->is_union) return union_text(initializer, *type.record);
  for (std::size_t index = 0; index < initializer.extent(); ++index) {
    const Type& part = part_type(type, index);
    if (bytes_in(part) == 0) continue;
    text += text.ends_with('{') ? "" : ", ";
    text += initializer.parts.contains(index) ? initializer_text(initializer.parts.at(index), part) : "{}";
  }
  return text + '}';
}

bool has_effects(const Initializer& initializer) {
  return initializer.value ? initializer.value->has_effects
                           : std::ranges::any_of(initializer.parts,
                                                 [](const auto& part) { return has_effects(part.second); });
}

}  // namespace polykern::translate
