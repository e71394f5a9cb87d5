#include "operators.hpp"

#include <polykern/elementwise.hpp>

#include "errors.hpp"
#include "operands.hpp"

namespace polykern::python {
namespace {

template <std::size_t kSize>
struct Name {
  constexpr Name(const char (&given)[kSize]) { std::ranges::copy(given, text); }
  char text[kSize];
};

template <Name kName>
PyObject* unary(PyObject* x) {
  return in_slot([&] {
    Operands operands;
    return operands.fusible(elementwise(kName.text, {operands.read(x)}));
  });
}

template <Name kName>
PyObject* binary(PyObject* left, PyObject* right) {
  return in_slot([&] { return operate(kName.text, left, right); });
}

template <Name kName>
PyObject* in_place(PyObject* target, PyObject* other) {
  return in_slot([&] {
    update(kName.text, target, other);
    return nb::borrow(target);
  });
}

template <binaryfunc kPower>
PyObject* without_modulus(PyObject* base, PyObject* exponent, PyObject* modulus) {
  return modulus == Py_None ? kPower(base, exponent) : Py_NewRef(Py_NotImplemented);
}

PyObject* compared(PyObject* left, PyObject* right, int comparison) {
  constexpr std::array kFromPyLt{"less", "less_equal", "equal", "not_equal", "greater", "greater_equal"};
  return in_slot([&] { return operate(kFromPyLt.at(comparison), left, right); });
}

template <class Function>
PyType_Slot slot(int number, Function* function) {
  return {number, reinterpret_cast<void*>(function)};
}

}  // namespace

nb::object operate(std::string_view name, nb::handle left, nb::handle right) {
  Operands operands;
  if (!operands.try_read(left) || !operands.try_read(right)) return nb::borrow(Py_NotImplemented);
  return operands.fusible(elementwise(name, operands.all()));
}

const PyType_Slot* operator_slots() {
#define POLYKERN_BINARY(python, name) \
  slot(Py_nb_##python, &binary<name>), slot(Py_nb_inplace_##python, &in_place<name>)
  static const PyType_Slot slots[] = {slot(Py_nb_negative, &unary<"negative">),
                                      slot(Py_nb_positive, &unary<"positive">),
                                      slot(Py_nb_absolute, &unary<"abs">),
                                      slot(Py_nb_invert, &unary<"bitwise_invert">),
                                      POLYKERN_BINARY(add, "add"),
                                      POLYKERN_BINARY(subtract, "subtract"),
                                      POLYKERN_BINARY(multiply, "multiply"),
                                      POLYKERN_BINARY(true_divide, "divide"),
                                      POLYKERN_BINARY(floor_divide, "floor_divide"),
                                      POLYKERN_BINARY(remainder, "remainder"),
                                      POLYKERN_BINARY(and, "bitwise_and"),
                                      POLYKERN_BINARY(or, "bitwise_or"),
                                      POLYKERN_BINARY(xor, "bitwise_xor"),
                                      POLYKERN_BINARY(lshift, "bitwise_left_shift"),
                                      POLYKERN_BINARY(rshift, "bitwise_right_shift"),
                                      slot(Py_nb_power, &without_modulus<binary<"pow">>),
                                      slot(Py_nb_inplace_power, &without_modulus<in_place<"pow">>),
                                      slot(Py_tp_richcompare, &compared),
                                      {0, nullptr}};
#undef POLYKERN_BINARY
  return slots;
}

}  // namespace polykern::python
