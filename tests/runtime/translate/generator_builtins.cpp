#include <fmt/core.h>

#include <cmath>

#include "runtime/core/text.hpp"
#include "runtime/translate/builtin_table.hpp"
#include "tests/runtime/translate/generator.hpp"

namespace polykern::test::generator {
namespace {

using translate::Builtin;
using translate::integer_of_size;

struct Rule {
  std::string_view names;
  Tolerance tolerance{};
  /// A letter of `domain_named` for each argument. A capital makes it a scalar beside vectors.
  std::string_view domains = "aaa";
  std::string_view statement = "r = {0}({1})";
};

constexpr Tolerance kEitherZero{.either_zero = true};

// The limits are those of "Relative Error as ULPs" in the OpenCL C specification.
constexpr Rule kRules[] = {
    {"ceil copysign fabs fdim floor fma fmod fract frexp ilogb ldexp logb modf nan nextafter remainder rint "
     "round sign sqrt step trunc"},
    {"abs abs_diff add_sat clz ctz hadd mad_hi mad_sat mul_hi popcount rhadd rotate sub_sat upsample"},
    {"isequal isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal "
     "isnotequal isordered isunordered signbit all any bitselect select shuffle shuffle2"},
    {"ldexp", {}, "aA"},
    {"step", {}, "Aa"},
    {"remquo", {}, "aa", "r = {0}({1}); s %= 128"},
    {"mul24 mad24", {}, "www"},
    {"fmax fmin maxmag minmag", kEitherZero},
    {"fmax fmin", kEitherZero, "aA"},
    {"max min", kEitherZero, "ff"},
    {"max min", kEitherZero, "fF"},
    {"clamp", kEitherZero, "aff", "r = clamp(a, min(b, c), max(b, c))"},
    {"clamp", kEitherZero, "aFF", "r = clamp(a, min(b, c), max(b, c))"},
    {"cbrt degrees log1p radians rsqrt", {2}},
    {"exp exp2 exp10 expm1 log log2 log10", {3}},
    {"acos acosh asin asinh cos cosh cospi hypot sin sincos sinh sinpi", {4}},
    {"acospi asinpi atan atanh atanpi tan tanh", {5}},
    {"atan2 atan2pi tanpi", {6}},
    {"erf erfc pow pown powr rootn tgamma", {16}},
    {"half_divide half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_powr half_recip "
     "half_rsqrt half_sqrt half_cos half_sin half_tan",
     {8192},
     "mm"},
    // These have no limit, so they get those of their relatives.
    {"lgamma lgamma_r", {16, 1e-6, true}},
    {"native_cos native_divide native_exp native_exp2 native_exp10 native_log native_log2 native_log10 "
     "native_powr native_recip native_rsqrt native_sin native_sqrt native_tan",
     {8192, 0x1p-11, true},
     "pp"},
    // Nothing is rounded with these inputs, fused or not.
    {"cross dot mad", kEitherZero, "qqq"},
    {"mix", kEitherZero, "qqu"},
    {"mix", kEitherZero, "qqU"},
    {"smoothstep", {0, 1e-5, true}, "npm"},
    {"smoothstep", {0, 1e-5, true}, "NPm"},
    // The limits grow with the number of lanes, from no less than these.
    {"length", {2.75}},
    {"distance", {4.5}},
    {"normalize", {3}},
    {"fast_distance fast_length fast_normalize", {8192}, "mm"},
};

/// Arguments for which PoCL 3.1 departs from the specification.
constexpr std::pair<std::string_view, bool (*)(long double)> kPoclFaults[] = {
    // It gives a zero the wrong sign.
    {"atanpi fract", [](long double x) { return std::signbit(x) && (x == 0 || std::isinf(x)); }},
    {"cospi", [](long double x) { return x - std::floor(x) == 0.5; }},
    {"sinpi tanpi", [](long double x) { return x - std::floor(x) == 0; }},
    {"tgamma", [](long double x) { return x < -10; }},
    // The sign at a pole is not 0. That of a NaN is open.
    {"lgamma_r", [](long double x) { return !(x > 0 || x > std::floor(x)); }},
    // A scalar NaN becomes 0.
    {"normalize", [](long double x) { return std::isnan(x); }},
    // It may never return.
    {"remquo", [](long double x) { return x == 0 || !std::isfinite(x); }},
};

Domain domain_named(int letter, DType element) {
  switch (letter) {
    case 'f':
      return [](long double x) { return std::isfinite(x); };
    case 'm':
      return [](long double x) { return x == 0 || (std::abs(x) > 0x1p-8 && std::abs(x) < 64); };
    case 'n':
      return [](long double x) { return x < 0 && x > -8; };
    case 'p':
      return [](long double x) { return x > 0x1p-8 && x < 8; };
    case 'q':
      return [](long double x) { return std::abs(x) <= 8 && 4 * x == std::rint(4 * x); };
    case 'u':
      return [](long double x) { return x >= 0 && x <= 1 && 4 * x == std::rint(4 * x); };
    case 'w':
      return range_of(is_signed(element) ? 16 : 24, is_signed(element));
    default:
      return {};
  }
}

bool is_among(const std::string& name, std::string_view names) {
  return std::ranges::count(core::words(names), name) != 0;
}

bool is_lanewise(const Builtin& builtin) {
  return builtin.form == Builtin::Form::lanewise || builtin.form == Builtin::Form::second_result;
}

/// The table is more generous than OpenCL C, and a float cannot always stand for a half.
bool takes(const std::string& name, const Builtin& builtin, DType element) {
  if (name.starts_with("half_") || name.starts_with("native_") || name.starts_with("fast_"))
    return element == DType::f32;
  if (name == "all" || name == "any") return is_signed(element);
  return element != DType::f16 ||
         (is_lanewise(builtin) && !is_among(name, "bitselect fma fract nan nextafter smoothstep"));
}

std::vector<int> widths_of(const std::string& name) {
  if (name == "cross") return {3, 4};
  if (name.starts_with("shuffle")) return {2, 4, 8, 16};
  if (name == "dot" || name.ends_with("length") || name.ends_with("distance") || name.ends_with("normalize"))
    return {1, 2, 3, 4};
  return {std::begin(kWidths), std::end(kWidths)};
}

/// Calls `add` until every element and every width has had a turn. The seed decides which meet.
template <class Elements, class Widths>
void spread(Random& random, const Elements& elements, const Widths& widths, const auto& add) {
  const int shift = random.below(std::size(widths));
  for (std::size_t turn = 0; turn < std::max(std::size(elements), std::size(widths)); ++turn)
    add(elements[turn % std::size(elements)], widths[(turn + shift) % std::size(widths)]);
}

/// For a letter of a Builtin's signature.
Variable variable_for(char letter, const std::string& name, DType element, int lanes, int mask_lanes) {
  const std::size_t bytes = size_of(element);
  switch (letter) {
    case 't':
      return {name, element};
    case 'i':
      return {name, DType::i32};
    case 'I':
    case 'J':
      return {name, DType::i32, lanes};
    case 'B':
      return {name, integer_of_size(lanes == 1 ? 4 : bytes, true), lanes};
    case 'S':
    case 'U':
      return {name, integer_of_size(bytes, letter == 'S'), lanes};
    case 'W':
      return {name, integer_of_size(2 * bytes, is_signed(element)), lanes};
    case 'R':
      return {name, element, mask_lanes};
    case 'M':
      return {name, integer_of_size(bytes, false), mask_lanes};
    default:
      return {name, element, lanes};
  }
}

Case call_of(const Rule& rule, const std::string& name, const Builtin& builtin, DType element, int lanes,
             int mask_lanes) {
  Case call{"", {variable_for(builtin.signature[0], "r", element, lanes, mask_lanes)}, rule.tolerance};
  std::vector<std::string> arguments;
  for (const char letter : builtin.signature.substr(1)) {
    const std::size_t index = arguments.size();
    const bool is_result = letter == 'P' || letter == 'J';
    Variable variable = variable_for(letter, {is_result ? 's' : "abc"[index]}, element, lanes, mask_lanes);
    if (!is_result) variable.domain = domain_named(std::tolower(rule.domains[index]), variable.element);
    if (!is_result && std::isupper(rule.domains[index]) != 0) variable.lanes = 1;
    for (const auto& [names, is_wrong] : kPoclFaults) {
      if (is_among(name, names)) variable.domain = std::not_fn(is_wrong);
    }
    arguments.push_back((is_result ? "&" : "") + variable.name);
    call.variables.push_back(variable);
  }
  call.statement = fmt::format(fmt::runtime(rule.statement), name, core::joined(arguments));
  if (is_lanewise(builtin) && !core::is_integer(element)) call.separate_lanes = lanes;
  // Both sides round a float.
  if (element == DType::f16) call.tolerance.ulps = std::min(call.tolerance.ulps, 0.5);
  return call;
}

void add_conversions(Random& random, DType to, std::vector<Case>& cases) {
  for (const std::string saturation : {"", "_sat"}) {
    if (!saturation.empty() && !core::is_integer(to)) continue;
    for (const char* rounding : {"", "_rte", "_rtz", "_rtp", "_rtn"}) {
      spread(random, kElements, kWidths, [&](DType from, int lanes) {
        const bool must_fit = saturation.empty() && core::is_integer(to) && !core::is_integer(from);
        cases.push_back({fmt::format("r = convert_{}{}{}(a)", type_name(to, lanes), saturation, rounding),
                         {{"r", to, lanes},
                          {"a", from, lanes, must_fit ? range_of(bits_in(to), is_signed(to)) : Domain()}}});
      });
    }
  }
  spread(random, kElements, kWidths, [&](DType from, int lanes) {
    const auto from_lanes = static_cast<int>(lanes * size_of(to) / size_of(from));
    if (from_lanes != lanes && (lanes == 3 || (from_lanes != 1 && !translate::is_vector_length(from_lanes))))
      from = to;
    cases.push_back({fmt::format("r = as_{}(a)", type_name(to, lanes)),
                     {{"r", to, lanes}, {"a", from, from == to ? lanes : from_lanes}}});
  });
}

void add_transfers(int lanes, std::vector<Case>& cases) {
  const auto load = [&](const std::string& kind, DType element, DType stored) {
    cases.push_back({fmt::format("r = vload{}{}(1, a)", kind, suffix(lanes)),
                     {{"r", element, lanes}, {"a", stored, 3 * lanes, {}, true}}});
  };
  const auto store = [&](const std::string& kind, const char* rounding, DType element, DType stored) {
    // PoCL's vstorea_half3 writes a fourth half.
    const int compared = kind == "a_half" && lanes == 3 ? 7 : 3 * lanes;
    cases.push_back({fmt::format("vstore{}{}{}(a, 1, r)", kind, suffix(lanes), rounding),
                     {{"r", stored, compared, {}, true}, {"a", element, lanes}}});
  };
  for (const DType element : kElements) {
    if (lanes == 1) break;
    load("", element, element);
    store("", "", element, element);
  }
  for (const std::string kind : {"_half", "a_half"}) {
    if (lanes == 1 && kind == "a_half") break;
    load(kind, DType::f32, DType::f16);
    for (const char* rounding : {"", "_rte", "_rtz", "_rtp", "_rtn"}) {
      for (const DType element : {DType::f32, DType::f64}) store(kind, rounding, element, DType::f16);
    }
  }
}

}  // namespace

std::vector<Case> builtin_cases(Random& random) {
  std::vector<Case> cases;
  for (const Rule& rule : kRules) {
    for (const std::string& name : core::words(rule.names)) {
      for (const Builtin& builtin : translate::builtins_named(name)) {
        std::vector<DType> elements(builtin.elements.begin(), builtin.elements.end());
        std::erase_if(elements, [&](DType element) { return !takes(name, builtin, element); });
        const std::vector<int> widths = widths_of(name);
        spread(random, elements, widths, [&](DType element, int lanes) {
          cases.push_back(call_of(rule, name, builtin, element, lanes, random.pick(widths)));
        });
      }
    }
  }
  for (const DType to : kElements) add_conversions(random, to, cases);
  for (const int lanes : kWidths) add_transfers(lanes, cases);
  return cases;
}

}  // namespace polykern::test::generator
