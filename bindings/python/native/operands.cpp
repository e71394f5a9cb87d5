#include "operands.hpp"

#include <fmt/core.h>

#include <polykern/routine.hpp>

namespace polykern::python {

std::optional<Number> number_of(nb::handle object) {
  PyObject* const pointer = object.ptr();
  if (PyBool_Check(pointer)) return Number(pointer == Py_True);
  if (PyFloat_Check(pointer)) return Number(PyFloat_AS_DOUBLE(pointer));
  if (PyComplex_Check(pointer)) return Number(nb::cast<std::complex<double>>(object));
  if (!PyLong_Check(pointer)) return std::nullopt;
  if (std::int64_t value = 0; nb::try_cast(object, value)) return Number(value);
  if (std::uint64_t value = 0; nb::try_cast(object, value)) return Number(value);
  const double value = PyLong_AsDouble(pointer);
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return Number(value);
}

bool may_share_memory(const Expression& first, const Expression& second) {
  bool found = false;
  first.for_each_array([&](const AnyArray& one) {
    second.for_each_array([&](const AnyArray& other) { found = found || overlap(one, other); });
  });
  return found;
}

std::optional<AnyArray> dense_array_of(const Expression& view, std::size_t alignment) {
  if (view.size() == 0) return AnyArray(view.dtype(), view.shape());
  std::optional<View> layout = view.view();
  if (!layout) return std::nullopt;
  std::int64_t stride = 1;
  for (std::size_t axis = layout->shape.size(); axis-- > 0;) {
    if (layout->shape[axis] != 1 && layout->strides[axis] != stride) return std::nullopt;
    stride *= static_cast<std::int64_t>(layout->shape[axis]);
  }
  const std::size_t first_byte = layout->offset * size_of(view.dtype());
  if (first_byte % alignment != 0) return std::nullopt;
  return layout->array.slice(first_byte, view.dtype(), std::move(layout->shape));
}

const Device& host_device() {
  static const auto& serial = *new Device(Runtime().device("serial"));  // never destroyed: daemons may use it
  return serial;
}

std::size_t alignment_for(std::span<const Device> devices) {
  std::size_t alignment = 1;
  for (const Device& device : devices) alignment = std::max(alignment, device.info().alignment_bytes);
  return alignment;
}

AnyArray dense_for(const Team& team, const Expression& view) {
  const std::optional<AnyArray> dense = dense_array_of(view, alignment_for(team.members()));
  return dense ? *dense : evaluate(team.members().front(), view);
}

Operands::Operands(const DeviceObject& device, Arrays arrays) : Operands() {
  device_.emplace(device);
  arrays_ = arrays;
}

std::optional<Expression> Operands::try_read(nb::handle object) {
  if (const ArrayState* const array = ArrayState::of(object)) {
    note_device_of(*array);
    has_integer_array_ |= array->dtype() <= DType::u64 || array->dtype() == DType::boolean;
    return expressions_.emplace_back(array->elements(chain_));
  }
  if (const std::optional<Number> number = number_of(object)) {
    has_huge_integer_ |= number->kind == Number::Kind::real && PyLong_Check(object.ptr());
    return expressions_.emplace_back(*number);
  }
  const nb::handle converted = keep(call_python(package.as_operand, nb::make_tuple(object)));
  return converted.is_none() ? std::nullopt : try_read(converted);
}

Expression Operands::read(nb::handle object) {
  if (const std::optional<Expression> operand = try_read(object)) return *operand;
  throw TypeError(fmt::format("an array or a number is needed, not {}", nb::inst_name(object).c_str()));
}

std::vector<Expression> Operands::read_each(nb::handle objects) {
  std::vector<Expression> each;
  for (const nb::handle object : objects) each.push_back(read(object));
  return each;
}

std::optional<Expression> Operands::read_optional(nb::handle object) {
  return object.is_none() ? std::nullopt : std::optional(read(object));
}

Expression Operands::stored(const ArrayState& array, Access access) {
  note_device_of(array);
  const Expression& view = array.stored();
  if (access != Access::in) compute_readers_of(view);
  return expressions_.emplace_back(view);
}

void Operands::note_device_of(const ArrayState& array) {
  const std::optional<DeviceObject>& its = array.device();
  if (!its || arrays_ == Arrays::may_be_anywhere) return;
  if (!device_) device_ = its;
  if (**its == **device_) return;
  const std::string& here = (*device_)->info().id;
  const std::string& there = (*its)->info().id;
  throw InputError(fmt::format("this call is on {}, and an array is on {}{}: move it with to_device", here,
                               there, here == there ? " of another Runtime" : ""));
}

const DeviceObject& Operands::device() {
  if (has_huge_integer_ && has_integer_array_) throw OverflowError("an integer does not fit in 64 bits");
  if (!device_) device_.emplace(call_python(package.default_device, nb::tuple()));
  return *device_;
}

nb::object Operands::evaluated(const Expression& result, const CallOptions& options) {
  AnyArray array = AnyArray::uninitialized(result.dtype(), result.shape());
  const Expression target = array;
  run([&](const Device& on) { assign(on, target, result, options); });
  return ArrayState(std::move(array), target, device()).to_python();
}

nb::object Operands::fusible(const Expression& result) {
  if (!is_fusing()) return evaluated(result);
  return ArrayState(Deferred::make(*device(), result, chain_), device()).to_python();
}

nb::object Operands::to_python(const AnyArray& array) {
  return ArrayState(array, array, device()).to_python();
}

nb::object Operands::to_python(const std::vector<AnyArray>& arrays) {
  nb::list list;
  for (const AnyArray& array : arrays) list.append(to_python(array));
  return nb::tuple(list);
}

}  // namespace polykern::python
