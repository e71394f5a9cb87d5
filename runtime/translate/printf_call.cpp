#include <fmt/format.h>

#include "runtime/core/text.hpp"
#include "runtime/source/lines.hpp"
#include "runtime/translate/builtins.hpp"
#include "runtime/translate/components.hpp"
#include "runtime/translate/constants.hpp"
#include "runtime/translate/conversions.hpp"

// C's printf has no vectors, so each becomes its lanes.
namespace polykern::translate {
namespace {

/// CUDA's printf takes no more.
constexpr std::size_t kMostPrintedValues = 32;

/// `%-8.3v4hlf`
struct Conversion {
  std::string style;  ///< Flags, width and precision.
  std::string length;
  char letter = 0;
};

/// Takes one from the text after a `%`.
Conversion take_conversion(std::string_view& format) {
  const auto take_run = [&](std::string_view letters) {
    const std::string_view run = format.substr(0, format.find_first_not_of(letters));
    format.remove_prefix(run.size());
    return std::string(run);
  };
  Conversion conversion;
  conversion.style = take_run("-+ #.*0123456789");
  take_run("v0123456789");  // the argument says how many lanes there are
  conversion.length = take_run("hlzjt");
  if (!format.empty()) conversion.letter = format.front();
  format.remove_prefix(std::min<std::size_t>(format.size(), 1));
  return conversion;
}

/// The type that C's printf must be given for a conversion.
Expression printable(Expression value, const Conversion& conversion) {
  const std::string letter(1, conversion.letter);
  if (core::contains("sp", letter))
    return converted(std::move(value), pointer_to(qualified({}, {.is_const = true})));
  if (core::contains("aAeEfFgG", letter)) return converted(std::move(value), number_type(DType::f64));
  const std::string& length = conversion.length;
  const std::size_t bytes = length == "hh" ? 1 : length == "h" ? 2 : length.empty() || length == "hl" ? 4 : 8;
  const Type narrow = number_type(integer_of_size(bytes, core::contains("dic", letter)));
  return converted(converted(std::move(value), narrow), promoted(narrow));
}

Expression default_promoted(Expression value) {
  const Type type = value.type.is_real() ? number_type(DType::f64) : promoted(value.type);
  return converted(std::move(value), type);
}

class Printing {
 public:
  explicit Printing(Expressions values) : values_(std::move(values)) {}

  /// Statements that print the values.
  std::string statements_for(std::string_view format) {
    while (!format.empty()) {
      const char letter = format.front();
      format.remove_prefix(1);
      if (letter == '%') {
        add(take_conversion(format));
      } else {
        format_ += letter;
      }
    }
    flush();
    return statements_;
  }

 private:
  // Compilers only warn of a format that does not fit its arguments, so it must not fail the build.
  Expression next_value() { return used_ < values_.size() ? values_[used_++] : int_constant(0); }

  void add(const Conversion& conversion) {
    if (conversion.letter == 0 || !core::contains("diouxXaAeEfFgGcsp", std::string(1, conversion.letter))) {
      format_ += "%%";
      if (conversion.letter != '%' && conversion.letter != 0) format_ += conversion.letter;
      return;
    }
    Expressions widths;
    for (auto stars = std::ranges::count(conversion.style, '*'); stars > 0; --stars)
      widths.push_back(converted(next_value(), int_type()));
    const Expression value = next_value();
    for (int lane = 0; lane < value.type.lanes; ++lane) {
      if (printed_.size() + widths.size() >= kMostPrintedValues) flush();
      const Expression part =
          printable(value.type.is_vector() ? subscripted(value, int_constant(lane)) : value, conversion);
      const bool is_long = part.type.is_integer() && bytes_in(part.type) == 8;
      format_ += fmt::format("{}%{}{}{}", lane == 0 ? "" : ",", conversion.style, is_long ? "ll" : "",
                             conversion.letter);
      printed_.insert(printed_.end(), widths.begin(), widths.end());
      printed_.push_back(part);
    }
  }

  void flush() {
    statements_ += fmt::format(
        "status |= {}; ", call_of(int_type(), "cl::print", printed_, source::string_literal(format_)).text);
    format_.clear();
    printed_.clear();
  }

  Expressions values_;
  std::size_t used_ = 0;
  std::string format_;
  Expressions printed_;
  std::string statements_;
};

}  // namespace

Expression printf_call(Expressions arguments) {
  if (arguments.empty() || !arguments[0].type.is_pointer()) throw Mistake("printf needs a format");
  const Expression format = arguments.front();
  arguments.erase(arguments.begin());
  Expression call;
  if (format.characters) {
    // A lambda's parameters let each argument be evaluated once, however many lanes it has.
    Expressions values;
    std::vector<std::string> parameters;
    for (const Expression& argument : arguments) {
      values.push_back({argument.type, fmt::format("value{}", values.size())});
      parameters.push_back("auto " + values.back().text);
    }
    call = call_of(int_type(),
                   fmt::format("([]({}) {{ int status = 0; {}return status; }})", core::joined(parameters),
                               Printing(values).statements_for(format.characters->c_str())),
                   arguments);
  } else {
    for (Expression& argument : arguments) argument = default_promoted(std::move(argument));
    call = call_of(int_type(), "cl::print", arguments, "(const char *)" + format.operand(Precedence::unary));
  }
  call.has_effects = true;
  return call;
}

}  // namespace polykern::translate
