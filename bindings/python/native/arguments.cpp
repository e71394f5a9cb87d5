#include "arguments.hpp"

#include <fmt/core.h>

#include <polykern/routine.hpp>

namespace polykern::python {

LaunchArguments::LaunchArguments(Operands& operands, const std::string& kernel,
                                 const std::vector<Parameter>* parameters, const nb::tuple& given,
                                 nb::handle converter)
    : operands_(operands), kernel_(kernel) {
  if (parameters != nullptr && parameters->size() != given.size())
    throw TypeError(fmt::format("{} takes {} arguments, not {}", kernel, parameters->size(), given.size()));
  arguments_.reserve(given.size());
  arrays_.reserve(given.size());
  std::vector<std::pair<nb::handle, nb::handle>> converted;
  for (const nb::handle object : given) {
    const std::size_t index = arguments_.size();
    const Parameter* const parameter = parameters == nullptr ? nullptr : &(*parameters)[index];
    if (try_add(object, parameter)) continue;
    // A numpy array that is given twice must be one array on the device too.
    const auto earlier =
        std::ranges::find_if(converted, [&](const auto& one) { return one.first.is(object); });
    nb::handle result = operands.keep(call_python(converter.attr("_convert"), nb::make_tuple(index, object)));
    if (ArrayState::of(result) != nullptr && !object.is_none()) {
      if (earlier != converted.end()) result = earlier->second;
      converted.emplace_back(object, result);
    }
    if (!try_add(result, parameter))
      throw TypeError(
          fmt::format("argument {} of {} cannot be a {}", index + 1, kernel, nb::inst_name(object).c_str()));
  }
}

bool LaunchArguments::try_add(nb::handle object, const Parameter* parameter) {
  const bool takes_value = parameter != nullptr && parameter->kind == Parameter::Kind::value;
  if (const ArrayState* const array = ArrayState::of(object); array != nullptr && !takes_value) {
    add_array(*array, parameter, nullptr);
  } else if (const std::optional<Number> number = number_of(object)) {
    if (!takes_value || parameter->lanes != 1 || parameter->element == DType::opaque) return false;
    arguments_.push_back(scalar_for(*number, *parameter));
  } else if (nb::isinstance<Argument>(object)) {
    arguments_.push_back(nb::cast<const Argument&>(object));
  } else if (nb::isinstance<ImageArgument>(object)) {
    const auto& image = nb::cast<const ImageArgument&>(object);
    add_array(nb::cast<const ArrayState&>(image.array), parameter, &image);
  } else {
    return false;
  }
  return true;
}

void LaunchArguments::add_array(const ArrayState& array, const Parameter* parameter,
                                const ImageArgument* image) {
  // Never `out`: what a kernel does not write keeps its value.
  const Access access = parameter != nullptr && parameter->access == Access::in ? Access::in : Access::inout;
  ArrayArgument& added =
      arrays_.emplace_back(ArrayArgument{arguments_.size(), operands_.stored(array, access), access});
  added.has_gaps = access != Access::in && array.has_foreign_gaps();
  added.whole = array.whole();
  arguments_.push_back(local(0));  // until `bind`
  if (parameter != nullptr && parameter->kind == Parameter::Kind::image) added.image = parameter->image;
  if (image == nullptr) return;
  ImageFormat& format = added.image ? *added.image : added.image.emplace();
  format.normalized = image->normalized.value_or(format.normalized);
  format.packing = image->packing;
  if (image->order != ImageFormat::Order::by_shape) format.order = image->order;
}

Argument LaunchArguments::scalar_for(const Number& number, const Parameter& parameter) const {
  const auto described = [&] {
    return fmt::format("argument {} ({}) of {} is a {}", arguments_.size() + 1, parameter.name, kernel_,
                       parameter.type);
  };
  const bool is_integer = parameter.element <= DType::u64 || parameter.element == DType::boolean;
  if (number.kind > (is_integer ? Number::Kind::integer : Number::Kind::real))
    throw TypeError(fmt::format("{}, and needs {}", described(),
                                is_integer ? "an integer of up to 64 bits" : "a real number"));
  const double real = number.value.real();
  const auto integer = [&]<class T>(T) {
    const auto with_sign = static_cast<std::int64_t>(number.bits);
    if (real < 0 ? std::in_range<T>(with_sign) : std::in_range<T>(number.bits))
      return Argument(static_cast<T>(number.bits));
    throw OverflowError(fmt::format("{}, and {} does not fit in it", described(),
                                    real < 0 ? std::to_string(with_sign) : std::to_string(number.bits)));
  };
  switch (parameter.element) {
    case DType::i8:
      return integer(std::int8_t{});
    case DType::i16:
      return integer(std::int16_t{});
    case DType::u16:
      return integer(std::uint16_t{});
    case DType::i32:
      return integer(std::int32_t{});
    case DType::u32:
      return integer(std::uint32_t{});
    case DType::i64:
      return integer(std::int64_t{});
    case DType::u64:
      return integer(std::uint64_t{});
    case DType::f16:
      return Half(real);
    case DType::f32:
      return static_cast<float>(real);
    case DType::f64:
      return real;
    default:
      return integer(std::uint8_t{});
  }
}

std::span<const Argument> LaunchArguments::bind(std::span<const Device> devices) {
  const std::size_t alignment = alignment_for(devices);
  for (ArrayArgument& array : arrays_) {
    std::optional<AnyArray> dense = array.whole != nullptr ? *array.whole
                                    : array.has_gaps       ? std::nullopt
                                                           : dense_array_of(array.view, alignment);
    array.is_copied = !dense;
    Argument argument(dense ? std::move(*dense) : evaluate(devices.front(), array.view), array.access);
    arguments_[array.index] = array.image ? image(std::move(argument), *array.image) : std::move(argument);
    for (const ArrayArgument& earlier : std::span(arrays_.data(), &array)) {
      if (!would_clash(earlier, array)) continue;
      throw InputError(
          fmt::format("{} may write arguments {} and {}, which overlap: pass one dense array for both",
                      kernel_, earlier.index + 1, array.index + 1));
    }
  }
  return arguments_;
}

// Two outputs in one memory see each other's writes only if the kernel gets one buffer for both.
bool LaunchArguments::would_clash(const ArrayArgument& first, const ArrayArgument& second) {
  if (first.access == Access::in || second.access == Access::in || !may_share_memory(first.view, second.view))
    return false;
  const View one = first.view.view().value();
  const View other = second.view.view().value();
  if (same_array(one.array, other.array)) {
    if (!first.is_copied && !second.is_copied) return false;
    if (one.offset == other.offset) return first.view.size() != 0 && second.view.size() != 0;
  }
  const std::optional<AnyArray> dense = dense_array_of(first.view);
  const std::optional<AnyArray> other_dense = dense_array_of(second.view);
  return dense && other_dense && overlap(*dense, *other_dense);
}

void LaunchArguments::write_back(const Device& device) const {
  for (const ArrayArgument& array : arrays_) {
    if (!array.is_copied || array.access == Access::in) continue;
    assign(array.has_gaps ? host_device() : device, array.view, arguments_[array.index].array());
  }
}

}  // namespace polykern::python
