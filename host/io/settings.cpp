#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <polykern/error.hpp>
#include <polykern/settings.hpp>

#include "host/io/number.hpp"
#include "runtime/core/text.hpp"

namespace polykern {
namespace {

[[noreturn]] void refuse(std::string_view what, std::string_view wanted, std::string_view text) {
  throw InputError(fmt::format("`{}` must be {}, not \"{}\"", what, wanted, text));
}

std::uint64_t parse_count(std::string_view text, std::string_view what) {
  if (const auto exact = io::number_from<std::uint64_t>(text)) return *exact;
  std::optional<double> value = io::number_from<double>(text);
  if (const auto power =
          text.starts_with("2^") ? io::number_from<unsigned short>(text.substr(2)) : std::nullopt)
    value = std::ldexp(1.0, *power);
  if (!value || *value < 0 || *value != std::trunc(*value)) refuse(what, "a whole number from 0", text);
  if (*value >= 0x1p64) throw InputError(fmt::format("`{}` {} overflows 64 bits", what, text));
  return static_cast<std::uint64_t>(*value);
}

std::uint64_t parse_bytes(std::string_view text, std::string_view what) {
  const std::string lower = core::lower_case(text);
  const std::size_t digits = std::min(lower.find_first_not_of("0123456789."), lower.size());
  const std::string unit(core::trimmed(lower.substr(digits)));
  const std::optional<double> amount = io::number_from<double>(lower.substr(0, digits));
  double scale = unit.empty() || unit == "b" ? 1 : 0;
  for (int power = 0; power < 4; ++power) {
    const std::string letter(1, "kmgt"[power]);
    if (unit == letter || unit == letter + "b" || unit == letter + "ib")
      scale = std::ldexp(1.0, 10 * (power + 1));
  }
  if (!amount || *amount * scale < 1 || *amount * scale >= 0x1p63)
    refuse(what, "a size such as 256M or 2G", text);
  return static_cast<std::uint64_t>(*amount * scale);
}

}  // namespace

Settings::Settings(std::initializer_list<std::pair<std::string, std::string>> values) {
  for (const auto& [name, value] : values) set(name, {value});
}

std::vector<std::string> Settings::texts(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>();
}

std::string Settings::text(const std::string& name, std::string_view otherwise) const {
  return texts(name).empty() ? std::string(otherwise) : values_.at(name).back();
}

std::string Settings::word(const std::string& name, std::string_view otherwise) const {
  return core::lower_case(core::trimmed(text(name, otherwise)));
}

std::vector<std::string> Settings::list(const std::string& name) const {
  return has(name) ? core::split(core::joined(texts(name), ","), ',') : std::vector<std::string>();
}

std::uint64_t Settings::count(const std::string& name, std::uint64_t otherwise, std::uint64_t least,
                              std::uint64_t most) const {
  if (!has(name)) return otherwise;
  const std::uint64_t value = parse_count(text(name), name);
  if (value < least) refuse(name, fmt::format("at least {}", least), text(name));
  if (value > most) refuse(name, fmt::format("at most {}", most), text(name));
  return value;
}

double Settings::real(const std::string& name, double otherwise) const {
  if (!has(name)) return otherwise;
  const std::optional<double> value = io::number_from<double>(text(name));
  if (!value || !std::isfinite(*value)) refuse(name, "a finite number", text(name));
  return *value;
}

std::uint64_t Settings::bytes(const std::string& name, std::uint64_t otherwise) const {
  return has(name) ? parse_bytes(text(name), name) : otherwise;
}

std::vector<std::size_t> Settings::extents(const std::string& name, std::string_view otherwise) const {
  std::vector<std::size_t> extents;
  for (const std::string& part : core::split(word(name, otherwise), 'x'))
    extents.push_back(parse_count(part, name));
  return extents;
}

std::size_t Settings::choice(const std::string& name, const std::vector<std::string>& choices) const {
  const auto found = std::ranges::find(choices, word(name, choices.front()));
  if (found == choices.end()) refuse(name, "one of " + core::joined(choices), text(name));
  return found - choices.begin();
}

std::optional<DType> Settings::precision(const std::vector<DType>& allowed) const {
  if (!has("precision")) return std::nullopt;
  std::vector<std::string> names;
  for (const DType type : allowed) names.emplace_back(name_of(type));
  return allowed[choice("precision", names)];
}

}  // namespace polykern
