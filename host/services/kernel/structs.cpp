#include "host/services/kernel/structs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/services/kernel/values.hpp"
#include "runtime/core/text.hpp"

namespace polykern::services {
namespace {

constexpr int kDeepestBraces = 64;

// A number, or a list in braces.
struct Initializer {
  std::vector<std::string> path;  // its name, if it has one, split at the dots
  std::string number;
  std::vector<Initializer> items;
};

// The parts between the commas that no bracket encloses.
std::vector<std::string_view> items_in(std::string_view text) {
  std::vector<std::string_view> items;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size() && depth >= 0; ++at) {
    depth += text[at] == '{' || text[at] == '(' ? 1 : text[at] == '}' || text[at] == ')' ? -1 : 0;
    if (depth > kDeepestBraces)
      throw InputError(fmt::format("its braces are nested more than {} deep", kDeepestBraces));
    if (depth != 0 || text[at] != ',') continue;
    items.push_back(core::trimmed(text.substr(start, at - start)));
    start = at + 1;
  }
  if (depth != 0) throw InputError("its braces do not match");
  if (const std::string_view last = core::trimmed(text.substr(start)); !last.empty()) items.push_back(last);
  return items;
}

std::vector<Initializer> parse_initializers(std::string_view text) {
  std::vector<Initializer> list;
  for (std::string_view item : items_in(text)) {
    Initializer& parsed = list.emplace_back();
    if (const std::size_t equals = item.find('='); equals < item.find_first_of("{(")) {
      parsed.path = core::split(item.substr(0, equals).substr(item.starts_with('.') ? 1 : 0), '.');
      item = core::trimmed(item.substr(equals + 1));
    }
    if (item.empty()) throw InputError("a value is missing");
    if (item.starts_with('{') && item.ends_with('}')) {
      parsed.items = parse_initializers(item.substr(1, item.size() - 2));
    } else {
      parsed.number = item;
    }
  }
  return list;
}

// A struct, an array of structs, or without members a scalar, vector or array. It spans [begin, end) of the
// outermost struct's scalars.
struct Member {
  std::string name;  // empty for an element of an array
  std::string label;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::vector<Member> members;
};

// A field, with its name split at the dots.
struct Leaf {
  std::vector<std::string> path;
  std::size_t begin;
  std::size_t end;
};

// The signature lists an array of structs as the same names again and again.
std::size_t leaves_per_element(std::span<const Leaf> leaves) {
  for (std::size_t period = 1; period < leaves.size(); ++period) {
    if (leaves.size() % period == 0 &&
        std::ranges::equal(leaves.subspan(period), leaves.first(leaves.size() - period), {}, &Leaf::path,
                           &Leaf::path))
      return period;
  }
  return leaves.size();
}

// The leaves' paths agree in their first `depth` names.
Member member_of(std::span<const Leaf> leaves, std::size_t depth, const std::string& name,
                 const std::string& label) {
  Member member{name, label, leaves.front().begin, leaves.back().end};
  if (leaves.front().path.size() == depth) return member;
  if (const std::size_t period = leaves_per_element(leaves); period < leaves.size() && depth != 0) {
    for (std::size_t index = 0; index < leaves.size() / period; ++index) {
      member.members.push_back(
          member_of(leaves.subspan(index * period, period), depth, "", fmt::format("{}[{}]", label, index)));
    }
    return member;
  }
  while (!leaves.empty()) {
    const std::string& inner = leaves.front().path[depth];
    const std::size_t count =
        std::ranges::find_if(leaves, [&](const Leaf& leaf) { return leaf.path[depth] != inner; }) -
        leaves.begin();
    member.members.push_back(member_of(leaves.first(count), depth + 1, inner, label + '.' + inner));
    leaves = leaves.subspan(count);
  }
  return member;
}

class StructWriter {
 public:
  StructWriter(const source::Parameter& parameter, const source::Defines& names)
      : names_(names), bytes_(parameter.bytes) {
    std::vector<Leaf> leaves;
    for (const source::Field& field : parameter.fields) {
      leaves.push_back({core::split(field.name, '.'), scalars_.size(), scalars_.size() + field.count});
      for (std::size_t index = 0; index < field.count; ++index)
        scalars_.push_back({&field, field.offset + index * size_of(field.element)});
    }
    root_ = member_of(leaves, 0, "", parameter.name);
  }

  std::vector<std::uint8_t> write(const std::vector<Initializer>& list) {
    fill(root_, list);
    return bytes_;
  }

  std::vector<std::string> fields_left_zero() const {
    std::vector<std::string> names;
    for (const Scalar& scalar : scalars_) {
      if (!scalar.is_given && std::ranges::count(names, scalar.field->name) == 0)
        names.push_back(scalar.field->name);
    }
    return names;
  }

 private:
  struct Scalar {
    const source::Field* field;
    std::size_t offset;
    bool is_given = false;
  };

  static std::string describe_members(const Member& member) {
    std::vector<std::string> names;
    for (const Member& inner : member.members) names.push_back(inner.name);
    return names.empty() || names.front().empty() ? "" : " (" + core::joined(names) + ')';
  }

  static const Member& member_named(const Member& outer, std::span<const std::string> path) {
    if (path.empty()) return outer;
    const auto found = std::ranges::find(outer.members, path.front(), &Member::name);
    if (found != outer.members.end() && !path.front().empty()) return member_named(*found, path.subspan(1));
    const std::string members = describe_members(outer);
    throw InputError(fmt::format("\"{}\" is none of the fields of {}{}", path.front(), outer.label,
                                 members.empty() ? ", which takes values in order" : members));
  }

  // As in C, a value without a name goes after the one before it, and inner braces may be left out.
  void fill(const Member& member, std::span<const Initializer> list) {
    std::size_t next = member.begin;
    bool has_names = false;
    for (const Initializer& item : list) {
      if (item.path.empty()) {
        next = place(member, item, next);
        continue;
      }
      has_names = true;
      const Member& named = member_named(member, item.path);
      const Initializer alone{.number = item.number};
      fill(named, item.number.empty() ? std::span(item.items) : std::span(&alone, 1));
      next = named.end;
    }
    if (has_names || next == member.end) return;
    throw InputError(fmt::format("{} takes {} numbers{}, not {}", member.label, member.end - member.begin,
                                 describe_members(member), next - member.begin));
  }

  // Returns the scalar that follows it.
  std::size_t place(const Member& member, const Initializer& item, std::size_t next) {
    if (next == member.end) {
      throw InputError(fmt::format("{} has too many values: it takes {}{}", member.label,
                                   member.end - member.begin, describe_members(member)));
    }
    if (!item.number.empty()) {
      store(scalars_[next], item.number);
      return next + 1;
    }
    if (member.members.empty()) {  // the rows of an array, or its vectors
      for (const Initializer& inner : item.items) {
        member_named(member, inner.path);
        next = place(member, inner, next);
      }
      return next;
    }
    const Member& inner = *std::ranges::upper_bound(member.members, next, {}, &Member::end);
    if (inner.begin != next) return place(inner, item, next);
    fill(inner, item.items);
    return inner.end;
  }

  void store(Scalar& scalar, const std::string& number) {
    const source::Field& field = *scalar.field;
    if (std::exchange(scalar.is_given, true))
      throw InputError(fmt::format("the field {} is given twice", field.name));
    try {
      store_number(number, field.element, names_, &bytes_[scalar.offset]);
    } catch (const InputError& error) {
      throw InputError(fmt::format("in the field {}, {}", field.name, error.what()));
    }
  }

  const source::Defines& names_;
  std::vector<std::uint8_t> bytes_;
  std::vector<Scalar> scalars_;
  Member root_;
};

bool is_several_structs(const std::vector<Initializer>& list, const source::Parameter& parameter,
                        const source::Defines& names) {
  if (list.size() < 2 || parameter.kind == source::ParameterKind::value) return false;
  return std::ranges::all_of(list, [&](const Initializer& item) {
    try {
      StructWriter(parameter, names).write(item.items);
      return item.path.empty();
    } catch (const InputError&) {
      return false;
    }
  });
}

}  // namespace

std::vector<std::uint8_t> parse_struct(std::string_view text, const source::Parameter& parameter,
                                       const source::Defines& names,
                                       const std::function<void(std::string_view)>& on_notice) {
  constexpr std::size_t kLargestStruct = 1 << 20;
  if (parameter.fields.empty() || parameter.bytes > kLargestStruct) {
    throw InputError(fmt::format("{}: give its bytes as in:FILE.npy or in:FILE.bin",
                                 parameter.fields.empty()
                                     ? "its fields are not known, as with a union, #pragma pack, or a member "
                                       "that is a pointer or has an attribute"
                                     : "the struct has more than 1 MiB"));
  }
  const std::vector<Initializer> list = parse_initializers(text);
  const bool has_outer_braces = list.size() == 1 && list[0].path.empty() && list[0].number.empty();
  const std::vector<Initializer>& fields = has_outer_braces ? list[0].items : list;
  if (is_several_structs(fields, parameter, names))
    throw InputError("text gives only one struct: give several as in:FILE.npy or in:FILE.bin");
  StructWriter writer(parameter, names);
  std::vector<std::uint8_t> bytes = writer.write(fields);
  if (const std::vector<std::string> zero = writer.fields_left_zero(); !zero.empty() && on_notice)
    on_notice(
        fmt::format("in {}, these are not given, and so are 0: {}", parameter.name, core::joined(zero)));
  return bytes;
}

}  // namespace polykern::services
