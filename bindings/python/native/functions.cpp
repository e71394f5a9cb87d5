// The library's array functions, one call each. The Python half has put their arguments in this form.
#include <polykern/algorithms.hpp>

#include "operands.hpp"
#include "operators.hpp"

namespace polykern::python {
namespace {

using Axes = std::vector<int>;
using Type = std::optional<DType>;

Number required_number(nb::handle object) {
  if (const std::optional<Number> number = number_of(object)) return *number;
  throw TypeError(std::string("a number is needed, not ") + nb::inst_name(object).c_str());
}

// Nothing for an index that is not a basic one, such as an array.
std::optional<Index> basic_index(nb::handle item) {
  if (item.is_none()) return newaxis;
  if (item.is(Py_Ellipsis)) return ellipsis;
  if (PySlice_Check(item.ptr())) {
    // Bounds that are left out become the extremes, which the library cuts short.
    Py_ssize_t start = 0, stop = 0, step = 0;
    if (PySlice_Unpack(item.ptr(), &start, &stop, &step) != 0) throw nb::python_error();
    return Index(start, stop, step);
  }
  if (!PyLong_Check(item.ptr()) || PyBool_Check(item.ptr())) return std::nullopt;
  return Index(PyNumber_AsSsize_t(item.ptr(), nullptr));
}

/// A view that strides can always give, which is any but a reshape.
template <class... Options>
void def_view(nb::module_& core, const char* name, Expression (*view)(const Expression&, Options...)) {
  core.def(name, [view](const ArrayState& x, Options... options) {
    return x.viewed([&](const Expression& elements) { return view(elements, options...); })
        .value()
        .to_python();
  });
}

// How Python gives each parameter of a library function: an Expression as any operand, the rest as they are.
template <class T>
struct Given {
  using Type = T;
  static T read(Operands&, T value) { return value; }
};
template <>
struct Given<const Expression&> {
  using Type = nb::handle;
  static Expression read(Operands& operands, nb::handle object) { return operands.read(object); }
};
template <>
struct Given<const std::vector<Expression>&> {
  using Type = nb::handle;
  static std::vector<Expression> read(Operands& operands, nb::handle objects) {
    return operands.read_each(objects);
  }
};
template <>
struct Given<const Number&> {
  using Type = nb::handle;
  static Number read(Operands&, nb::handle object) { return required_number(object); }
};

/// A function that fuses with what reads it.
template <class... Parameters>
void def_fusible(nb::module_& core, const char* name, Expression (*function)(Parameters...)) {
  core.def(name, [function](typename Given<Parameters>::Type... given) {
    Operands operands;
    return operands.fusible(function(Given<Parameters>::read(operands, given)...));
  });
}

/// The same with no operands. It takes a device first.
template <class... Parameters>
void def_creation(nb::module_& core, const char* name, Expression (*function)(Parameters...)) {
  core.def(name, [function](nb::handle device, typename Given<Parameters>::Type... given) {
    Operands operands(device);
    return operands.fusible(function(Given<Parameters>::read(operands, given)...));
  });
}

/// A function that ends a kernel. Deferring it would gain nothing, and two readers would each run it.
template <class... Parameters>
void def_staged(nb::module_& core, const char* name, Expression (*function)(Parameters...)) {
  core.def(name, [function](typename Given<Parameters>::Type... given) {
    Operands operands;
    return operands.evaluated(function(Given<Parameters>::read(operands, given)...));
  });
}

/// The same for one that may take long. It takes a Stop first.
template <class... Parameters>
void def_stoppable(nb::module_& core, const char* name, Expression (*function)(Parameters...)) {
  core.def(name, [function](const std::stop_source& stop, typename Given<Parameters>::Type... given) {
    Operands operands;
    return operands.evaluated(function(Given<Parameters>::read(operands, given)...),
                              {.stop = stop.get_token()});
  });
}

ReduceOptions along(const std::optional<Axes>& axes, bool keepdims) {
  return {axes.value_or(Axes{every_axis}), keepdims};
}

template <auto reduce, class... More>
Expression reduced(const Expression& x, const std::optional<Axes>& axes, bool keepdims, More... more) {
  return reduce(x, along(axes, keepdims), more...);
}

template <auto scan>
Expression scanned(const Expression& x, std::optional<int> axis, bool include_initial, Type type) {
  return scan(x, {axis, include_initial, type});
}

template <Expression (*order)(const Expression&, const SortOrder&)>
Expression ordered(const Expression& x, int axis, bool descending) {
  return order(x, {axis, descending});
}

void bind_array_class(nb::module_& core) {
  nb::class_<ArrayState>(core, "Array", nb::is_weak_referenceable(), nb::type_slots(operator_slots()))
      .def_prop_ro("dtype", &ArrayState::dtype, "The type of its elements.")
      .def_prop_ro(
          "shape", [](const ArrayState& x) { return nb::tuple(nb::cast(x.shape())); },
          "Its extents, slowest first.")
      .def_prop_ro(
          "ndim", [](const ArrayState& x) { return x.shape().size(); }, "The number of its axes.")
      .def_prop_ro("size", &ArrayState::size, "The number of its elements.")
      .def_prop_ro(
          "device",
          [](const ArrayState& x) { return nb::borrow(x.device() ? x.device()->object() : nb::none()); },
          "The device that works on it.");
  core.def("call_fused", call_fused);
  core.def("result_type", result_type);
  core.def("broadcast_shapes", broadcast_shapes);
}

void bind_creation(nb::module_& core) {
  core.def("empty", [](nb::handle device, const Shape& shape, DType type) {
    const AnyArray array = AnyArray::uninitialized(type, shape);
    return ArrayState(array, array, DeviceObject(device)).to_python();
  });
  def_creation(core, "full", full);
  def_creation<const Number&, const Number&, const Number&, Type>(core, "arange", arange);
  def_creation(core, "linspace", linspace);
  def_creation(core, "eye", eye);
  def_creation(core, "random_uniform", random_uniform);
  def_creation(core, "random_normal", random_normal);
  core.def("meshgrid", [](nb::handle vectors, bool cartesian) {
    Operands operands;
    nb::list grids;
    for (const Expression& grid : meshgrid(operands.read_each(vectors), cartesian))
      grids.append(operands.fusible(grid));
    return nb::tuple(grids);
  });
}

void bind_views(nb::module_& core) {
  core.def("slice", [](const ArrayState& x, const nb::tuple& key) -> nb::object {
    std::vector<Index> indices;
    for (const nb::handle item : key) {
      const std::optional<Index> index = basic_index(item);
      if (!index) return nb::none();
      indices.push_back(*index);
    }
    return x.viewed([&](const Expression& elements) { return slice(elements, indices); }).value().to_python();
  });
  core.def("reshape_in_place", [](const ArrayState& x, const std::vector<std::int64_t>& shape) {
    std::optional<ArrayState> view =
        x.viewed([&](const Expression& elements) { return reshape(elements, shape); });
    return view ? std::move(*view).to_python() : nb::none();
  });
  def_fusible<const Expression&, const std::vector<std::int64_t>&>(core, "reshape", reshape);
  def_view(core, "permute_dims", permute_dims);
  def_view(core, "matrix_transpose", +[](const Expression& x) { return x.t(); });
  def_view(core, "broadcast_to", broadcast_to);
  def_view(core, "expand_dims", expand_dims);
  def_view(core, "squeeze", squeeze);
  def_view(core, "flip", flip);
}

void bind_elementwise(nb::module_& core) {
  core.def("operate", operate);
  core.def("elementwise", [](std::string_view name, const nb::tuple& given) {
    Operands operands;
    return operands.fusible(elementwise(name, operands.read_each(given)));
  });
  core.def("clip", [](nb::handle x, nb::handle least, nb::handle greatest) {
    Operands operands;
    return operands.fusible(
        clip(operands.read(x), operands.read_optional(least), operands.read_optional(greatest)));
  });
  def_fusible(core, "astype", astype);
  def_fusible(core, "where", where);
  def_fusible(core, "tril", tril);
  def_fusible(core, "triu", triu);

  nb::class_<ElementwiseFunction>(core, "ElementwiseFunction")
      .def(nb::init<std::string_view, std::string_view>())
      .def("apply", [](const ElementwiseFunction& function, const nb::tuple& given) {
        Operands operands;
        return operands.fusible(function.apply(operands.read_each(given)));
      });
}

void bind_algorithms(nb::module_& core) {
  def_staged(core, "sum", reduced<sum, Type>);
  def_staged(core, "prod", reduced<prod, Type>);
  def_staged(core, "min", reduced<min>);
  def_staged(core, "max", reduced<max>);
  def_staged(core, "argmin", reduced<argmin>);
  def_staged(core, "argmax", reduced<argmax>);
  def_staged(core, "mean", reduced<mean>);
  def_staged(core, "var", reduced<var, double>);
  def_staged(core, "std", reduced<stddev, double>);
  def_staged(core, "any", reduced<any>);
  def_staged(core, "all", reduced<all>);
  def_staged(core, "count_nonzero", reduced<count_nonzero>);
  def_staged(core, "cumulative_sum", scanned<cumulative_sum>);
  def_staged(core, "cumulative_prod", scanned<cumulative_prod>);
  def_staged(core, "vecdot", vecdot);
  def_stoppable(core, "isin", isin);
  def_staged(core, "concat", concat);
  def_staged(core, "stack", stack);
  def_staged<const Expression&, const Expression&>(core, "histogram", histogram);
  def_stoppable(core, "sort", ordered<sort>);
  def_stoppable(core, "argsort", ordered<argsort>);
  def_stoppable(core, "matmul", matmul);
  def_stoppable(core, "tensordot", tensordot);
  def_fusible(core, "diff", diff);
  def_fusible(core, "take", take);
  def_fusible(core, "take_along_axis", take_along_axis);
  def_fusible(core, "gather", gather);
  def_fusible(core, "searchsorted", searchsorted);
  def_fusible(core, "roll", roll);
  def_fusible(core, "tile", tile);
  def_fusible<const Expression&, std::size_t, std::optional<int>>(core, "repeat", repeat);
}

/// A function whose result's shape depends on the data, so that it takes a device and runs at once.
template <class Result, class... Parameters>
void def_immediate(nb::module_& core, const char* name, Result (*function)(const Device&, Parameters...)) {
  core.def(name, [function](typename Given<Parameters>::Type... given) {
    Operands operands;
    return [&](const auto&... read) {
      return operands.result_of([&](const Device& device) { return function(device, read...); });
    }(Given<Parameters>::read(operands, given)...);
  });
}

void bind_data_dependent(nb::module_& core) {
  using Operand = const Expression&;
  def_immediate(
      core, "select", +[](const Device& on, Operand x, Operand mask) { return select(on, x, mask); });
  def_immediate(core, "nonzero", +[](const Device& on, Operand x) { return nonzero(on, x); });
  using Stop = const std::stop_source&;
  def_immediate(
      core, "unique_values", +[](const Device& on, Stop stop, Operand x) {
        return unique_values(on, x, {.stop = stop.get_token()});
      });
  def_immediate(
      core, "unique_all", +[](const Device& on, Stop stop, Operand x) {
        const auto [values, indices, inverse_indices, counts] = unique_all(on, x, {.stop = stop.get_token()});
        return std::vector{values, indices, inverse_indices, counts};
      });
  def_immediate(
      core, "repeat_each", +[](const Device& on, Operand x, Operand counts, std::optional<int> axis) {
        return repeat(on, x, counts, axis);
      });
  def_immediate(
      core, "bincount",
      +[](const Device& on, Operand x, std::size_t least_length, const std::vector<Expression>& weights) {
        return bincount(on, x, {least_length, weights.empty() ? std::nullopt : std::optional(weights[0])});
      });
}

}  // namespace

void bind_arrays(nb::module_& core) {
  for (const auto bind :
       {bind_array_class, bind_creation, bind_views, bind_elementwise, bind_algorithms, bind_data_dependent})
    bind(core);
}

}  // namespace polykern::python
