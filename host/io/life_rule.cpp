#include <fmt/core.h>

#include <algorithm>
#include <polykern/error.hpp>

#include "host/io/life_text.hpp"
#include "host/io/number.hpp"
#include "runtime/core/text.hpp"

namespace polykern {
namespace {

constexpr std::size_t npos = std::string::npos;

[[noreturn]] void refuse_rule(std::string_view text, std::string_view why) {
  throw InputError(
      fmt::format("the rule \"{}\" is not supported: {}; only two-state rules on the eight neighbours "
                  "are, such as B3/S23",
                  text, why));
}

std::uint16_t counts_in(std::string_view digits, std::string_view rule) {
  if (digits.find_first_not_of("012345678") != npos)
    refuse_rule(rule, "neighbour counts are digits from 0 to 8");
  unsigned counts = 0;
  for (const char digit : digits) counts |= 1U << (digit - '0');
  return static_cast<std::uint16_t>(counts);
}

void refuse_other_kinds(std::string_view text, const std::string& rule) {
  if (core::contains(rule, ":")) refuse_rule(text, "the edges and the size are given apart from the rule");
  if (std::ranges::count(rule, '/') > 1) refuse_rule(text, "a third part means more than two states");
  if (rule.find_first_of("012345678/") == npos && rule != "bs" && rule != "b")
    refuse_rule(text, "it is a name");
  if (rule.ends_with('v')) refuse_rule(text, "V is the von Neumann neighbourhood");
  if (rule.ends_with('h')) refuse_rule(text, "H is the hexagonal neighbourhood");
  if (rule.find_first_not_of("bs0123456789/") == npos) return;
  refuse_rule(text, rule.find_first_not_of("bs0123456789/-cekainyqjrtwz") == npos
                        ? "its letters make it non-totalistic"
                        : "it is not in B/S notation");
}

// From the colon on.
void parse_topology(std::string_view text, io::LifeHeader& header) {
  const std::string topology = core::lower_case(core::trimmed(text.substr(1)));
  const auto refuse = [&](std::string_view kind) {
    throw InputError(
        fmt::format("the topology \"{}\" is {}, which is not supported; use :Tw,h or :Pw,h", text, kind));
  };
  if (topology.starts_with('k')) refuse("a Klein bottle");
  if (topology.starts_with('c')) refuse("a cross-surface");
  if (topology.starts_with('s')) refuse("a sphere");
  if (!topology.starts_with('t') && !topology.starts_with('p')) refuse("of an unknown kind");
  if (topology.find_first_of("+-") != npos) refuse("a shifted torus");
  std::vector<std::int64_t> sides;
  for (const std::string& side : core::split(topology.substr(1), ',')) {
    const std::optional<std::int64_t> length = io::number_from<std::int64_t>(side);
    if (!length) refuse("of an unreadable size");
    if (*length == 0) refuse("unbounded");
    sides.push_back(*length);
  }
  if (sides.empty() || sides.size() > 2) refuse("of an unreadable size");
  header.edges = topology.starts_with('t') ? LifeEdges::torus : LifeEdges::dead;
  header.grid = {sides.front(), sides.back()};
}

}  // namespace

LifeRule LifeRule::parse(std::string_view text) {
  std::string rule = core::joined(core::words(core::lower_case(text)), "");
  std::ranges::replace(rule, '_', '/');
  if (rule == "life" || rule == "conway") return {};
  refuse_other_kinds(text, rule);
  const std::size_t split = core::contains(rule, "/") ? rule.find('/') : rule.find_first_of("bs", 1);
  if (split == npos && rule.starts_with('b')) return {counts_in(rule.substr(1), text), 0};
  if (split == npos && rule.starts_with('s')) return {0, counts_in(rule.substr(1), text)};
  if (split == npos) refuse_rule(text, "it does not say whether its digits are for birth or survival");
  std::string survival = rule.substr(0, split);
  std::string birth = rule.substr(rule[split] == '/' ? split + 1 : split);
  if (survival.starts_with('b') || birth.starts_with('s')) std::swap(survival, birth);
  if (birth.starts_with('b')) birth.erase(0, 1);
  if (survival.starts_with('s')) survival.erase(0, 1);
  return {counts_in(birth, text), counts_in(survival, text)};
}

std::string LifeRule::text() const {
  const auto digits = [](unsigned counts) {
    std::string found;
    for (int count = 0; count <= 8; ++count) {
      if ((counts >> count & 1) != 0) found += static_cast<char>('0' + count);
    }
    return found;
  };
  return fmt::format("B{}/S{}", digits(birth), digits(survival));
}

void io::parse_life_rule(std::string_view text, LifeOverrides overrides, LifeHeader& header) {
  const std::size_t colon = text.find(':');
  if (!overrides.rule) header.rule = LifeRule::parse(core::trimmed(text.substr(0, colon)));
  if (colon == npos) return;
  try {
    parse_topology(text.substr(colon), header);
  } catch (const InputError&) {
    if (!overrides.edges) throw;
  }
}

}  // namespace polykern
