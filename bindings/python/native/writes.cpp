// Assignments and in-place operators.
#include <polykern/algorithms.hpp>

#include "operands.hpp"
#include "operators.hpp"

namespace polykern::python {
namespace {

// As in numpy, a wider type of the same kind is narrowed. The library refuses any other change.
Expression narrowed_for(const Expression& values, DType type) {
  const auto kind_of = [](DType one) {
    return one == DType::boolean ? 0 : one <= DType::u64 ? 1 : one <= DType::f64 ? 2 : 3;
  };
  return kind_of(values.dtype()) <= kind_of(type) ? astype(values, type) : values;
}

// `values` is asked only once the target's deferred readers, which may be among them, have been computed.
void write(Operands& operands, const ArrayState& array, const std::function<Expression()>& values) {
  const Expression target = operands.stored(array, Access::inout);
  const Expression source = narrowed_for(values(), target.dtype());
  const bool has_gaps = array.has_foreign_gaps();
  operands.run([&](const Device& device) {
    if (!has_gaps || !device.info().capabilities().has_buffers) return assign(device, target, source);
    assign(host_device(), target, evaluate(device, source));
  });
}

void assign_values(const ArrayState& target, nb::handle values) {
  Operands operands;
  write(operands, target, [&] {
    // As in numpy, extra leading axes of one element are dropped.
    Expression source = operands.read(values);
    while (source.shape().size() > target.shape().size() && source.shape()[0] == 1) source = source[0];
    return source;
  });
}

void assign_where(nb::handle target, nb::handle mask, nb::handle values) {
  const auto& array = nb::cast<const ArrayState&>(target);
  Operands operands;
  write(operands, array, [&] {
    return where(operands.read(mask), narrowed_for(operands.read(values), array.dtype()),
                 operands.read(target));
  });
}

void assign_at_indices(const ArrayState& array, nb::handle indices, nb::handle values) {
  Operands operands;
  const Expression target = operands.stored(array, Access::inout);
  const std::vector<Expression> places = operands.read_each(indices);
  const Expression source = narrowed_for(operands.read(values), target.dtype());
  const bool has_gaps = array.has_foreign_gaps();
  operands.run(
      [&](const Device& device) { assign_at(has_gaps ? host_device() : device, target, places, source); });
}

}  // namespace

void update(std::string_view name, nb::handle target, nb::handle other) {
  auto& array = nb::cast<ArrayState&>(target);
  Operands operands;
  const auto updated = [&] { return elementwise(name, {operands.read(target), operands.read(other)}); };
  if (!is_fusing() || !array.try_redefine(narrowed_for(updated(), array.dtype()), operands.chain()))
    write(operands, array, updated);
}

void bind_writes(nb::module_& core) {
  core.def("assign", assign_values);
  core.def("assign_where", assign_where);
  core.def("assign_at", assign_at_indices);
}

}  // namespace polykern::python
