// Writes a program as the macros and functions that kernels_cl/arrays/expression.h expects.
#include <fmt/format.h>

#include <bit>
#include <set>

#include "host/arrays/device/launcher.hpp"
#include "host/arrays/function.hpp"

namespace polykern::arrays {
namespace {

std::string_view pack_type(std::size_t bytes) {
  constexpr std::array kByBytes{"uchar", "ushort", "uint", "uint2", "uint4"};
  return kByBytes[std::min<std::size_t>(std::countr_zero(bytes), kByBytes.size() - 1)];
}

std::string_view name_of(Stride stride) {
  return std::array{"BROADCAST", "CONTIGUOUS", "STRIDED", "TRANSPOSED"}.at(static_cast<std::size_t>(stride));
}

// As C literals.
std::pair<std::string, std::string> limits_of(DType type) {
  if (core::is_real(type)) return {"-INFINITY", "INFINITY"};
  const std::size_t bits = 8 * size_of(type);
  if (!core::is_signed_integer(type)) return {"0", fmt::format("{}UL", UINT64_MAX >> (64 - bits))};
  const std::uint64_t greatest = UINT64_MAX >> (65 - bits);
  return {fmt::format("(-{}L - 1)", greatest), fmt::format("{}L", greatest)};
}

// Of `a`, which is in the register type `from`. host/arrays/cpu/definitions.hpp has the same rules.
std::string cast_of(DType from, DType to) {
  const std::string_view name = name_of(to);
  if (to == DType::boolean) return core::is_complex(from) ? "a.x != 0 || a.y != 0" : "a != 0";
  if (core::is_complex(to)) {
    return fmt::format(fmt::runtime(core::is_complex(from) ? "(value_{0})((value_{1})a.x, (value_{1})a.y)"
                                                           : "(value_{0})((value_{1})a, (value_{1})0)"),
                       name, name_of(core::part_of(to)));
  }
  if (to == DType::f16)
    return from == DType::f64 ? "widened_f16(f16_of_double(a))" : "widened_f16(narrowed_f16((float)a))";
  if (!core::is_real(from) || core::is_real(to)) return fmt::format("(stored_{})a", name);
  const auto [least, greatest] = limits_of(to);
  return fmt::format("a != a ? (Out)0 : a <= (T){0} ? (Out){0} : a >= (T){1} ? (Out){1} : (Out)a", least,
                     greatest);
}

class Writer {
 public:
  Writer(const Program& program, const Form& form, const Shaping& shaping)
      : program_(program), form_(form), shaping_(shaping) {}

  std::string text() {
    for (std::size_t index = 0; index < program_.functions.size(); ++index)
      add_user_source(*program_.functions[index], index);
    add("#line 1 \"expression\"\n");
    define("USES_F64", std::ranges::any_of(program_.steps, [](const Step& step) {
             return core::part_of(step.type) == DType::f64;
           }));
    add("#include \"arrays/types.h\"\n");
    std::string steps;
    for (std::size_t index = 0; index < program_.steps.size(); ++index)
      steps += " \\\n  " + statement_of(program_.steps[index], index);
    define("STEPS", steps);
    define_operands();
    define_form();
    if (form_.folding != nullptr) define_fold(*form_.folding);
    return std::move(text_);
  }

 private:
  template <class... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
  }
  void define(std::string_view name, std::string_view value) { add("#define {} {}\n", name, value); }
  void define(std::string_view name, std::size_t value) { add("#define {} {}\n", name, value); }

  // Its names get a prefix, and its macros end with it.
  void add_user_source(const ElementwiseFunction::State& function, std::size_t index) {
    for (const std::string& name : function.names) add("#undef {0}\n#define {0} user{1}_{0}\n", name, index);
    text_ += function.source;
    for (const auto* names : {&function.names, &function.macros}) {
      for (const std::string& name : *names) add("#undef {}\n", name);
    }
  }

  void add_complex_functions(DType type) {
    if (!defined_.insert(std::string(name_of(type))).second) return;
    const bool is_wide = type == DType::c128;
    add("#define REAL {0}\n#define COMPLEX {0}2\n#define REAL_IS_DOUBLE {1:d}\n#define Z(name) name##_{2}\n",
        is_wide ? "double" : "float", is_wide, name_of(type));
    add("#include \"arrays/complex.h\"\n#undef REAL\n#undef COMPLEX\n#undef REAL_IS_DOUBLE\n#undef Z\n");
  }

  // Returns its name.
  std::string add_function(std::string name, std::size_t operands, DType from, DType to,
                           std::string_view body) {
    if (!defined_.insert(name).second) return name;
    if (body.find("Z(") != std::string_view::npos) add_complex_functions(from);
    add("#define Z(name) name##_{1}\nINLINE value_{2} {0}(value_{1} a{3}) {{\n  typedef value_{1} T;\n  "
        "typedef {4} U;\n  typedef value_{2} Out;\n  {5}\n}}\n#undef Z\n",
        name, name_of(from), name_of(to), operands == 2 ? fmt::format(", value_{} b", name_of(from)) : "",
        size_of(from) == 8 ? "ulong" : "uint", body);
    return name;
  }

  std::string add_operation(std::uint16_t row, DType from) {
    const Operation& operation = kOperations[row];
    const DType type = register_type(from);
    return add_function(fmt::format("{}_{}_{}", operation.name, row, name_of(type)), operation.operands, type,
                        type_given(operation.gives, type), operation.body);
  }

  static std::string operands_of(const Step& step, std::string_view format) {
    std::vector<std::string> operands;
    for (const std::uint16_t operand : std::span(step.operands).first(step.operand_count))
      operands.push_back(fmt::format(fmt::runtime(format), operand));
    return fmt::format("{}", fmt::join(operands, ", "));
  }

  std::string value_of(const Step& step) {
    const std::string_view type = name_of(step.type);
    const std::string operands = operands_of(step, "v{}[lane]");
    switch (step.kind) {
      case Kind::scalar:
        return fmt::format("SCALAR({}, {}, {})", type, step.item,
                           step.item + (step.type == DType::c128 ? 1 : 0));
      case Kind::gather:
        return fmt::format("GATHER(array{}, {}, {})", step.item, type, operands);
      case Kind::search_left:
      case Kind::search_right:
        if (defined_.insert(fmt::format("search_{}", name_of(step.from))).second)
          add("DEFINE_SEARCH({})\n", name_of(step.from));
        return fmt::format("search_{}(operands->array{}, {}, {})", name_of(step.from), step.item, operands,
                           step.kind == Kind::search_right);
      case Kind::operation:
        return fmt::format("{}({})", add_operation(step.item, step.from), operands);
      case Kind::cast:
        return fmt::format("{}({})",
                           add_function(fmt::format("{}_from_{}", type, name_of(step.from)), 1, step.from,
                                        step.type, "return " + cast_of(step.from, step.type) + ';'),
                           operands);
      case Kind::reinterpret:
        return fmt::format("as_{}({})",
                           core::is_real(step.type)  ? (step.type == DType::f64 ? "double" : "float")
                           : size_of(step.type) == 8 ? "ulong"
                                                     : "uint",
                           operands);
      case Kind::where:
        return fmt::format("v{}[lane] ? v{}[lane] : v{}[lane]", step.operands[0], step.operands[1],
                           step.operands[2]);
      case Kind::function: {
        const ElementwiseFunction::State& function = *program_.functions[step.item];
        const bool is_renamed = std::ranges::count(function.names, function.name) != 0;
        return fmt::format("{}{}({})", is_renamed ? fmt::format("user{}_", step.item) : "", function.name,
                           operands);
      }
      default:
        return fmt::format("widened_{}(inputs->input{}[lane])", type, step.item);
    }
  }

  // The function that computes a step on vectors, if there is one: kernels_cl/arrays/cpu_math.h's, or
  // OpenCL's.
  std::string vector_function(const Step& step) const {
    if (step.kind != Kind::operation) return {};
    const Operation& operation = kOperations[step.item];
    const bool is_own = operation.name == "sin" || operation.name == "cos" || operation.name == "pow";
    if (is_own && shaping_.group == 0 && shaping_.lanes > 1 && register_type(step.type) == DType::f32)
      return fmt::format("vector_{}_f32", operation.name);
    return std::string(operation.built_in);
  }

  std::string statement_of(const Step& step, std::size_t index) {
    const std::string function = vector_function(step);
    if (function.empty()) return fmt::format("STEP({}, v{}, {})", name_of(step.type), index, value_of(step));
    return fmt::format("VECTOR_STEP({}, v{}, {}({}))", name_of(step.type), index, function,
                       operands_of(step, "ARGUMENT(v{})"));
  }

  void define_operands() {
    std::string arrays;
    for (std::size_t index = 0; index < program_.arrays.size(); ++index) {
      arrays += fmt::format(" X(array{}, {})", index, name_of(program_.arrays[index].dtype()));
      define(fmt::format("IS_IN_MEMORY_array{}", index), 1);
    }
    define("IS_IN_MEMORY_none", std::size_t{0});
    define("FOR_ARRAYS(X)", arrays);
    std::string walks;
    for (std::size_t index = 0; index + (form_.writes_view ? 1 : 0) < program_.walks.size(); ++index) {
      const Walk& walk = program_.walks[index];
      walks += fmt::format(" X({}, {}, {}, {}, {})", index,
                           walk.array == Walk::kNoArray ? "none" : fmt::format("array{}", walk.array),
                           name_of(walk.type), name_of(shaping_.strides[index]),
                           pack_type(shaping_.lanes * size_of(walk.type)));
    }
    define("FOR_WALKS(X)", walks);
    define("RANK", program_.rank);
    define("WALKS", std::max<std::size_t>(program_.walks.size(), 1));
    define("SCALARS", std::max<std::size_t>(program_.scalars.size(), 1));
    define("RESULTS", program_.result_count);
    for (const auto& [name, result] :
         {std::pair<std::string, std::size_t>("FIRST", 0), {"SECOND", program_.result_count - 1}}) {
      define(name, fmt::format("v{}", program_.results[result]));
      define(name + "_TYPE", name_of(program_.result(result).type));
    }
  }

  void define_form() {
    define("OUTPUT_TYPE", name_of(form_.output));
    define("OUTPUT_PACK", pack_type(shaping_.lanes * size_of(form_.output)));
    define("TARGET", form_.writes_view ? program_.walks.size() - 1 : 0);
    define("TARGET_STRIDE", name_of(form_.writes_view ? shaping_.strides.back() : Stride::strided));
    define("STAGES_TILES", std::ranges::count(shaping_.strides, Stride::transposed) != 0);
    define("LOADS_PACKS", shaping_.group != 0);
    define("USES_WARPS", shaping_.uses_warps);
    define("NUMBERS_IN_MEMORY", shaping_.has_numbers_in_memory);
    define("IS_LONG", shaping_.is_long);
    define("LANES", shaping_.lanes);
    define("UNROLL", shaping_.unroll);
    define("TILE_COLUMNS", shaping_.tile_columns);
    define("ITEM_PACKS", shaping_.item_packs);
    define("ITEM_ROWS", shaping_.item_rows);
    define("ITEM_TERMS", shaping_.item_terms);
    define("BAND", shaping_.band);
    define("LOCAL_BINS", kLocalBins);
    define("SHORT_ROW", kShortRow);
  }

  void define_fold(const Folding& folding) {
    const DType type = register_type(program_.result(0).type);
    const auto [least, greatest] = limits_of(core::part_of(type));
    // Only -0 leaves every real as it is.
    const std::string zero = core::is_integer(type) ? "0" : "-0.0F";
    const std::array<std::string, 6> identities{zero, "1", greatest, least, greatest, least};
    const std::string& identity = identities.at(static_cast<std::size_t>(folding.fold));
    define("COMBINED", add_operation(folding.row(type), type));
    define("IDENTITY", core::is_complex(type) && folding.fold == Fold::product
                           ? "(Value)(1, 0)"
                           : fmt::format("(Value)({})", identity));
    define("FINDS_PLACE", folding.finds_place());
    define("PART", core::part_of(type) == DType::f64 ? "double" : "float");
    define("DIVIDES", folding.divisor.has_value());
    define("SCANS", form_.scans);
  }

  const Program& program_;
  const Form& form_;
  const Shaping& shaping_;
  std::string text_;
  std::set<std::string> defined_;
};

}  // namespace

std::string source_of(const Program& program, const Form& form, const Shaping& shaping) {
  return Writer(program, form, shaping).text();
}

}  // namespace polykern::arrays
