#include "host/services/compare/comparison.hpp"

#include <algorithm>

#include "host/io/byte_source.hpp"
#include "host/io/formats.hpp"
#include "host/io/picture.hpp"
#include "host/io/png_reader.hpp"
#include "host/io/raw.hpp"
#include "host/io/records.hpp"
#include "runtime/core/dtype.hpp"
#include "runtime/core/sizes.hpp"
#include "runtime/core/text.hpp"
#include "runtime/core/visit.hpp"
#include "runtime/os/files.hpp"

namespace polykern::services {
namespace {

// By its parameter's name, or its position from 1.
std::size_t index_of_output(const std::vector<Output>& outputs, const std::string& name) {
  std::vector<std::string> names;
  for (const Output& output : outputs) {
    if (output.name == name || std::to_string(output.position) == name) return names.size();
    names.push_back(output.name);
  }
  throw InputError(fmt::format("\"{}\" is not an output; the kernel has {}", name,
                               names.empty() ? "none" : core::joined(names)));
}

AnyArray bytes_in(const std::string& file) {
  const std::variant<AnyArray, io::Records> stored = io::load_array_or_records(file);
  if (const auto* records = std::get_if<io::Records>(&stored)) return records->bytes;
  throw InputError(fmt::format("{} holds no records, and the output does", file));
}

AnyArray load_expected(const std::string& file, const Output& output, const Monitor& monitor) {
  const LoadOptions options{output.array.dtype(), monitor.on_notice};
  if (io::is_raw(file)) return io::load_raw(file, output.array.dtype());
  if (!io::is_png(file)) return output.descr.empty() ? load(file, options) : bytes_in(file);
  const AnyArray decoded = io::decode_png(file);
  const std::optional<io::PictureShape> shape = io::picture_shape(output.array.shape());
  const std::size_t pixels = decoded.shape()[0] * decoded.shape()[1];
  // An output that is flat, or has slices, tells its channels by its size.
  const std::size_t channels = std::clamp<std::size_t>(output.array.size() / pixels, 1, 4);
  if (shape && shape->height * shape->width == pixels && shape->width != decoded.shape()[1]) {
    throw InputError(fmt::format("{} is {} pixels wide, and the output {} is {}", file, decoded.shape()[1],
                                 output.name, shape->width));
  }
  return io::convert_picture(decoded, channels, options, file);
}

AnyArray sum_of(const AnyArray& array) {
  AnyArray sum;
  core::visit_type<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                   std::int64_t, std::uint64_t, float, double>(
      array.dtype() == DType::f16 ? DType::f32 : array.dtype(), "`compare_by_sum`", [&]<class T>(T) {
        const HostView<const T> values = array.converted(dtype_of<T>).template as<T>().read();
        using Total = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;
        using Wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, long double>;
        Wide total = 0;
        for (const T value : values) total += static_cast<Wide>(value);
        sum = Array<Total>::copy_of(std::vector{static_cast<Total>(total)});
      });
  return sum;
}

// OpenCL lets write_imagef round a fraction either way, and NVIDIA's does.
double steps_allowed(const Tolerance& tolerance) {
  return tolerance.absolute == 0 ? 0 : std::max(tolerance.absolute.value_or(1), 1.0);
}

// With the digits that tell the values of its type apart.
std::string number_text(long double value, DType type) {
  if (core::is_integer(type)) return fmt::format("{:.0f}", value);
  return core::part_of(type) == DType::f64 ? fmt::format("{}", static_cast<double>(value))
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

std::string describe(const Difference& found, const AnyArray& actual, std::string_view origin) {
  return fmt::format("differs from {} in {} of {} elements\n    first at {}\n    worst at {}", origin,
                     found.count, actual.size() * (core::is_complex(actual.dtype()) ? 2 : 1),
                     describe(found.first, actual), describe(found.worst, actual));
}

bool agree_as_floats(const AnyArray& actual, const AnyArray& expected, const Allowance& allowed) {
  return difference(with_agreeing_fields_equal(actual, expected, layout_of(DType::f32), allowed), expected)
             .count == 0;
}

void warn_if_blank(const Output& output, const Monitor& monitor) {
  core::visit_number_type(output.array.dtype(), "an output", [&]<class T>(T) {
    using Value = std::conditional_t<std::is_same_v<T, Half>, float, T>;
    const HostView<const T> values = output.array.as<T>().read();
    const auto widened = [](T value) { return static_cast<Value>(value); };
    const bool zero = std::ranges::all_of(values, [](Value value) { return value == Value{}; }, widened);
    if (zero ||
        std::ranges::none_of(values, [](Value value) { return std::equal_to{}(value, value); }, widened))
      monitor.notice(fmt::format("warning: the output {} is all {}", output.name, zero ? "zero" : "NaN"));
  });
}

}  // namespace

Comparison::Comparison(const CompareOptions& options) : job_{.tolerance = options.tolerance} {
  if (!options.expected.empty()) references_.emplace();
  for (const AnyArray& array : options.expected) references_->push_back({array, "the expected array"});
}

Comparison::Comparison(const KernelJob& job, Monitor monitor)
    : job_(job), monitor_(std::move(monitor)), diff_image_(job) {
  for (const auto& [name, file] : job.expect) {
    if (io::is_raw(file) || io::is_png(file)) {
      if (!io::is_pipe(file)) const os::InputFile must_exist(file);
    } else if (!io::is_typed_array_file(file)) {
      io::stored_type(file);
    } else if (!io::is_pipe(file)) {  // which can be read only once
      io::load_array_or_records(file);
    }
  }
}

void Comparison::adopt(const std::vector<Output>& outputs, const std::string& label) {
  std::vector<Reference> references;
  for (const Output& output : outputs)
    references.push_back({output.array.clone(), label});  // a run may reuse it
  for (const std::string& name : job_.compare_by_sum)
    references[index_of_output(outputs, name)].by_sum = true;
  for (const auto& [name, type] : job_.compare_as) references[index_of_output(outputs, name)].as_type = type;
  for (const auto& [name, file] : job_.expect) {
    const Output& output = outputs[index_of_output(outputs, name)];
    Reference& reference = references[&output - outputs.data()];
    reference.origin = file.string();
    reference.array = load_expected(file.string(), output, monitor_);
    if (!reference.by_sum && reference.array.size() != output.array.size()) {
      throw InputError(fmt::format("{} has shape {}, and the output {} has {}", reference.origin,
                                   core::describe(reference.array.shape()), output.name,
                                   core::describe(output.array.shape())));
    }
  }
  for (const auto& [name, file] : job_.before) {
    const std::size_t index = index_of_output(outputs, name);
    const AnyArray before = load_expected(file.string(), outputs[index], monitor_);
    if (!references[index].by_sum && before.size() == references[index].array.size())
      references[index].before = before;
  }
  for (std::size_t index = 0; Reference & reference : references) {
    if (reference.origin == label && monitor_.on_notice) warn_if_blank(outputs[index], monitor_);
    if (reference.by_sum) reference.array = sum_of(reference.array);
    ++index;
  }
  references_ = std::move(references);
}

std::vector<Difference> Comparison::examine(const std::vector<Output>& outputs, const std::string& label,
                                            Result& result) {
  if (!references_) adopt(outputs, label);
  if (references_->size() != outputs.size())
    throw InputError(fmt::format("the work returned {} arrays on {}, where {} are expected", outputs.size(),
                                 label, references_->size()));
  std::vector<Difference> differences;
  std::vector<std::string> messages;
  for (const auto& [expected, origin, by_sum, before, as_type] : *references_) {
    const Output& output = outputs[differences.size()];
    const Allowance allowed{job_.tolerance, output.holds_fractions ? steps_allowed(job_.tolerance) : 0,
                            before};
    // Your own job's structs must be equal. A recording has whatever its device left in their padding.
    const ItemLayout layout = as_type ? layout_of(*as_type) : before ? output.layout : ItemLayout();
    const AnyArray actual =
        by_sum ? sum_of(output.array) : with_agreeing_fields_equal(output.array, expected, layout, allowed);
    const Difference& found = differences.emplace_back(find_difference(actual, expected, allowed));
    if (found.count == 0) continue;
    diff_image_.add(output.name, actual, expected, allowed);
    messages.push_back(
        fmt::format("{}{} {}", by_sum ? "the sum of " : "", output.name, describe(found, actual, origin)));
    if (before && size_of(actual.dtype()) == 1 && layout.bytes == 0 &&
        agree_as_floats(actual, expected, allowed))
      monitor_.notice(fmt::format(
          "as floats the bytes of {0} agree; if that is what they are, give `compare_by_sum` {0}=f32",
          output.name));
    result.differences.push_back({found, output.name, origin});
    result.status = Status::mismatch;
  }
  result.verification = origins(label).empty() ? "" : "against " + origins(label);
  result.message = core::joined(messages, "\n  ");
  return differences;
}

std::string Comparison::origins(const std::string& except) const {
  std::vector<std::string> all;
  for (const Reference& reference : references_.value_or(std::vector<Reference>())) {
    if (reference.origin != except && std::ranges::count(all, reference.origin) == 0)
      all.push_back(reference.origin);
  }
  return core::joined(all);
}

}  // namespace polykern::services

polykern::Verdict polykern::verdict_on(const AnyArray& actual, const AnyArray& expected,
                                       const Tolerance& tolerance) {
  const Difference found = difference(actual, expected, tolerance);
  return {found.count == 0, "all elements",
          found.count == 0 ? "" : "it " + services::describe(found, actual, "the reference")};
}
