#include "tools/kernel/judge.hpp"

#include <algorithm>
#include <cmath>

#include "host/io/byte_source.hpp"
#include "host/io/formats.hpp"
#include "host/io/records.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/visit.hpp"

namespace polykern::cli::kernel {
namespace {

using Assignments = std::map<std::string, std::string>;

Assignments assignments(const io::Settings& flags, const std::string& flag) {
  Assignments found;
  for (const std::string& text : flags.texts(flag)) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw InputError(fmt::format("{} takes PARAM=..., not \"{}\"", flag, text));
    found[text.substr(0, equals)] = text.substr(equals + 1);
  }
  return found;
}

// By the index of the output that each names.
std::map<std::size_t, std::string> by_output(const Assignments& given, const std::vector<Output>& outputs) {
  std::vector<std::string> names;
  for (const Output& output : outputs) names.push_back(output.name);
  std::map<std::size_t, std::string> found;
  for (const auto& entry : given) {
    const auto output = std::ranges::find_if(outputs, [&](const Output& one) {
      return one.name == entry.first || std::to_string(one.position) == entry.first;
    });
    if (output == outputs.end())
      throw InputError(fmt::format("\"{}\" is not an output; the kernel has {}", entry.first,
                                   names.empty() ? "none" : core::joined(names)));
    found[output - outputs.begin()] = entry.second;
  }
  return found;
}

std::optional<double> tolerance_from(const io::Settings& flags, const std::string& flag) {
  if (flags.real(flag, 0) < 0) throw InputError(flag + " cannot be negative");
  return flags.has(flag) ? std::optional(flags.real(flag, 0)) : std::nullopt;
}

AnyArray bytes_in(const std::string& file) {
  const std::variant<AnyArray, io::Records> stored = io::load_array_or_records(file);
  if (const auto* records = std::get_if<io::Records>(&stored)) return records->bytes;
  throw InputError(fmt::format("{} holds no records, and the output does", file));
}

AnyArray sum_of(const AnyArray& array) {
  AnyArray sum;
  core::visit_type<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                   std::int64_t, std::uint64_t, float, double>(
      array.dtype() == DType::f16 ? DType::f32 : array.dtype(), "--compare-by", [&]<class T>(T) {
        const HostView<const T> values = array.converted(dtype_of<T>).template as<T>().read();
        using Total = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;
        using Wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, long double>;
        Wide total = 0;
        for (const T value : values) total += static_cast<Wide>(value);
        sum = Array<Total>::copy_of(std::vector{static_cast<Total>(total)});
      });
  return sum;
}

// With the digits that tell the values of its type apart.
std::string number_text(long double value, DType type) {
  if (core::is_integer(type)) return fmt::format("{:.0f}", value);
  return type == DType::f64 || type == DType::c128 ? fmt::format("{}", static_cast<double>(value))
                                                   : fmt::format("{}", static_cast<float>(value));
}

std::string describe(const Difference::Element& element, const AnyArray& array) {
  Shape place(array.shape().size());
  for (std::size_t axis = place.size(), rest = element.index; axis-- > 0; rest /= array.shape()[axis])
    place[axis] = rest % array.shape()[axis];
  return fmt::format("index {}{}: {} against {}{}", element.index,
                     place.size() > 1 && !core::is_complex(array.dtype()) ? ' ' + core::describe(place) : "",
                     number_text(element.actual, array.dtype()), number_text(element.expected, array.dtype()),
                     core::is_integer(array.dtype()) ? "" : fmt::format(", {:.0f} ULPs", element.ulps));
}

io::Record to_record(const Difference::Element& element) {
  return {{"index", element.index},
          {"actual", static_cast<double>(element.actual)},
          {"expected", static_cast<double>(element.expected)},
          {"ulps", element.ulps}};
}

}  // namespace

Judge::Judge(Invocation& invocation)
    : console_(invocation.console),
      tolerance_{tolerance_from(invocation, "--rtol"), tolerance_from(invocation, "--atol")},
      expected_files_(assignments(invocation, "--expect")),
      methods_(assignments(invocation, "--compare-by")) {
  // A bad file is refused before the kernel runs, except for a pipe, which can be read only once.
  for (const auto& [name, file] : expected_files_) {
    if (!io::is_typed_array_file(file)) {
      io::stored_type(file);
    } else if (!io::is_pipe(file)) {
      io::load_array_or_records(file);
    }
  }
  for (const auto& [name, method] : methods_) {
    if (method != "sum") throw InputError(fmt::format("--compare-by takes {}=sum, not \"{}\"", name, method));
  }
}

void Judge::adopt(const std::vector<Output>& outputs, const std::string& label) {
  const std::map<std::size_t, std::string> files = by_output(expected_files_, outputs);
  const std::map<std::size_t, std::string> methods = by_output(methods_, outputs);
  references_.emplace();
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const AnyArray& array = outputs[index].array;
    Reference& reference = references_->emplace_back(Reference{array, label, methods.contains(index)});
    if (files.contains(index)) {
      reference.origin = files.at(index);
      const auto note = [&](std::string_view notice) { console_.note(notice); };
      reference.array = outputs[index].descr.empty() ? load(reference.origin, {array.dtype(), note})
                                                     : bytes_in(reference.origin);
      if (!reference.by_sum && reference.array.size() != array.size()) {
        throw InputError(fmt::format("{} has shape {}, and the output {} has {}", reference.origin,
                                     core::describe(reference.array.shape()), outputs[index].name,
                                     core::describe(array.shape())));
      }
    } else {
      warn_if_blank(outputs[index]);
    }
    if (reference.by_sum) reference.array = sum_of(reference.array);
  }
}

void Judge::warn_if_blank(const Output& output) const {
  core::visit_number_type(output.array.dtype(), "an output", [&]<class T>(T) {
    using Value = std::conditional_t<std::is_same_v<T, Half>, float, T>;
    const HostView<const T> values = output.array.as<T>().read();
    const auto widened = [](T value) { return static_cast<Value>(value); };
    const bool zero = std::ranges::all_of(values, [](Value value) { return value == Value{}; }, widened);
    if (zero ||
        std::ranges::none_of(values, [](Value value) { return std::equal_to{}(value, value); }, widened))
      console_.note(fmt::format("warning: the output {} is all {}", output.name, zero ? "zero" : "NaN"));
  });
}

io::List Judge::examine(Outcome& outcome, const std::string& label) {
  if (!references_) adopt(outcome.outputs, label);
  if (references_->size() != outcome.outputs.size())
    throw InputError(label + " sees other parameters in the kernel than the reference does");
  io::List differences;
  std::vector<std::string> messages;
  std::vector<std::string> origins;
  for (std::size_t index = 0; index < references_->size(); ++index) {
    const Reference& reference = (*references_)[index];
    const Output& output = outcome.outputs[index];
    if (reference.origin != label && std::ranges::count(origins, reference.origin) == 0)
      origins.push_back(reference.origin);
    const AnyArray actual = reference.by_sum ? sum_of(output.array) : output.array;
    const Difference found = difference(actual, reference.array, tolerance_);
    if (found.count == 0) continue;
    messages.push_back(
        fmt::format("{}{} differs from {} in {} of {} elements\n    first at {}\n    worst at {}",
                    reference.by_sum ? "the sum of " : "", output.name, reference.origin, found.count,
                    actual.size() * (core::is_complex(actual.dtype()) ? 2 : 1), describe(found.first, actual),
                    describe(found.worst, actual)));
    differences.emplace_back(io::Record{{"output", output.name},
                                        {"reference", reference.origin},
                                        {"count", found.count},
                                        {"first", to_record(found.first)},
                                        {"worst", to_record(found.worst)}});
  }
  outcome.result.verification = origins.empty() ? "" : "against " + core::joined(origins);
  outcome.result.message = core::joined(messages, "\n  ");
  if (!messages.empty()) outcome.result.status = bench::Status::mismatch;
  return differences;
}

std::string Judge::references() const {
  std::vector<std::string> origins;
  for (const Reference& reference : references_.value_or(std::vector<Reference>())) {
    if (std::ranges::count(origins, reference.origin) == 0) origins.push_back(reference.origin);
  }
  return core::joined(origins);
}

}  // namespace polykern::cli::kernel
