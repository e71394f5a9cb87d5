#pragma once

#include "package.hpp"

namespace polykern::python {

/// An Array's elementwise operators. They are slots, since a small operation costs little more than its call.
const PyType_Slot* operator_slots();

/// `left OP right`, by the operation's name in the standard, or NotImplemented so that Python asks the other.
nb::object operate(std::string_view name, nb::handle left, nb::handle right);
/// `target OP= other`. Defined in writes.cpp.
void update(std::string_view name, nb::handle target, nb::handle other);

}  // namespace polykern::python
