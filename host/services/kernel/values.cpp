#include "host/services/kernel/values.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "host/io/number.hpp"
#include "host/services/kernel/argument_words.hpp"
#include "host/workloads/random.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/visit.hpp"
#include "runtime/source/constants.hpp"

namespace polykern::services {
namespace {

constexpr std::size_t kMostTokensInExpression = 1000;

std::optional<std::int64_t> expression(std::string_view text, const source::Defines& names) {
  try {
    const source::Nodes nodes = source::group_brackets(with_names_replaced(text, names));
    if (nodes.size() > kMostTokensInExpression)
      throw InputError(
          fmt::format("the expression \"{:.40}...\" has more than {} tokens", text, kMostTokensInExpression));
    return source::evaluate(nodes, [](const std::string&) { return std::optional<std::int64_t>(); });
  } catch (const BuildError&) {
    return std::nullopt;
  }
}

std::string first_unknown_name(std::string_view text, const source::Defines& names) {
  if (text.find_first_of(":.") != std::string_view::npos)
    return "";  // more likely an array, given by mistake
  const std::vector<source::Token> tokens = with_names_replaced(text, names);
  const auto name = std::ranges::find_if(tokens, &source::Token::is_identifier);
  return name == tokens.end() ? "" : name->text;
}

// "nan(0x7fc00123)" is the NaN with just those bits.
template <class T>
std::optional<T> nan_with_bits(std::string_view text) {
  constexpr std::string_view kStart = "nan(0x";
  if (!text.starts_with(kStart) || !text.ends_with(')')) return std::nullopt;
  std::conditional_t<sizeof(T) == 2, std::uint16_t,
                     std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>
      bits = 0;
  std::from_chars(text.data() + kStart.size(), &text.back(), bits, 16);
  const T value = std::bit_cast<T>(bits);
  return std::isnan(static_cast<float>(value)) ? std::optional(value) : std::nullopt;
}

template <class T>
T parse_number(std::string_view text, const source::Defines& names) {
  if constexpr (std::is_integral_v<T>) {
    if (const std::optional<T> plain = io::number_from<T>(text)) return *plain;
    const std::optional<std::int64_t> value = expression(text, names);
    if (value && std::in_range<T>(*value)) return static_cast<T>(*value);
    const std::string unknown = value ? "" : first_unknown_name(text, names);
    throw InputError(fmt::format(
        "\"{}\" is not a whole number from {} to {}, or an expression for one over names that have values{}",
        text, +std::numeric_limits<T>::min(), +std::numeric_limits<T>::max(),
        unknown.empty() ? "" : fmt::format("; `let` {0}=VALUE gives {0} one", unknown)));
  } else {
    if (const std::optional<T> exact = nan_with_bits<T>(text)) return *exact;
    std::optional<double> value = io::number_from<double>(text);
    if (!value && text.ends_with('f')) value = io::number_from<double>(text.substr(0, text.size() - 1));
    if (!value) throw InputError(fmt::format("\"{}\" is not a number", text));
    const double largest = sizeof(T) == 2   ? 65504
                           : sizeof(T) == 4 ? std::numeric_limits<float>::max()
                                            : INFINITY;
    if (std::isfinite(*value) && std::abs(*value) > largest * (1 + 1e-8))
      throw InputError(fmt::format("{} is too large for {}", text, name_of(dtype_of<T>)));
    return static_cast<T>(*value);
  }
}

template <class Action>
void visit_real_type(DType type, std::string_view what, Action action) {
  core::visit_type<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                   std::int64_t, std::uint64_t, Half, float, double>(type, what, action);
}

bool is_name_letter(char letter) {
  const char lower = static_cast<char>(letter | 0x20);
  return (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9') || letter == '_';
}

// Nothing if there are more than three.
std::optional<Extents> parse_extents(std::string_view text, const source::Defines& names) {
  std::vector<std::size_t> sizes;
  for (const std::string& part : core::split(text, ',')) sizes.push_back(parse_size(part, names));
  if (sizes.size() == 1) return Extents(sizes[0]);
  if (sizes.size() == 2) return Extents(sizes[0], sizes[1]);
  return sizes.size() == 3 ? std::optional(Extents(sizes[0], sizes[1], sizes[2])) : std::nullopt;
}

// Of the longest name that starts the text, and that the x between two axes or an operator follows.
std::size_t length_of_name(std::string_view text, const source::Defines& names) {
  std::size_t length = 0;
  for (const auto& [name, value] : names) {
    if (!text.starts_with(name)) continue;
    const char next = text.size() > name.size() ? text[name.size()] : ' ';
    if (next == 'x' || (!is_name_letter(next) && next != '(')) length = std::max(length, name.size());
  }
  return length;
}

}  // namespace

std::vector<std::string> assignments_of(const source::Defines& names) {
  std::vector<std::string> texts;
  for (const auto& [name, value] : names) texts.push_back(name + '=' + value);
  return texts;
}

// The kernel's own preprocessor reads it, so that a macro means the same here as there.
std::vector<source::Token> with_names_replaced(std::string_view text, const source::Defines& names) {
  try {
    return source::preprocess(std::string(text) + '\n', names, Language::opencl);
  } catch (const BuildError&) {
    return {};
  }
}

bool is_c_name(std::string_view text) {
  return !text.empty() && (text[0] < '0' || text[0] > '9') && std::ranges::all_of(text, is_name_letter);
}

std::optional<std::int64_t> integer_value(std::string_view text, const source::Defines& names) {
  const std::optional<std::int64_t> plain = io::number_from<std::int64_t>(text);
  return plain ? plain : expression(text, names);
}

void store_number(std::string_view text, DType type, const source::Defines& names, void* into) {
  visit_real_type(type, "a number", [&]<class T>(T) {
    const T value = parse_number<T>(text, names);
    std::memcpy(into, &value, sizeof value);
  });
}

std::size_t parse_size(std::string_view text, const source::Defines& names) {
  return parse_number<std::size_t>(text, names);
}

Extents parse_range(std::string_view text, const source::Defines& names) {
  const std::optional<Extents> range = parse_extents(text, names);
  if (!range || std::count(range->data(), range->data() + range->rank(), 0) != 0)
    throw InputError(fmt::format("\"{}\" is not one to three sizes above 0", text));
  return *range;
}

Extents parse_offset(std::string_view text, const source::Defines& names) {
  const std::optional<Extents> offset = parse_extents(text, names);
  if (!offset) throw InputError(fmt::format("\"{}\" has more than three axes", text));
  return {(*offset)[0], offset->rank() > 1 ? (*offset)[1] : 0, offset->rank() > 2 ? (*offset)[2] : 0};
}

Shape parse_shape(std::string_view text, const source::Defines& names) {
  std::vector<std::string> parts{""};
  while (!text.empty()) {
    // An x parts two axes only after an operand. Elsewhere it belongs to a name.
    const std::string_view before = core::trimmed(parts.back());
    const bool follows_operand = !before.empty() && (is_name_letter(before.back()) || before.back() == ')');
    const std::size_t name_length = follows_operand ? 0 : length_of_name(text, names);
    if (name_length == 0 && text.front() == 'x') {
      parts.emplace_back();
    } else {
      parts.back() += text.substr(0, std::max<std::size_t>(name_length, 1));
    }
    text.remove_prefix(std::max<std::size_t>(name_length, 1));
  }
  Shape shape;
  for (const std::string& part : parts) shape.push_back(parse_size(part, names));
  return shape;
}

Shape shape_as_bytes(Shape shape, const source::Parameter& parameter) {
  if (parameter.bytes == 0)
    throw InputError(
        "the size of its elements is left to the compiler, so give a TYPE and a SHAPE in that type");
  shape.push_back(parameter.bytes);
  return shape;
}

Argument parse_value(std::string_view text, const source::Parameter& parameter,
                     const source::Defines& names) {
  const std::vector<std::string> parts = core::split(text, ',');
  if (std::cmp_not_equal(parts.size(), parameter.lanes))
    throw InputError(fmt::format("it takes {} number{}, not {}", parameter.lanes,
                                 parameter.lanes == 1 ? "" : "s", parts.size()));
  const std::size_t lane_bytes = size_of(parameter.element);
  // OpenCL's three lanes take the room of four.
  std::vector<std::byte> bytes(std::max(parts.size() * lane_bytes, parameter.bytes));
  for (std::size_t lane = 0; lane < parts.size(); ++lane)
    store_number(parts[lane], parameter.element, names, &bytes[lane * lane_bytes]);
  return {bytes, parameter.element};
}

Sampler parse_sampler(std::string_view text) {
  const std::vector<std::string> modes(kAddressingWords.begin(), kAddressingWords.end());
  Sampler sampler;
  for (const std::string& word : core::split(text, ',')) {
    if (const auto mode = std::ranges::find(modes, word); mode != modes.end()) {
      sampler.addressing = static_cast<Sampler::Addressing>(mode - modes.begin());
    } else if (word == "linear" || word == "nearest") {
      sampler.linear = word == "linear";
    } else if (word == "normalized") {
      sampler.normalized_coordinates = true;
    } else if (!word.empty()) {
      throw InputError(
          fmt::format("\"{}\" is none of nearest, linear, normalized, {}", word, core::joined(modes)));
    }
  }
  if (sampler.addressing >= Sampler::Addressing::repeat && !sampler.normalized_coordinates)
    throw InputError("a sampler that repeats must be normalized");
  return sampler;
}

AnyArray random_values(DType type, const Shape& shape, std::string_view bounds, std::uint64_t seed,
                       const source::Defines& names) {
  if (bounds.empty()) bounds = core::is_integer(type) ? "0..100" : "0..1";
  const std::size_t dots = bounds.find("..");
  if (dots == std::string_view::npos) throw InputError(fmt::format("\"{}\" is not LO..HI", bounds));
  AnyArray array(type, shape);
  visit_real_type(type, "random", [&]<class T>(T) {
    using Bound = std::conditional_t<std::is_integral_v<T>, T, double>;
    const auto low = parse_number<Bound>(bounds.substr(0, dots), names);
    const auto high = parse_number<Bound>(bounds.substr(dots + 2), names);
    if (!(low <= high)) throw InputError(fmt::format("{} is an empty range", bounds));
    std::uint64_t index = 0;
    for (T& element : array.as<T>().write()) {
      if constexpr (std::is_integral_v<T>) {
        const std::uint64_t count =
            static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) + 1;  // 0 if it is every value
        const std::uint64_t bits = random_bits(seed, index++);
        element = static_cast<T>(static_cast<std::uint64_t>(low) + (count == 0 ? bits : bits % count));
      } else {
        element = static_cast<T>(random_real(seed, index++, low, high));
      }
    }
  });
  return array;
}

}  // namespace polykern::services
