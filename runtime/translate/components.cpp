#include "runtime/translate/components.hpp"

#include <fmt/core.h>

#include "runtime/core/text.hpp"
#include "runtime/translate/constants.hpp"
#include "runtime/translate/conversions.hpp"
#include "runtime/translate/operators.hpp"

namespace polykern::translate {
namespace {

// From here on, the target chooses how lanes are stored; see prelude/vectors.h.
constexpr int kWideLanes = 8;

std::vector<int> lanes_named(const std::string& name, const Type& vector) {
  std::vector<int> lanes;
  const int half = (vector.lanes + 1) / 2;  // the padding of a vector of three counts
  if (name == "lo" || name == "hi" || name == "even" || name == "odd") {
    const int step = name.size() == 2 ? 1 : 2;
    const int first = name == "hi" ? half : name == "odd" ? 1 : 0;
    for (int i = 0; i < half; ++i) lanes.push_back(first + i * step);
    return lanes;
  }
  const bool is_numeric = name[0] == 's' || name[0] == 'S';
  const std::string_view alphabet = is_numeric                                  ? "0123456789abcdef"
                                    : core::contains("rgba", name.substr(0, 1)) ? "rgba"
                                                                                : "xyzw";
  for (const char letter : is_numeric ? core::lower_case(name.substr(1)) : name)
    lanes.push_back(static_cast<int>(std::min(alphabet.find(letter), alphabet.size() + 16)));
  if ((lanes.size() != 1 && !is_vector_length(lanes.size())) || std::ranges::max(lanes) >= vector.lanes)
    throw Mistake(fmt::format("{} has no component '{}'", described(vector), name));
  return lanes;
}

Expression lane_of(const Expression& vector, const Expression& index) {
  const std::int64_t known = index.integer().value_or(-1);
  const bool is_named = known >= 0 && known < (vector.type.lanes == 3 ? 4 : vector.type.lanes);
  const Type type = qualified(number_type(vector.type.element), vector.type.qualifiers);
  const std::string member =
      fmt::format(fmt::runtime(vector.type.lanes >= kWideLanes ? "CL_WIDE_LANE({:x})" : "s{:x}"), known);
  return {aligned_at_most(type, alignment_of(vector.type)),
          is_named ? vector.operand(Precedence::postfix) + '.' + member
                   : call_of({}, "cl::lane", {vector, index}).text,
          Precedence::postfix, vector.has_effects, vector.is_lvalue};
}

Expression swizzled(Expression vector, const std::string& name) {
  std::vector<int> lanes = lanes_named(name, vector.type);
  if (!vector.lanes.empty()) {
    for (int& lane : lanes) lane = vector.lanes[std::min<std::size_t>(lane, vector.lanes.size() - 1)];
    vector.type.lanes = vector.lanes_in_text;
  }
  if (lanes.size() == 1) return lane_of(vector, int_constant(lanes[0]));
  vector.lanes_in_text = std::exchange(vector.type.lanes, static_cast<int>(lanes.size()));
  vector.lanes = std::move(lanes);
  vector.factors.clear();
  return vector;
}

Expression member_of(const Expression& object, const Member& member) {
  const std::size_t alignment = std::size_t{1} << std::countr_zero(alignment_of(object.type) | member.offset);
  Expression result{aligned_at_most(qualified(member.type, object.type.qualifiers), alignment),
                    fmt::format("{}.{}", object.operand(Precedence::postfix), member.symbol),
                    Precedence::postfix, object.has_effects, object.is_lvalue};
  // C++ has no arrays of no elements, so those are left out of the struct.
  if (bytes_in(member.type) == 0) {
    result.text = fmt::format("(*({})((char *)&{} + {}))", spelled(pointer_to(result.type)),
                              object.operand(Precedence::unary), member.offset);
  }
  return result;
}

bool find_member(const Record& record, const std::string& name, std::vector<std::size_t>& path) {
  for (std::size_t index = 0; index < record.members.size(); ++index) {
    const Member& member = record.members[index];
    path.push_back(index);
    if (member.name == name || (member.name.empty() && find_member(*member.type.record, name, path)))
      return true;
    path.pop_back();
  }
  return false;
}

}  // namespace

std::vector<std::size_t> path_to_member(const Type& type, const std::string& name) {
  std::vector<std::size_t> path;
  if (!type.is(Type::Kind::record) || !find_member(*type.record, name, path))
    throw Mistake(fmt::format("{} has no member '{}'", described(type), name));
  return path;
}

Expression component(Expression object, const std::string& name) {
  if (object.type.is_vector()) return swizzled(std::move(object), name);
  for (const std::size_t index : path_to_member(object.type, name))
    object = member_of(object, object.type.record->members[index]);
  return object;
}

Expression subscripted(Expression base, Expression index) {
  if (!base.type.is_vector() || !base.lanes.empty()) base = value_of(std::move(base));
  index = value_of(std::move(index));
  if (index.type.is_pointer()) std::swap(base, index);
  if (!base.type.is_pointer() && !base.type.is_vector())
    throw Mistake(fmt::format("{} cannot be subscripted", described(base.type)));
  if (!index.type.is(Type::Kind::foreign) && (!index.type.is_integer() || index.type.is_vector()))
    throw Mistake(fmt::format("a subscript must be an integer, not {}", described(index.type)));
  base.has_effects |= index.has_effects;
  if (base.type.is_vector()) return lane_of(base, index);
  if (base.type.inner->is(Type::Kind::none))
    return unary("*", binary("+", std::move(base), std::move(index)));
  return {*base.type.inner,
          fmt::format("{}[{}]", base.operand(Precedence::postfix), index.operand(Precedence::assignment)),
          Precedence::postfix, base.has_effects, true};
}

Expression vector_literal(const Type& type, Expressions parts) {
  const Type result = unqualified(type);
  if (parts.size() == 1) return operand_as(std::move(parts[0]), result);
  int lanes = 0;
  for (Expression& part : parts) {
    lanes += part.type.lanes;
    part = converted(part, number_type(type.element, part.type.lanes));
  }
  if (lanes != type.lanes) throw Mistake(fmt::format("{} is given {} components", described(type), lanes));
  if (std::cmp_not_equal(parts.size(), lanes) || lanes >= kWideLanes)
    return call_of(result, fmt::format("cl::join<{}>", spelled(result)), parts);
  // NVRTC 11.8 needs the braces of the vector's base class in a template.
  const Expression list = listed(parts);
  return {result, fmt::format("{}{{{{{}}}}}", spelled(result), list.text), Precedence::postfix,
          list.has_effects};
}

}  // namespace polykern::translate
