#include "runtime/translate/builtin_table.hpp"

#include <fmt/core.h>

#include <map>

#include "runtime/core/text.hpp"

namespace polykern::translate {
namespace {

using Form = Builtin::Form;

constexpr DType kReals[] = {DType::f32, DType::f64, DType::f16};
constexpr DType kNumbers[] = {DType::i32, DType::u32, DType::i64, DType::u64, DType::i16, DType::u16,
                              DType::i8,  DType::u8,  DType::f32, DType::f64, DType::f16};
constexpr std::span<const DType> kIntegers(kNumbers, 8);
constexpr std::span<const DType> kWords(kNumbers, 2);
constexpr std::span<const DType> kInt(kNumbers, 1);
constexpr std::span<const DType> kAtomicIntegers(kNumbers, 4);
constexpr std::span<const DType> kFloat(kReals, 1);
constexpr std::span<const DType> kFloatAndDouble(kReals, 2);
constexpr DType kNarrowIntegers[] = {DType::i32, DType::u32, DType::i16, DType::u16, DType::i8, DType::u8};
constexpr DType kAtomics[] = {DType::i32, DType::u32, DType::i64, DType::u64, DType::f32, DType::f64};

struct Row {
  std::string_view names;
  std::string_view signature;
  std::span<const DType> elements;
  Form form = Form::lanewise;
};

// A scalar argument is widened to a vector, which covers forms such as fmax(float4, float).
constexpr Row kRows[] = {
    {"acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees erf erfc exp "
     "exp2 "
     "exp10 expm1 fabs floor lgamma log log2 log10 log1p logb radians rint round rsqrt sign sin sinh sinpi "
     "sqrt "
     "tan tanh tanpi tgamma trunc",
     "TT", kReals},
    {"atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder step",
     "TTT", kReals},
    {"fma mad mix smoothstep", "TTTT", kReals},
    {"ldexp pown rootn", "TTI", kReals},
    {"ilogb", "IT", kReals},
    {"nan", "TU", kReals},
    {"fract modf sincos", "TTP", kReals, Form::second_result},
    {"frexp lgamma_r", "TTJ", kReals, Form::second_result},
    {"remquo", "TTTJ", kReals, Form::second_result},
    {"half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt half_sin "
     "half_sqrt half_tan native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 "
     "native_recip native_rsqrt native_sin native_sqrt native_tan",
     "TT", kReals},
    {"half_divide half_powr native_divide native_powr", "TTT", kReals},

    {"max min", "TTT", kNumbers},
    {"bitselect clamp", "TTTT", kNumbers},
    {"abs", "UT", kIntegers},
    {"abs_diff", "UTT", kIntegers},
    {"clz ctz popcount", "TT", kIntegers},
    {"add_sat hadd mul_hi rhadd rotate sub_sat", "TTT", kIntegers},
    {"mad_hi mad_sat", "TTTT", kIntegers},
    {"mul24", "TTT", kWords},
    {"mad24", "TTTT", kWords},
    {"upsample", "WTU", kNarrowIntegers},

    {"dot distance fast_distance", "tTT", kReals, Form::whole},
    {"length fast_length", "tT", kReals, Form::whole},
    {"normalize fast_normalize", "TT", kReals, Form::whole},
    {"cross", "TTT", kReals, Form::whole},

    {"isequal isgreater isgreaterequal isless islessequal islessgreater isnotequal isordered isunordered",
     "BTT", kReals, Form::test},
    {"isfinite isinf isnan isnormal signbit", "BT", kReals, Form::test},
    {"all any", "iT", kIntegers, Form::whole},
    {"select", "TTTS", kNumbers, Form::whole},
    {"select", "TTTU", kNumbers, Form::whole},
    {"shuffle", "RTM", kNumbers, Form::whole},
    {"shuffle2", "RTTM", kNumbers, Form::whole},

    {"get_enqueued_local_size get_global_id get_global_offset get_global_size get_group_id get_local_id "
     "get_local_size get_num_groups",
     "zu",
     {},
     Form::item},
    {"get_global_linear_id get_local_linear_id", "z", {}, Form::item},
    {"get_work_dim", "u", {}, Form::item},
    {"barrier work_group_barrier", "vu?i", {}, Form::item},
    {"mem_fence read_mem_fence write_mem_fence", "vu", {}, Form::effect},
    {"async_work_group_copy", "iPPzi", kNumbers, Form::item},
    {"async_work_group_strided_copy", "iPPzzi", kNumbers, Form::item},
    {"wait_group_events", "vix", {}, Form::item},
    {"prefetch", "vxz", {}, Form::effect},
    {"get_fence", "ux", {}, Form::whole},

    {"atomic_add atomic_sub atomic_xchg", "TPT", kAtomics, Form::effect},
    {"atomic_and atomic_max atomic_min atomic_or atomic_xor", "TPT", kAtomicIntegers, Form::effect},
    {"atomic_dec atomic_inc", "TP", kAtomicIntegers, Form::effect},
    {"atomic_cmpxchg", "TPTT", kAtomicIntegers, Form::effect},
    {"atomic_init atomic_store", "vPT?ii", kAtomics, Form::effect},
    {"atomic_load", "TP?ii", kAtomics, Form::effect},
    {"atomic_exchange atomic_fetch_add atomic_fetch_max atomic_fetch_min atomic_fetch_sub", "TPT?ii",
     kAtomics, Form::effect},
    {"atomic_fetch_and atomic_fetch_or atomic_fetch_xor", "TPT?ii", kAtomicIntegers, Form::effect},
    {"atomic_compare_exchange_strong atomic_compare_exchange_weak", "bPPT?iii", kAtomics, Form::effect},
    {"atomic_flag_test_and_set", "bP?ii", kInt, Form::effect},
    {"atomic_flag_clear", "vP?ii", kInt, Form::effect},
    {"atomic_work_item_fence", "vuii", {}, Form::effect},

    {"get_enqueued_num_sub_groups get_max_sub_group_size get_num_sub_groups get_sub_group_id "
     "get_sub_group_local_id get_sub_group_size",
     "u",
     {},
     Form::item},
    {"get_sub_group_eq_mask get_sub_group_ge_mask get_sub_group_gt_mask get_sub_group_le_mask "
     "get_sub_group_lt_mask",
     "q",
     {},
     Form::item},
    {"sub_group_barrier", "vu?i", {}, Form::item},
    {"sub_group_all sub_group_any sub_group_non_uniform_all sub_group_non_uniform_any work_group_all "
     "work_group_any",
     "ii",
     {},
     Form::item},
    {"sub_group_elect", "i", {}, Form::item},
    {"sub_group_non_uniform_all_equal", "iT", kNumbers, Form::item},
    {"sub_group_broadcast sub_group_non_uniform_broadcast sub_group_rotate sub_group_shuffle "
     "sub_group_shuffle_down "
     "sub_group_shuffle_up sub_group_shuffle_xor",
     "TTu", kNumbers, Form::item},
    {"sub_group_clustered_rotate", "TTuu", kNumbers, Form::item},
    {"sub_group_broadcast_first", "TT", kNumbers, Form::item},
    {"sub_group_ballot", "qi", {}, Form::item},
    {"sub_group_inverse_ballot", "iq", {}, Form::item},
    {"sub_group_ballot_bit_extract", "iqu", {}, Form::item},
    {"sub_group_ballot_bit_count sub_group_ballot_exclusive_scan sub_group_ballot_find_lsb "
     "sub_group_ballot_find_msb "
     "sub_group_ballot_inclusive_scan",
     "uq",
     {},
     Form::item},
    {"work_group_broadcast", "TTz?zz", kNumbers, Form::item},
};

/// Removes `word` from the front of `text`, if it is there.
bool take(std::string_view& text, std::string_view word) {
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

int take_lanes(std::string_view& text) {
  for (const int lanes : {2, 3, 4, 8, 16}) {
    if (take(text, std::to_string(lanes))) return lanes;
  }
  return 1;
}

std::string take_rounding(std::string_view& text) {
  for (const std::string mode : {"rte", "rtz", "rtp", "rtn"}) {
    if (take(text, '_' + mode)) return "cl::" + mode;
  }
  return "cl::usual";
}

// convert_int4_sat_rte
std::optional<Builtin> conversion_named(std::string_view name) {
  if (!take(name, "convert_")) return {};
  const std::string_view type_name = name.substr(0, name.find('_'));
  const std::optional<Type> type = number_type_named(type_name);
  name.remove_prefix(type_name.size());
  const bool saturates = take(name, "_sat");
  const std::string rounding = take_rounding(name);
  if (!type || !name.empty()) return {};
  return Builtin{"XT",
                 kNumbers,
                 Form::lanewise,
                 "convert",
                 fmt::format(", {}, {}, {}", spelled(number_type(type->element)), saturates, rounding),
                 type->lanes,
                 *type};
}

// vload4, vstorea_half3_rtz
std::optional<Builtin> transfer_named(std::string_view name) {
  const bool loads = take(name, "vload");
  if (!loads && !take(name, "vstore")) return {};
  const bool is_aligned = take(name, "a_half");
  const bool of_halves = is_aligned || take(name, "_half");
  const int lanes = take_lanes(name);
  const std::string rounding = of_halves && !loads ? ", " + take_rounding(name) : "";
  if (!name.empty() || (lanes == 1 && !of_halves)) return {};
  if (!of_halves)
    return Builtin{loads ? "Tzp" : "vTzp",     kNumbers, loads ? Form::whole : Form::effect,
                   loads ? "vload" : "vstore", "",       lanes};
  const std::string layout = fmt::format(", {}{}", is_aligned, rounding);
  if (loads) return Builtin{"Tzh", kFloat, Form::whole, "vload_half", layout, lanes};
  return Builtin{"vTzh", kFloatAndDouble, Form::effect, "vstore_half", layout, lanes};
}

// work_group_scan_inclusive_max
std::optional<Builtin> collective_named(std::string_view name) {
  for (const std::string_view group :
       {"work_group_", "sub_group_", "sub_group_non_uniform_", "sub_group_clustered_"}) {
    for (const std::string_view kind : {"reduce_", "scan_inclusive_", "scan_exclusive_"}) {
      std::string_view op = name;
      if (!take(op, group) || !take(op, kind)) continue;
      const std::string function(name.substr(0, name.size() - op.size() - 1));
      const std::string operation = fmt::format(", cl::op_{}", op);
      const bool is_logical = take(op, "logical_");
      const bool is_bitwise = op == "and" || op == "or" || op == "xor";
      const bool is_clustered = group.ends_with("clustered_");
      if ((is_clustered && kind != "reduce_") ||
          (!is_bitwise && (is_logical || (op != "add" && op != "min" && op != "max" && op != "mul"))))
        return {};
      return Builtin{is_clustered ? "TTu" : "TT",
                     is_logical   ? kInt
                     : is_bitwise ? kIntegers
                                  : kNumbers,
                     Form::item,
                     function,
                     operation,
                     1};
    }
  }
  return {};
}

const std::multimap<std::string, const Row*>& rows_by_name() {
  static const auto& rows = *new auto([] {
    std::multimap<std::string, const Row*> index;
    for (const Row& row : kRows) {
      for (std::string& name : core::words(row.names)) index.emplace(std::move(name), &row);
    }
    return index;
  }());
  return rows;
}

std::string usual_name(std::string_view name) {
  constexpr std::string_view kExplicit = "_explicit";
  if (take(name, "atom_")) return "atomic_" + std::string(name);
  if (name.starts_with("atomic_") && name.ends_with(kExplicit)) name.remove_suffix(kExplicit.size());
  return std::string(name);
}

}  // namespace

std::vector<Builtin> builtins_named(const std::string& name) {
  std::vector<Builtin> found;
  for (auto [row, end] = rows_by_name().equal_range(usual_name(name)); row != end; ++row)
    found.push_back({row->second->signature, row->second->elements, row->second->form, row->first});
  for (const auto family : {conversion_named, transfer_named, collective_named}) {
    if (std::optional<Builtin> builtin = family(name)) found.push_back(std::move(*builtin));
  }
  for (Builtin& builtin : found) {
    if (core::contains(name, "sub_group") || (name.starts_with("work_group") && name != "work_group_barrier"))
      builtin.part = Builtin::Part::collectives;
  }
  return found;
}

}  // namespace polykern::translate
